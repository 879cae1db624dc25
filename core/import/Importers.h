#pragma once
// The readers of other tools' traces. Each throws an Error that leaves naming the file to its
// caller.

#include "core/import/Database.h"
#include "core/input/InputFile.h"
#include "core/trace/TraceBuilder.h"

namespace core {

inline constexpr int deepestJson = 64;
inline constexpr const char* rocprofRefusal =
    "It is from AMD's rocprof, and Streamscope reads CUDA's traces. Open it in Perfetto, or record "
    "with PyTorch's profiler, whose traces from ROCm do open here.";

Trace importNvprof(Database& database);
Trace importNsys(Database& database);
/// Gives a text's next piece, which lasts until the next call; none at the end.
using TextSource = std::function<std::string_view()>;
/// PyTorch's or TensorFlow's timeline, or several that were joined.
Trace importChromeTrace(const TextSource& text, const Progress& progress);

/// nvprof's or nsys's GPU trace: from the console, as CSV, or saved again by a spreadsheet.
bool hasGpuTable(std::string_view text, const Progress& progress = {});
Trace importGpuTable(std::string_view text, bool isCut, const Progress& progress);

} // namespace core
