#pragma once
// The one place that tells a file's format. It goes by the content, and never by the name.

#include "core/base/Progress.h"
#include "core/trace/Trace.h"

namespace core {

/// Makes an SQLite file of a Nsight Systems report and returns its path, or throws.
using ReportConverter = std::function<std::string(const std::string& path)>;

/// Hands the file to the importer of its format. For a file that people only take for a trace, it
/// throws an Error that says what the file is and how to get a usable one.
Trace readAnyFormat(const std::string& path, const Progress& progress,
                    const ReportConverter& convert);

} // namespace core
