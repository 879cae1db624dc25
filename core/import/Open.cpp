#include "core/import/Open.h"

#include "core/formats/TraceReader.h"
#include "core/input/InputFile.h"
#include "core/trace/Merge.h"

#include <fmt/format.h>

#include <filesystem>

namespace core {
bool isOwnTrace(const std::string& path)
try {
    const Progress progress;
    return std::filesystem::is_regular_file(path) &&
           startsOwnTrace(InputFile(path, progress).head());
} catch (const std::exception&) {
    return false;
}

Trace openTogether(const std::vector<RankFile>& files, const Progress& progress,
                   const ReportConverter& convert)
{
    std::vector<Trace> parts;
    std::int64_t records = 0;
    for (const auto& [path, rank] : files) {
        Trace& part = parts.emplace_back(openTrace(path, progress, convert));
        for (const Stream& stream : part.streams) {
            if (rank)
                part.ranks.try_emplace(stream.key.process, *rank);
        }
        checkRecordCount(records += std::ssize(part.operations) + std::ssize(part.calls) +
                                    std::ssize(part.ranges) + std::ssize(part.operators));
    }
    return admitted(mergeTraces(std::move(parts)));
}

Trace openTrace(const std::string& path, const Progress& progress, const ReportConverter& convert)
{
    try {
        return admitted(readAnyFormat(path, progress, convert));
    } catch (const Error& error) {
        throw Error(error.fault(),
                    fmt::format("Cannot open {}. {}",
                                path == "-" ? "the standard input" : printable(decoded(path), 400),
                                error.what()));
    }
}

} // namespace core
