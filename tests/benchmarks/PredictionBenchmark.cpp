// Calibrates, predicts settings drawn at random, and only then measures them. It also checks the
// sweep's advice against measurements, and times the simulator, which needs no GPU.

#include "app/WorkerClient.h"
#include "core/calibration/Probes.h"
#include "core/formats/BundledProfiles.h"
#include "core/formats/ProfileFile.h"
#include "core/formats/TraceWriter.h"
#include "core/sweep/SweepAdvice.h"
#include "core/trace/Activity.h"
#include "core/workload/Lowering.h"
#include "core/workload/Prediction.h"
#include "tests/support/RandomSettings.h"

#include <CLI/CLI.hpp>
#include <QElapsedTimer>
#include <fmt/format.h>

#include <fstream>

namespace {

using namespace core;

/// So that the whole takes a minute or two.
constexpr std::int64_t mostCallsDrawn = 5000;
constexpr std::int64_t mostBytesDrawn = 768 * MiB;
constexpr Nanos longestDrawn = 50'000'000;

double percentile(std::vector<double> values, double share)
{
    if (values.empty())
        return std::nan("");
    std::ranges::sort(values);
    return values.at(
        static_cast<std::size_t>(std::ceil(share * static_cast<double>(values.size()))) - 1);
}

double errorOf(double predicted, Nanos measured)
{
    return 100 * std::abs(predicted / static_cast<double>(measured) - 1);
}

/// The longest of upload, compute and download, plus the other two over the streams. It is given
/// the link's calibrated speeds, and the kernels' time with the data in one piece.
double textbookTime(const Workload& workload, const Settings& settings, const Profile& profile)
{
    Settings whole = settings;
    for (const char* key : {"streams", "chunks"}) {
        if (whole.values.contains(key) && !workload.baseline.sharesOneStream)
            whole.values[key] = 1;
    }
    const Link& link = profile.link;
    std::array<double, 3> stages{};
    for (const Task& task :
         lower(workload.plan(workload.resolve(whole, profile.device)), profile).program.tasks) {
        const auto bytes = static_cast<double>(task.bytes);
        const bool pageable = task.isPageable();
        if (task.kind == TaskKind::Upload)
            stages[0] += bytes / (pageable ? link.pageableUpload : link.upload).topSpeed();
        else if (task.kind == TaskKind::Download)
            stages[2] += bytes / (pageable ? link.pageableDownload : link.download).topSpeed();
        else if (task.kind == TaskKind::Kernel)
            stages[1] += task.time;
    }
    std::ranges::sort(stages);
    const std::int64_t streams =
        settings.values.contains("streams") ? settings.number("streams") : 1;
    return stages[2] + (stages[0] + stages[1]) / static_cast<double>(streams);
}

struct Case {
    const Workload* workload;
    Settings settings;
    Forecast expected;
};

std::vector<Case> drawCases(const Profile& profile, unsigned seed, int each)
{
    std::mt19937 random(seed);
    std::vector<Probe> used = calibrationProbes(profile.device);
    std::vector<Case> cases;
    for (int round = 0; round < each; ++round) {
        for (const Workload& listed : workloads()) {
            for (const std::size_t before = cases.size(); cases.size() == before;) {
                const Settings settings = test::randomSettings(listed, profile.device, random,
                                                               mostCallsDrawn, mostBytesDrawn);
                const Settings resolved = listed.resolve(settings, profile.device);
                const Program program = lower(listed.plan(resolved), profile).program;
                double oneByOne = 0;
                for (const Task& task : program.tasks)
                    oneByOne += task.time;
                if (oneByOne > 4 * longestDrawn ||
                    std::ranges::count(used, resolved, &Probe::settings) > 0)
                    continue;
                try {
                    const Forecast expected = forecast(listed, settings, profile);
                    if (expected.gpuTime > longestDrawn ||
                        gpuSpan(*predict(listed, settings, profile).baseline).length() >
                            4 * longestDrawn)
                        continue;
                    cases.push_back({&listed, settings, expected});
                    used.push_back({&listed, resolved});
                } catch (const Error&) {
                    continue; // its baseline is past a limit
                }
            }
        }
    }
    return cases;
}

void compareWithRuns(app::WorkerClient& worker, const Profile& profile, std::vector<Case> cases,
                     const std::string& folder)
{
    // A change of the hardware queues starts the worker anew, so those go last and together.
    std::multimap<std::string, Case> ordered;
    for (Case& one : cases)
        ordered.emplace(
            one.workload->plan(one.workload->resolve(one.settings, {})).options.connections,
            std::move(one));
    std::map<std::string, std::array<std::vector<double>, 4>> errors;
    std::vector<Nanos> times;
    for (int number = 0; const auto& [queues, one] : ordered) {
        const auto trace = worker.ask({one.workload->id, one.settings}).trace;
        const Nanos measured = gpuSpan(*trace).length();
        times.push_back(measured);
        for (const std::string& group : {one.workload->id, std::string("~ all")}) {
            errors[group][0].push_back(
                errorOf(static_cast<double>(one.expected.gpuTime), measured));
            errors[group][1].push_back(errorOf(static_cast<double>(one.expected.untraced),
                                               trace->run.value_or(RunInfo()).untraced));
            errors[group][2].push_back(
                errorOf(textbookTime(*one.workload, one.settings, profile), measured));
        }
        if (!folder.empty()) {
            std::ofstream file(fmt::format("{}/run-{:03}.sstrace", folder, number++));
            writeTrace(*trace, [&](std::string_view line) { file << line; });
        }
    }
    // No model can be closer to a run than the host lets a second run be.
    for (std::size_t index = 0; const auto& [queues, one] : ordered) {
        if (index++ % 2 != 0)
            continue;
        const Nanos again = gpuSpan(*worker.ask({one.workload->id, one.settings}).trace).length();
        for (const std::string& group : {one.workload->id, std::string("~ all")})
            errors[group][3].push_back(errorOf(static_cast<double>(again), times[index - 1]));
    }
    fmt::print("Error in %, median and 90th percentile (target for GPU time over all: 5 and "
               "15)\n{:<20}{:>6}{:>14}{:>14}{:>14}{:>14}\n",
               "", "runs", "GPU time", "untraced", "textbook", "a second run");
    for (const auto& [group, kinds] : errors) {
        fmt::print("{:<20}{:6}", group, kinds[0].size());
        for (const std::vector<double>& kind : kinds)
            fmt::print("{:7.1f}{:7.1f}", percentile(kind, 0.5), percentile(kind, 0.9));
        fmt::print("\n");
    }
}

void checkAdvice(app::WorkerClient& worker, const Profile& profile)
{
    constexpr int rounds = 5;
    const Workload& pipeline = workload("pipeline");
    const SweepAxis streams =
        sweepAxis(pipeline, "streams", usualSweepValues(pipeline.parameter("streams")));
    fmt::print("Advised streams, and their time over the best count's (target 1.05 at most); "
               "medians of {} further sweeps\n",
               rounds);
    for (const std::int64_t size : {MiB, 16 * MiB, 256 * MiB}) {
        const auto sweepBy = [&](const Measurer& measure) {
            Sweep sweep = planSweep(pipeline, pipeline.validated({{{"size", size}}}), {streams});
            runSweep(sweep, profile, measure);
            return sweep;
        };
        const Measurer onGpu = [&](const Settings& settings, const Progress&) {
            return worker.ask({pipeline.id, settings}).trace;
        };
        const std::array advisers{sweepBy({}), sweepBy(onGpu)};
        std::map<std::int64_t, std::vector<double>> times;
        for (int round = 0; round < rounds; ++round) {
            for (const SweepPoint& point : sweepBy(onGpu).points)
                times[point.settings.number("streams")].push_back(static_cast<double>(point.time));
        }
        const auto median = [](const auto& entry) { return percentile(entry.second, 0.5); };
        const auto best = std::ranges::min_element(times, {}, median);
        fmt::print("{:>8}  best {:2}", formatBytes(size), best->first);
        for (const Sweep& sweep : advisers) {
            const auto advised = times.find(advisedPoint(sweep)->settings.number("streams"));
            fmt::print("   {} sweep: {:2}, {:.3f}", originNames[sweep.origin], advised->first,
                       median(*advised) / median(*best));
        }
        fmt::print("\n");
    }
}

void timePredictions(const Profile& profile)
{
    const Workload& pipeline = workload("pipeline");
    for (const int chunks : {334, 1002}) {
        const Settings settings = pipeline.validated({{{"streams", 16}, {"chunks", chunks}}});
        std::vector<double> times;
        for (int round = 0; round < 21; ++round) {
            QElapsedTimer timer;
            timer.start();
            predict(pipeline, settings, profile);
            times.push_back(static_cast<double>(timer.nsecsElapsed()) / 1e6);
        }
        fmt::print("A prediction of {} operations, with its baseline of as many: {:.2f} ms{}\n",
                   3 * chunks, percentile(times, 0.5), chunks == 334 ? " (target 5)" : "");
    }
}

} // namespace

