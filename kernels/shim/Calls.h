#pragma once
// What each of the driver's calls is to the shim.

#include "kernels/injection/CallNotes.h"

namespace kernels {

enum class CallRole : std::uint8_t {
    None,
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
    DeviceSync, ///< or a call that may be one, such as a free
    Query,
    // The shim keeps track of what these make.
    RecordOfEvent,
    StreamEnd,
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
};

/// By CUPTI's name.
ShimCall shimCallOf(std::string_view name);
/// For a call that gives a stream work.
CUstream streamOf(const CUpti_CallbackData& call, const ShimCall& kind);

} // namespace kernels
