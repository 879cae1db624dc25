// Calibrates, predicts settings drawn at random, and only then measures them. It also checks the
// sweep's advice against measurements, and times the simulator, which needs no GPU.

#include "app/WorkerClient.h"
#include "core/calibration/Probes.h"
#include "core/formats/BundledProfiles.h"
#include "core/formats/ProfileFile.h"
#include "core/formats/TraceWriter.h"
#include "core/source/Lowering.h"
#include "core/sweep/SweepAdvice.h"
#include "core/trace/Activity.h"
#include "core/workload/Prediction.h"
#include "tests/support/RandomSettings.h"

#include <CLI/CLI.hpp>
#include <QElapsedTimer>
#include <fmt/ranges.h>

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

std::int64_t chunksOf(const Settings& resolved)
{
    return resolved.number(resolved.values.contains("chunks") ? "chunks" : "streams");
}

/// What the textbook formula is meant for: chunks of pinned memory that are uploaded, computed and
/// downloaded in several streams, with no deliberate mistake.
bool isPipeline(const Workload& workload, const Settings& resolved)
{
    constexpr std::array inChunks{"pipeline", "vector-add", "matrix-add", "fft"};
    const auto isIfSet = [&](const char* key, const char* choice) {
        return !resolved.values.contains(key) || resolved.is(key, choice);
    };
    return std::ranges::count(inChunks, workload.id) > 0 && resolved.number("streams") > 1 &&
           chunksOf(resolved) > 1 && isIfSet("mistake", "none") && isIfSet("transfer", "copies") &&
           !(resolved.values.contains("memory") && resolved.is("memory", "pageable"));
}

/// The longest of upload, compute and download, plus the other two over the chunks. It is given
/// the link's calibrated speeds, and the kernels' time with the data in one piece.
double textbookTime(const Workload& workload, const Settings& resolved, const Profile& profile)
{
    Settings whole = resolved;
    for (const char* key : {"streams", "chunks"}) {
        if (whole.values.contains(key))
            whole.values[key] = 1;
    }
    const Link& link = profile.link;
    std::array<double, 3> stages{};
    for (const Task& task : lower(unroll(workload.code(whole)), profile).program.tasks) {
        const auto bytes = static_cast<double>(task.bytes);
        if (task.kind == TaskKind::Upload)
            stages[0] += bytes / link.upload.topSpeed();
        else if (task.kind == TaskKind::Download)
            stages[2] += bytes / link.download.topSpeed();
        else if (task.kind == TaskKind::Kernel)
            stages[1] += task.time;
    }
    std::ranges::sort(stages);
    return stages[2] + (stages[0] + stages[1]) / static_cast<double>(chunksOf(resolved));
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
                const Program program = lower(unroll(listed.code(resolved)), profile).program;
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

/// By workload, a list of errors for each column.
using ErrorTable = std::map<std::string, std::map<std::size_t, std::vector<double>>>;

void addError(ErrorTable& table, const Case& one, std::size_t column, double error)
{
    for (const std::string& group : {one.workload->id, std::string("~ all")})
        table[group][column].push_back(error);
}

void printErrors(ErrorTable table, const char* title, const std::vector<const char*>& columns)
{
    fmt::print("{}\n{:<20}{:>6}{:>14}\n", title, "", "runs", fmt::join(columns, ""));
    for (auto& [group, errors] : table) {
        fmt::print("{:<20}{:6}", group, errors[0].size());
        for (std::size_t i = 0; i < columns.size(); ++i)
            fmt::print("{:7.1f}{:7.1f}", percentile(errors[i], 0.5), percentile(errors[i], 0.9));
        fmt::print("\n");
    }
}

void compareWithRuns(app::WorkerClient& worker, const Profile& profile, std::vector<Case> cases,
                     const std::string& folder)
{
    // A change of the hardware queues starts the worker anew, so those go last and together.
    std::multimap<std::optional<std::int64_t>, Case> ordered;
    for (Case& one : cases)
        ordered.emplace(
            unroll(one.workload->code(one.workload->resolve(one.settings, {})), {.cutAfter = 0})
                .queues,
            std::move(one));
    ErrorTable errors;
    ErrorTable ofPipelines;
    std::vector<Nanos> times;
    for (int number = 0; const auto& [queues, one] : ordered) {
        const auto trace = worker.ask({one.workload->id, one.settings}).trace;
        const Nanos measured = gpuSpan(*trace).length();
        times.push_back(measured);
        const double error = errorOf(static_cast<double>(one.expected.gpuTime), measured);
        addError(errors, one, 0, error);
        addError(errors, one, 1,
                 errorOf(static_cast<double>(one.expected.untraced),
                         trace->run.value_or(RunInfo()).untraced));
        if (const Settings resolved = one.workload->resolve(one.settings, profile.device);
            isPipeline(*one.workload, resolved)) {
            addError(ofPipelines, one, 0, error);
            addError(ofPipelines, one, 1,
                     errorOf(textbookTime(*one.workload, resolved, profile), measured));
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
        addError(errors, one, 2, errorOf(static_cast<double>(again), times[index - 1]));
    }
    printErrors(std::move(errors),
                "Error in %, median and 90th percentile (target for GPU time over all: 5 and 15)",
                {"GPU time", "untraced", "a second run"});
    printErrors(std::move(ofPipelines),
                "The error in GPU time on pipelines only: pinned, in several streams, no mistake",
                {"simulator", "textbook"});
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
    std::vector<std::string> only;
    CLI::App options("Checks predictions against this computer's GPU.");
    options.add_option("--seed", seed, "Chooses the settings; a new one unless given");
    options.add_option("--each", each, "Settings for each workload")->check(CLI::Range(1, 100));
    options.add_option("--workload", only, "Run only these; the seed gives them the same settings")
        ->check([](const std::string& id) {
            return findWorkload(id) != nullptr ? "" : "there is no workload '" + id + "'";
        });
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
    std::vector<Case> cases = drawCases(profile, seed, each);
    std::erase_if(cases, [&](const Case& one) {
        return !only.empty() && std::ranges::count(only, one.workload->id) == 0;
    });
    compareWithRuns(worker, profile, std::move(cases), folder);
    if (!skipAdvice)
        checkAdvice(worker, profile);
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
