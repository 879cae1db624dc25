#pragma once
// What each of the driver's calls is to the shim.

#include "kernels/injection/CallNotes.h"

namespace kernels {

enum class CallRole : std::uint8_t {
    None,  ///< it neither gives a stream work nor orders any
    Other, ///< it may, in a way that the shim does not know
    // These give a stream work.
    Launch,
    GraphLaunch,
    Copy,
    Memset,
    HostFunction,
    StreamFree,
    // These wait, or ask.
    StreamSync,
    EventSync,
    DeviceSync,
    Free, ///< which waits for the GPU
    WaitForEvent,
    Query,
    // The shim keeps track of what these make.
    RecordOfEvent,
    StreamCreation,
    StreamEnd,
    Allocation,
    StreamAllocation,
    PinnedAllocation,
    Registration,
    PinnedFree,
    ContextEnd,
    Instantiation,
    GraphUpdate,
    StreamValue, ///< a stream writes or awaits a value in memory
};

struct ShimCall {
    CallRole role = CallRole::None;
    /// Which word of its parameters is the stream; -1 for the default stream.
    int stream = -1;
    bool isBlocking = false; ///< a copy or a memset with no "Async"
    /// If it is set, the shim does the call's work in this stream, and the call itself does none.
    CUstream replacedIn = nullptr;
};

/// By CUPTI's name.
ShimCall shimCallOf(std::string_view name);
/// For a call that gives a stream work.
CUstream streamOf(const CUpti_CallbackData& call, const ShimCall& kind);
/// False if the call has no parameter for one.
bool setStream(const CUpti_CallbackData& call, const ShimCall& kind, CUstream stream);

} // namespace kernels
