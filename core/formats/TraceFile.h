#pragma once

#include "core/formats/TraceWriter.h"
#include "core/input/InputFile.h"

namespace core {

/// Reads a whole .sstrace file.
Trace readTrace(InputFile& file);

/// Puts what `write` produces into an open file, which stays open. Progress is reckoned from
/// `pieces`, the number of times it is expected to call the sink. Throws with the system's reason.
void storeText(int descriptor, bool gzip, std::size_t pieces,
               const std::function<void(const Sink&)>& write, const Progress& progress = {});

} // namespace core