int main(int argc, char** argv)
try {
    std::setvbuf(stdout, nullptr, _IOLBF, BUFSIZ);
    unsigned seed = std::random_device()();
    int each = 25;
    bool skipAdvice = false;
    bool withoutGpu = false;
    std::string folder;
    CLI::App options("Checks predictions against this computer's GPU.");
    options.add_option("--seed", seed, "Chooses the settings; a new one unless given");
    options.add_option("--each", each, "Settings for each workload")->check(CLI::Range(1, 100));
    options.add_option("--keep", folder, "Save the profile and the runs here")
        ->check(CLI::ExistingDirectory);
    options.add_flag("--no-advice", skipAdvice, "Leave out the sweeps");
    options.add_flag("--no-gpu", withoutGpu, "Only time the simulator");
    CLI11_PARSE(options, argc, argv);

    if (withoutGpu) {
        timePredictions(bundledProfiles().front().profile);
        return 0;
    }

    const QCoreApplication application(argc, argv);
    app::WorkerClient worker;
    QElapsedTimer timer;
    timer.start();
    const Profile profile = *worker.ask({.calibrate = true}).profile;
    fmt::print("{}, seed {}\nCalibration, from a cold start: {} ms (target 10,000)\n",
               profile.device.name, seed, timer.elapsed());
    if (!folder.empty())
        std::ofstream(folder + "/profile.json") << profileText(profile);
    timePredictions(profile);
    compareWithRuns(worker, profile, drawCases(profile, seed, each), folder);
    if (!skipAdvice)
        checkAdvice(worker, profile);
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
