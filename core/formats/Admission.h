#pragma once

#include "core/trace/Trace.h"

namespace core {

inline constexpr std::size_t mostDevices = 4096;
inline constexpr std::size_t mostStreams = 16'384; ///< that are used, and as many threads

/// The last step of opening any file. It refuses a trace past a limit, and adds what is known of
/// its races and its GPUs from outside it.
Trace admitted(Trace trace);

} // namespace core
