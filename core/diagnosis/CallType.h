#pragma once

#include <cstdint>
#include <string_view>

namespace core {

enum class CallType : std::uint8_t {
    Other,
    Launch,
    GraphLaunch,
    AsyncCopy,
    BlockingCopy,
    DeviceSync,
    Sync, ///< of a stream or an event
    Poll,
    EventRecord,
    EventWait,
    Allocation,
    Load, ///< of a module or a kernel
};

/// By the words that the runtime API, the driver API and HIP share.
CallType callType(std::string_view name);

} // namespace core
