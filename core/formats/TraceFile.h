#pragma once

#include "core/Progress.h"
#include "core/trace/Trace.h"

namespace core {

inline constexpr std::int64_t largestTraceFile = 8 * GiB; ///< packed or unpacked

/// Opens a plain or gzipped .sstrace file. Throws an Error that names the file and the cause.
Trace loadTrace(const std::string& path, const Progress& progress = {});

/// Writes to an open file, which stays open. Throws an Error with the system's reason.
void storeTrace(const Trace& trace, int descriptor, bool gzip, const Progress& progress = {});

} // namespace core
