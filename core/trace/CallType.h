#pragma once

#include "core/trace/Trace.h"

namespace core {

enum class CallType : std::uint8_t {
    Other,
    Launch,
    GraphLaunch,
    AsyncCopy,
    BlockingCopy,
    Memset,
    HostFunction,
    DeviceSync,
    Sync, ///< of a stream or an event
    Poll,
    EventRecord, ///< or a stream's write of a value
    EventWait,   ///< or its wait for one
    Allocation,  ///< or pinning
    Free,
    Load, ///< of a module or a kernel
    ThreadJoin,
};

/// By the words that the runtime API, the driver API and HIP share.
CallType callType(std::string_view name);
/// By the trace's names. A name that no call has is `Other`.
std::vector<CallType> callTypes(const Trace& trace);

} // namespace core
