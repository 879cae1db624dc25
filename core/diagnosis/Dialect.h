#pragma once
// Advice in the terms of the program that was traced. Detectors and edits word theirs in CUDA C++,
// and name an idiom. Phrasebook.cpp has the same idioms in the other dialects.

#include "core/trace/Trace.h"

namespace core {

enum class Dialect { Cuda, PyTorch, Jax, CuPy, Numba, OpenMp, OpenAcc };
inline constexpr EnumNames<Dialect, 7> dialectNames{
    {"CUDA C++", "PyTorch", "JAX", "CuPy", "Numba", "OpenMP", "OpenACC"}};

/// By the names that each gives its kernels and operators. Linear in the names.
Dialect dialectOf(const Trace& trace);

enum class Idiom {
    Any,      ///< the advice and the code hold in every dialect
    OnlyCuda, ///< the advice does, but the code does not
    AllocateOnce,
    CheckErrors,
    CopyAsynchronously,
    FeedSooner,
    Gather,
    Graph,
    KeepOnGpu,
    LoadSooner, ///< of a DataLoader
    MarkRanges,
    MoreBlocks,
    MoreQueues,
    OverlapCommunication,
    PassTheStream,
    Pin,
    PinInLoader,
    Prefetch,
    Priority,
    ReadLess, ///< the syncs are for downloads
    SyncLess,
    UseStreams,
    WaitForData,
    WaitLess,
    WarmUp,
};

struct Phrase {
    const char* advice; ///< in the phrasebook, empty where CUDA's own fits
    const char* code;
};

/// Where a dialect has no way to write the idiom, the advice stays and the code goes.
Phrase translate(Phrase inCuda, Idiom idiom, Dialect dialect);

} // namespace core
