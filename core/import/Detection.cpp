#include "core/import/Detection.h"

#include "core/formats/TraceFile.h"
#include "core/formats/TraceReader.h"
#include "core/import/Importers.h"

#include <fmt/format.h>

#include <algorithm>

namespace core {
namespace {

constexpr const char* formats = "Streamscope opens its own .sstrace files, SQLite from Nsight "
                                "Systems or nvprof, their GPU-trace "
                                "tables, and JSON from PyTorch or TensorFlow. 'streamscope record "
                                "-o FILE -- PROGRAM' records a trace.";

/// Shown as one word in a shell, whatever it holds.
std::string shellWord(std::string_view text)
{
    std::string word = "'";
    for (const char c : printable(text, 400))
        word += c == '\'' ? R"('\'')" : std::string(1, c);
    return word + '\'';
}

void refuseKnownBinary(std::string_view magic, std::string_view head)
{
    for (const char* start :
         {"PK\3\4", "\3757zXZ", "\x28\xB5\x2F\xFD", "BZh9", "7z\xBC\xAF", "\xD0\xCF\x11\xE0"}) {
        if (magic.starts_with(start))
            refuse("It is an archive or a spreadsheet. Unpack it, or save the sheet as CSV.");
    }
    if (head.size() > 262 && head.substr(257, 5) == "ustar")
        refuse("It is a tar archive. Unpack it, and open the trace within.");
    if (magic.starts_with("\x89PNG") || magic.starts_with("\xFF\xD8\xFF") ||
        magic.starts_with("%PDF"))
        refuse("It is a picture or a document. Open the trace that it was made from.");
    // A protocol buffer whose first field is a plane, named as a device is.
    for (const char* plane : {"/device:", "/host:"}) {
        const std::size_t name = magic.find(plane);
        if (magic.starts_with('\n') && name >= 4 && name < 24 && magic[name - 2] == '\x12')
            refuse("It is an XPlane file from the profiler of TensorFlow or JAX. Open the "
                   ".trace.json.gz beside it, or use 'streamscope record'.");
    }
    if (head.substr(0, 200).find("rocprofiler-sdk") != std::string_view::npos)
        refuse(rocprofRefusal);
}

void refuseKnownText(std::string_view head)
{
    const auto has = [&](std::string_view words) {
        return head.find(words) != std::string_view::npos;
    };
    if (has("git-lfs.github.com/spec"))
        refuse("It is a Git LFS pointer, which stands in for the real file. Run 'git lfs pull', or "
               "download the file itself.");
    if (has("<session") && has("<?xml"))
        refuse("It is a session of NVIDIA's Visual Profiler, whose timeline only that program can "
               "read. "
               "Record with 'nvprof -o FILE' or 'streamscope record'.");
    if (has("<!DOCTYPE html") || has("<!doctype html") || has("<html"))
        refuse("It is a web page. If it should be a trace, download the raw file.");
    if (has("CUDA_PROFILE_LOG_VERSION"))
        refuse("It is a log of CUDA's old command-line profiler, which has durations and no usable "
               "timeline. Record with 'nvprof -o FILE' or 'streamscope record'.");
    if ((has("BeginNs") && has("EndNs")) || (has("Agent_Id") && has("Start_Timestamp")))
        refuse(rocprofRefusal);
    if (has("==PROF==") || has("Speed Of Light"))
        refuse("It is from Nsight Compute, which runs kernels one at a time and has no timeline. "
               "Record with nsys or 'streamscope record'.");
    if (has("Time(%)") || has("Time (%)") || has("Self CPU %"))
        refuse("It is a profiler's summary, with totals and no timeline. Use nvprof "
               "--print-gpu-trace, nsys stats -r cuda_gpu_trace or PyTorch's export_chrome_trace.");
    if (has("NVPROF") || has("Profiling result") || (has("Start") && has("Duration")))
        refuse("It has no table of GPU work, with the columns Start, Duration, Stream and Name. "
               "nvprof --print-gpu-trace and nsys stats -r cuda_gpu_trace print one.");
    if (has("CUDA Device Query") || has("CUDA Capability Major"))
        refuse("It is deviceQuery's output, which describes a GPU and holds no timeline. Use it as "
               "a profile, or record a trace with 'streamscope record'.");
}

Trace readSqlite(const std::string& path, const Progress& progress)
{
    Database database(path == "-" ? "/dev/stdin" : path, progress);
    if (database.has("StringTable"))
        return importNvprof(database);
    if (database.has("StringIds"))
        return importNsys(database);
    // The first rocprof calls its table of kernels "A". Later ones may add an id to each name.
    if (database.hasPrefixed("rocpd_") ||
        (database.has("A") && (database.has("HIP") || database.has("HSA"))))
        refuse(rocprofRefusal);
    refuse(fmt::format("It is an SQLite database from neither nsys nor nvprof. {}", formats));
}

Trace readText(InputFile& file, const Progress& progress)
{
    const std::string_view head = file.head();
    const std::string_view start =
        head.substr(std::min(head.find_first_not_of(" \t\r\n"), head.size()));
    const auto has = [&](std::string_view words) {
        return head.find(words) != std::string_view::npos;
    };
    const bool mayBeJson = start.starts_with('{') || start.starts_with('[');
    if (startsOwnTrace(head))
        return readTrace(file);
    const bool hasTable = hasGpuTable(head);
    if (!hasTable && (has(R"("traceEvents")") || (mayBeJson && has(R"("ph")")))) {
        file.refuseEarly(largestWholeText, false);
        return importChromeTrace([&] { return file.next(); }, progress);
    }
    if (!hasTable && std::ranges::count(head.substr(0, 1000), '\0') > 4)
        refuse(fmt::format("It is binary, or UTF-16 with no byte-order mark, and not a trace. {}",
                           formats));
    // A job may print any amount before its table.
    file.refuseEarly(largestWholeText, hasTable);
    const std::string text = file.wholeText();
    if (hasTable || hasGpuTable(text, progress))
        return importGpuTable(text, file.isCut(), progress);
    refuseKnownText(head);
    if (!mayBeJson)
        refuse(fmt::format("It is {}. {}",
                           text.find_first_not_of(" \t\r\n") == text.npos ? "empty" : "not a trace",
                           formats));
    return importChromeTrace(
        [rest = std::string_view(text)]() mutable {
            const std::string_view piece = rest.substr(0, MiB);
            rest.remove_prefix(piece.size());
            return piece;
        },
        progress);
}

} // namespace

Trace readAnyFormat(const std::string& path, const Progress& progress,
                    const ReportConverter& convert)
{
    InputFile file(path, progress);
    const bool sqlite = file.magic().starts_with("SQLite format 3");
    const bool report = file.magic().starts_with("NVIDIA Tegra Profiler Report");
    if ((sqlite || report) && file.isPacked())
        refuse("It is a gzipped database, which can be read only when unpacked. Run gunzip on it "
               "first.");
    if (sqlite)
        return readSqlite(path, progress);
    if (report) {
        const std::string converted = convert ? convert(path) : "";
        if (converted.empty()) {
            refuse("It is a Nsight Systems report, which only nsys can read, and nsys is not on "
                   "the PATH. Where it is installed, run "
                   "this and open the result: nsys export -t sqlite " +
                   shellWord(path));
        }
        return readSqlite(converted, progress);
    }
    refuseKnownBinary(file.magic(), file.head());
    return readText(file, progress);
}

} // namespace core
