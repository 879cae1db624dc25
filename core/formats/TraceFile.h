#pragma once

#include "core/Progress.h"
#include "core/formats/TraceWriter.h"

namespace core {

inline constexpr std::int64_t largestTraceFile = 8 * GiB; ///< packed or unpacked

/// Opens a plain or gzipped .sstrace file. Throws an Error that names the file and the cause.
Trace loadTrace(const std::string& path, const Progress& progress = {});

/// Puts what `write` produces into an open file, which stays open. Progress is reckoned from
/// `pieces`, the number of times it is expected to call the sink. Throws with the system's reason.
void storeText(int descriptor, bool gzip, std::size_t pieces,
               const std::function<void(const Sink&)>& write, const Progress& progress = {});

} // namespace core
