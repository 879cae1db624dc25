// How well the engine gives a trace back when nothing is edited, how fast it does so, and how near
// its what-ifs come to the recordings in each FOLDER/programs. Usage: what-if-benchmark
// [FILE|FOLDER]...

#include "core/diagnosis/Diagnosis.h"
#include "core/engine/Simulator.h"
#include "core/import/Open.h"
#include "core/lift/Lift.h"
#include "core/whatif/ChangeText.h"
#include "core/whatif/WhatIf.h"
#include "tests/support/Fidelity.h"
#include "tests/support/LargeTraces.h"
#include "tests/support/RecordedPairs.h"

#include <fmt/format.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>

namespace {

using namespace core;

void printFidelity(std::span<char*> paths)
{
    constexpr double missedSpan = 0.02;
    std::vector<double> spans;
    std::vector<double> typicalStarts;
    std::vector<double> badStarts;
    fmt::print(
        "Errors in % of the span. Starts are the median / 90th percentile of the operations.\n");
    for (const char* path : paths) {
        test::forEachTrace(path, [&](const std::filesystem::path& file, const Trace& trace) {
            const test::Fidelity found = test::fidelityOf(trace);
            spans.push_back(std::abs(found.span));
            typicalStarts.push_back(found.medianStart);
            badStarts.push_back(found.ninetiethStart);
            if (spans.back() > missedSpan || found.ninetiethStart > 5 * missedSpan)
                fmt::print("  {:<52} span {:+6.1f}, starts {:.1f} / {:.1f}\n",
                           file.filename().string(), found.span * 100, found.medianStart * 100,
                           found.ninetiethStart * 100);
        });
    }
    if (spans.empty())
        return;
    const auto print = [](const char* what, const std::vector<double>& errors) {
        fmt::print("{}: median {:.2f}, 90th percentile {:.2f}, worst {:.1f}\n", what,
                   100 * test::percentile(errors, 0.5), 100 * test::percentile(errors, 0.9),
                   100 * test::percentile(errors, 1));
    };
    fmt::print("Over {} traces; the target for the span is 1 and 5.\n", spans.size());
    print("  span", spans);
    print("  each trace's median start", typicalStarts);
    print("  each trace's 90th-percentile start", badStarts);
}

void printPairs(const std::filesystem::path& folder)
{
    std::vector<double> errors;
    for (const test::RecordedPair& pair : test::recordedPairs(folder)) {
        errors.push_back(100 * std::abs(pair.ratio() - 1));
        fmt::print("  {:<38}{:<20}predicted {}, measured {}: {:+.1f}%\n", pair.name, pair.edit,
                   formatDuration(pair.predicted), formatDuration(pair.measured),
                   100 * (pair.ratio() - 1));
    }
    if (!errors.empty())
        fmt::print("Over {} recorded pairs: median {:.1f}% (target 5), 90th percentile {:.1f}%\n",
                   errors.size(), test::percentile(errors, 0.5), test::percentile(errors, 0.9));
}

template <typename Work>
double medianSeconds(const Work& work)
{
    std::vector<double> seconds(5);
    for (double& taken : seconds) {
        const auto start = std::chrono::steady_clock::now();
        work();
        taken = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    }
    return test::percentile(seconds, 0.5);
}

void printSpeed(const char* name, Trace (*make)(std::uint32_t), std::uint32_t millions)
{
    const Trace trace = make(millions * 1'000'000);
    const double lifting = medianSeconds([&] {
        const Lifted lifted = lift(Schedule(trace, {}));
        simulate(lifted.program, lifted.gpus);
    });
    std::int64_t problems = 0;
    const double finding = medianSeconds([&] { problems = diagnose(trace).problemCount(); });
    rusage usage{};
    getrusage(RUSAGE_SELF, &usage);
    const auto records = static_cast<double>(trace.operations.size() + trace.calls.size());
    fmt::print("  {:<14} {} million: {:.2f} s, {:.2f} s, {:.0f} bytes; {}\n", name, millions,
               lifting / millions, finding / millions,
               static_cast<double>(usage.ru_maxrss) * KiB / records,
               formatCount(problems, "problem"));
}

/// Each gain that comes from a sample, against the simulation of its cure in full.
void printSamplingError()
{
    constexpr std::uint32_t loops = 40;
    std::vector<double> errors;
    std::int64_t findings = 0;
    std::int64_t withinStated = 0;
    for (std::uint32_t seed = 0; seed < loops; ++seed) {
        const auto trace = std::make_shared<const Trace>(test::randomLoop(1'000'000, seed));
        const WhatIfBase base(trace);
        const Diagnosis diagnosis = diagnose(*trace);
        findings += diagnosis.problemCount();
        for (const Finding& finding : diagnosis.findings) {
            if (std::ranges::none_of(finding.caveats, [](const std::string& caveat) {
                    return caveat.find("from a sample") != std::string::npos;
                }))
                continue;
            const auto spanWith = [&](const std::vector<Change>& changes) {
                return gpuSpan(*whatIf(base, changes).trace).length();
            };
            const Nanos gain = spanWith({}) - spanWith({fixOf(finding.fixes)});
            const Nanos sampled = diagnosis.span + diagnosis.outside - finding.spanAfter;
            errors.push_back(100 * diagnosis.shareOf(std::abs(gain - sampled)));
            withinStated += errors.back() <= 1 ? 1 : 0;
        }
    }
    fmt::print("Of {} problems in {} random loops, {} gains are from samples. Their error in % of "
               "the span: median {:.2f}, 90th percentile {:.2f}, worst {:.2f}; {} within 1\n",
               findings, loops, errors.size(), test::percentile(errors, 0.5),
               test::percentile(errors, 0.9), test::percentile(errors, 1), withinStated);
}

void printPhaseSpeed()
{
    fmt::print("Phases of a million operations, median of 5 (target 0.2 s), and over one pass of "
               "the figures.\n");
    for (const auto& [name, make] : {std::pair("pipeline", &test::largePipeline),
                                     {"training loop", &test::largeLoop},
                                     {"sync after each", &test::largeSyncedLoop}}) {
        const Trace trace = make(1'000'000);
        const double time = medianSeconds([&] { findPhases(trace); });
        fmt::print("  {:<16} {:.3f} s, {:.1f} times\n", name, time,
                   time / medianSeconds([&] { analyse(trace); }));
    }
}

} // namespace

int main(int argc, char** argv)
try {
    // Each size gets a process of its own, so that its peak memory is its own.
    fmt::print(
        "For a million operations, median of 5: lift and simulate (target 0.5 s), whole findings "
        "(1 s), and the peak memory for each record with the trace (250 bytes).\n");
    for (const auto& [name, make] :
         {std::pair("pipeline", &test::largePipeline), {"training loop", &test::largeLoop}}) {
        for (const std::uint32_t millions : {1U, 4U}) {
            std::ignore = std::fflush(stdout);
            if (fork() == 0) {
                printSpeed(name, make, millions);
                return 0;
            }
            wait(nullptr);
        }
    }
    printPhaseSpeed();
    printSamplingError();
    const auto paths = std::span(argv, static_cast<std::size_t>(argc)).subspan(1);
    printFidelity(paths);
    for (const std::filesystem::path path : paths)
        printPairs(path / "programs");
    return 0;
} catch (const std::exception& error) {
    std::ignore = std::fputs(error.what(), stderr);
    return 1;
}
