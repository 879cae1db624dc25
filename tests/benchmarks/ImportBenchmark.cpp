// Times opening and analysing large files against reading them bare, in one run. It needs python3.
// Usage: import-benchmark [PYTORCH_TRACE.json.gz]

#include "core/chart/model/Chart.h"
#include "core/formats/TraceFile.h"
#include "core/formats/TraceReader.h"
#include "core/import/Open.h"
#include "core/input/InputFile.h"
#include "core/input/Lines.h"
#include "core/report/Report.h"
#include "tests/support/LargeTraces.h"

#include <fmt/format.h>
#include <simdjson.h>
#include <sqlite3.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <filesystem>
#include <fstream>

namespace {

struct Cost {
    double seconds = 0;
    double megabytes = 0;
};

/// The median of five tries, each in a fresh process so that its peak memory is its own.
Cost costOf(const std::function<void()>& work)
{
    std::array<Cost, 5> tries;
    for (Cost& cost : tries) {
        const auto start = std::chrono::steady_clock::now();
        if (fork() == 0) {
            work();
            _exit(0);
        }
        int status = 0;
        rusage usage{};
        if (wait4(-1, &status, 0, &usage) < 0 || status != 0)
            throw std::runtime_error("a measurement failed");
        cost = {std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count(),
                static_cast<double>(usage.ru_maxrss) * 1024 / 1e6};
    }
    std::ranges::sort(tries, {}, &Cost::seconds);
    return tries[2];
}

Cost costOfOpening(const std::string& path)
{
    return costOf([&] {
        const auto chart =
            core::makeChart(std::make_shared<const core::Trace>(core::openTrace(path)));
        _exit(chart->activities.empty() ? 1 : 0);
    });
}

/// Half of the records are kernels on 8 streams and half their launches, in nvprof's oldest layout,
/// which has the fewest columns for Python to fetch.
void writeNvprof(const std::string& path, int records)
{
    const std::string sql = fmt::format(R"(
        CREATE TABLE StringTable(_id_ INTEGER PRIMARY KEY, value TEXT);
        INSERT INTO StringTable VALUES (1, '_Z5firstPf'), (2, '_Z6secondPf');
        CREATE TEMP VIEW n AS WITH RECURSIVE r(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM r WHERE i < {})
            SELECT i, 1650000000000000000 + i * 5000 AS t FROM r;
        CREATE TABLE CUPTI_ACTIVITY_KIND_RUNTIME AS SELECT i _id_, 211 cbid, t start, t + 3000 [end], 100 processId,
            101 threadId, i correlationId, 0 returnValue FROM n;
        CREATE TABLE CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL AS SELECT i _id_, x'00' cacheConfig, 1 sharedMemoryConfig,
            32 registersPerThread, 1 partitionedGlobalCacheRequested, 1 partitionedGlobalCacheExecuted,
            t + 4000 + i * 7919 % 6000 start, t + 12000 + i * 7919 % 9000 [end], t + 22000 completed, 0 deviceId, 1 contextId,
            13 + i % 8 streamId, 64 gridX, 1 gridY, 1 gridZ, 256 blockX, 1 blockY, 1 blockZ, 0 staticSharedMemory,
            0 dynamicSharedMemory, 0 localMemoryPerThread, 90000000 localMemoryTotal, i correlationId, i gridId,
            1 + i % 2 name FROM n;)",
                                        records / 2);
    std::filesystem::remove(path);
    sqlite3* database = nullptr;
    sqlite3_open(path.c_str(), &database);
    const int status = sqlite3_exec(database, sql.c_str(), nullptr, nullptr, nullptr);
    sqlite3_close(database);
    if (status != SQLITE_OK)
        throw std::runtime_error("cannot write " + path);
}

constexpr const char* fetch =
    "import os, sqlite3, sys\nfile = sqlite3.connect(sys.argv[1])\n"
    "for table in ('RUNTIME', 'CONCURRENT_KERNEL'):\n"
    "    file.execute('SELECT * FROM CUPTI_ACTIVITY_KIND_' + table).fetchall()\nos._exit(0)";

void measureNvprof()
{
    const std::string path =
        std::filesystem::temp_directory_path() / fmt::format("streamscope-{}.nvprof", getpid());
    writeNvprof(path, 1'000'000);
    const Cost ours = costOfOpening(path);
    const Cost python =
        costOf([&] { _exit(execlp("python3", "python3", "-c", fetch, path.c_str(), nullptr)); });
    const Cost report = costOf([&] {
        const core::Trace trace = core::openTrace(path);
        _exit(core::reportText({trace, findPhases(trace), {}, {}}).empty() ? 1 : 0);
    });
    for (const auto& [what, cost] : {std::pair("a report", report), {"a chart", ours}})
        fmt::print("nvprof, 1 million records, to {} with findings: {:.2f} s, {:.2f} of Python's "
                   "fetch (target 0.25); {:.0f} MB (target 150)\n",
                   what, cost.seconds, cost.seconds / python.seconds, cost.megabytes);
    writeNvprof(path, 10'000'000);
    fmt::print("10 million: {:.1f} times as long (target 12)\n",
               costOfOpening(path).seconds / ours.seconds);
    std::filesystem::remove(path);
}

void measureKineto(const std::string& path)
{
    const Cost bare = costOf([&] {
        const core::Progress progress;
        const std::string text = core::InputFile(path, progress).wholeText();
        simdjson::dom::parser parser;
        _exit(parser.parse(text).error() == simdjson::SUCCESS ? 0 : 1);
    });
    const Cost ours = costOfOpening(path);
    fmt::print("PyTorch JSON: {:.2f} s, {:.2f} times a bare unpack and simdjson pass (target 3)\n",
               ours.seconds, ours.seconds / bare.seconds);
}

/// What a file gains by being read ahead, over the line-by-line way that the worker's pipe takes.
void measureReadAhead()
{
    const std::string path =
        std::filesystem::temp_directory_path() / fmt::format("streamscope-{}.sstrace", getpid());
    std::ofstream out(path);
    writeTrace(test::largeLoop(500'000), [&](std::string_view line) { out << line; });
    out.close();
    const auto secondsOf = [&](const auto& read) {
        const auto start = std::chrono::steady_clock::now();
        const core::Progress progress;
        core::InputFile file(path, progress);
        read(file);
        return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    };
    const auto byLine = [](core::InputFile& file) {
        core::TraceReader reader(file.size());
        core::LineSplitter lines;
        for (std::string_view piece = file.next(); !piece.empty(); piece = file.next())
            lines.feed(piece, [&](std::string_view line) { reader.feed(line); });
        return std::move(reader).finish();
    };
    std::array<double, 11> ratios{};
    for (double& ratio : ratios)
        ratio = secondsOf(core::readTrace) / secondsOf(byLine);
    std::ranges::sort(ratios);
    fmt::print("Reading ahead, 1 million records: {:.2f} of the time line by line, and {:.2f} at "
               "the 90th percentile\n",
               ratios[5], ratios[9]);
    std::filesystem::remove(path);
}

} // namespace

int main(int argc, char** argv)
try {
    if (argc > 1)
        measureKineto(argv[1]);
    measureNvprof();
    measureReadAhead();
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
