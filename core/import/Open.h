#pragma once

#include "core/formats/Admission.h"
#include "core/import/Detection.h"
#include "core/trace/TraceBuilder.h"

namespace core {

/// Opens a trace of any known format, told by its content, and never writes to it.
/// Throws an Error that names the file, what it is and how to get a usable one.
Trace openTrace(const std::string& path, const Progress& progress = {},
                const ReportConverter& convert = {});
/// Whether the file is a .sstrace. False if it cannot be read.
bool isOwnTrace(const std::string& path);

struct RankFile {
    std::string path;
    std::optional<std::uint32_t> rank{}; ///< if its name tells
};
/// The files of a job's ranks, on one axis. There must be at least one.
Trace openTogether(const std::vector<RankFile>& files, const Progress& progress = {},
                   const ReportConverter& convert = {});

} // namespace core
