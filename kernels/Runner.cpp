#include "kernels/Runner.h"

#include "core/calibration/Calibration.h"
#include "core/trace/Activity.h"
#include "core/workload/Listing.h"
#include "core/workload/Prediction.h"
#include "core/workload/ScenarioRun.h"
#include "kernels/DeviceQuery.h"
#include "kernels/Measurement.h"
#include "kernels/Rates.h"
#include "kernels/ScriptExecutor.h"
#include "kernels/tracer/Tracer.h"

#include <fmt/format.h>

#include <algorithm>

namespace kernels {
namespace {

/// Odd, so that the median is a repetition that really ran.
int repetitionsFor(core::Nanos bothPlans)
{
    return bothPlans < 4'000'000 ? 7 : bothPlans < 100'000'000 ? 5 : 3;
}

/// A run and its baseline take turns, so that whatever else loads the computer slows both alike.
/// Checks stay out of the turns: they empty the CPU's caches, which makes the next calls many times
/// slower.
struct Turns {
    Measurement& plain;
    Measurement& chosen;
    const core::Progress& progress;

    /// Returns the time of both.
    core::Nanos warmUp(double fraction, const char* stage) const
    {
        progress.report(fraction, stage);
        const core::Nanos first = plain.warmUp();
        progress.report(fraction, stage);
        return first + chosen.warmUp();
    }

    void take(int count, double from, const char* stage, void (Measurement::*repeat)()) const
    {
        for (int turn = 0; turn < count; ++turn) {
            for (Measurement* measurement : {&plain, &chosen}) {
                progress.report(from + 0.35 * turn / count, stage);
                std::invoke(repeat, *measurement);
            }
        }
    }
};

} // namespace

Runner::Runner(int device)
{
    const std::vector<core::Device> devices = queryDevices();
    if (device >= std::ssize(devices)) {
        throw core::Error(core::Fault::BadInput,
                          fmt::format("There is no GPU {}: this computer has {}, numbered from 0. "
                                      "'streamscope device' lists them.",
                                      device, devices.size()));
    }
    m_device = devices[static_cast<std::size_t>(device)];
    if (!m_device.unusable.empty())
        throw core::Error(core::Fault::UnsupportedGpu, m_device.unusable);
    CUDA_CHECK(cudaSetDevice(device));
    m_device.rates = measureRates();
}

core::Trace Runner::run(const core::Workload& workload, const core::Settings& requested,
                        const core::Progress& progress, const core::Preview& preview)
{
    if (workload.isScenario())
        return runScenario(core::ScenarioRun(workload, requested, core::scenario::longestRun),
                           progress);
    core::FreeMemory free = m_pool.available();
    free.host += m_check.heldBytes();
    const core::Experiment experiment = prepareExperiment(workload, requested, m_device, free);
    std::vector<core::Buffer> buffers = experiment.plan.buffers;
    std::ranges::copy(experiment.baseline.buffers, std::back_inserter(buffers));
    m_pool.keepOnly(buffers);

    Measurement plain(experiment.baseline, m_pool);
    Measurement chosen(experiment.plan, m_pool);
    const auto check = [&](double fraction) {
        progress.report(fraction, "Checking the result");
        m_check.inspect(chosen.runChecked(experiment.plan, m_pool));
    };
    const auto medianOf = [&](core::Trace whole) {
        whole.devices = {m_device};
        core::Trace trace =
            chosen.median(whole, {workload.id, requested, experiment.settings, m_check.verdict()});
        trace.baseline = std::make_shared<const core::Trace>(
            plain.median(whole, {workload.id, workload.baseline.settings(requested),
                                 experiment.baselineSettings}));
        trace.baselineName = workload.baseline.name;
        attachCode(experiment.plan, trace);
        attachFlow(trace);
        return trace;
    };
    const Turns turns{plain, chosen, progress};

    // Tracing comes first, so that there is soon something to show.
    std::optional<Tracer> tracer(std::in_place);
    progress.report(0.05, "Preparing the data");
    chosen.prepare();
    plain.prepare();
    progress.report(0.1, "Checking the baseline");
    m_check.begin(workload, experiment.settings, plain.runChecked(experiment.baseline, m_pool));
    check(0.15);
    const int repetitions = repetitionsFor(turns.warmUp(0.2, "Tracing"));
    turns.take(1, 0.2, "Tracing", &Measurement::repeatTraced);
    if (preview.show) {
        preview.show(std::make_shared<const core::Trace>(medianOf(tracer->collect())));
        turns.warmUp(0.2, "Tracing");
    }
    turns.take(repetitions - 1, 0.2, "Tracing", &Measurement::repeatTraced);
    CUDA_CHECK(cudaDeviceSynchronize());
    const core::Trace whole = tracer->collect();
    tracer.reset();

    // Streams that were made under the tracer could keep some of its cost.
    chosen.prepare();
    plain.prepare();
    check(0.55);
    turns.warmUp(0.6, "Timing");
    turns.take(repetitions, 0.6, "Timing", &Measurement::repeatUntraced);
    core::Trace trace = medianOf(whole);
    addMetrics(workload, trace);
    return trace;
}

core::Trace Runner::runScenario(const core::ScenarioRun& scenario, const core::Progress& progress)
{
    scenario.check(m_device, m_pool.available());
    const ScriptMemory memory(scenario.script(), m_device.rates, m_pool);
    std::array<Logbook, 2> logs;
    const auto measurementOf = [&](const core::scenario::Script& script, Logbook& log) {
        return Measurement(
            [&] { return std::make_unique<ScriptExecutor>(script, m_device, memory, log); });
    };
    Measurement plain = measurementOf(scenario.baseline(), logs[0]);
    Measurement chosen = measurementOf(scenario.script(), logs[1]);
    const Turns turns{plain, chosen, progress};

    std::optional<Tracer> tracer(std::in_place);
    progress.report(0.05, "Preparing the data");
    chosen.prepare();
    plain.prepare();
    const int repetitions = repetitionsFor(turns.warmUp(0.1, "Tracing"));
    for (Logbook& log : logs)
        log.open(Tracer::now());
    turns.take(repetitions, 0.2, "Tracing", &Measurement::repeatTraced);
    for (Logbook& log : logs)
        log.close();
    core::Trace whole = tracer->collect();
    whole.devices = {m_device};
    tracer.reset();

    chosen.prepare();
    plain.prepare();
    turns.warmUp(0.6, "Timing");
    turns.take(repetitions, 0.6, "Timing", &Measurement::repeatUntraced);

    const auto medianOf = [&](const Measurement& measurement, const core::scenario::Script& script,
                              const Logbook& log) {
        core::Span when;
        core::Trace trace = measurement.median(whole, scenario.info(), &when);
        scenario.label(trace, script, log.seenDuring(when));
        return trace;
    };
    core::Trace trace = medianOf(chosen, scenario.script(), logs[1]);
    scenario.complete(trace, medianOf(plain, scenario.baseline(), logs[0]), m_device.rates);
    return trace;
}

core::Trace Runner::probe(const core::Probe& wanted)
{
    constexpr int repetitions = 5;
    constexpr std::int64_t littleData = 8 * core::MiB;
    core::Experiment experiment =
        prepareExperiment(*wanted.workload, wanted.settings, m_device, m_pool.available());
    if (wanted.inOneStream)
        experiment.plan.streams = 1;
    m_pool.keepOnly(experiment.plan.buffers);
    Measurement chosen(experiment.plan, m_pool);
    // A run takes turns with its baseline, which slows the calls. With much data they hardly count.
    Measurement plain(experiment.baseline, m_pool);
    std::vector<Measurement*> taking{&chosen};
    if (experiment.plan.buffers.front().bytes() <= littleData)
        taking.insert(taking.begin(), &plain);
    const auto repeat = [&](void (Measurement::*once)()) {
        std::ranges::for_each(taking, &Measurement::prepare);
        std::ranges::for_each(taking, &Measurement::warmUp);
        std::ranges::for_each(taking, &Measurement::warmUp);
        for (int turn = 0; turn < repetitions; ++turn)
            std::ranges::for_each(taking, once);
    };
    repeat(&Measurement::repeatUntraced);
    Tracer tracer;
    repeat(&Measurement::repeatTraced);
    core::Trace trace = chosen.median(tracer.collect(), {wanted.workload->id, {}, wanted.settings});
    trace.title = wanted.pair;
    return trace;
}

core::Profile Runner::calibrate(const core::Progress& progress)
{
    const std::vector<core::Probe> probes = calibrationProbes(m_device);
    std::vector<core::Trace> traces;
    for (double done = 0; const core::Probe& wanted : probes) {
        progress.report(0.9 * done++ / static_cast<double>(probes.size()), "Calibrating");
        try {
            traces.push_back(probe(wanted));
        } catch (const core::Error& error) {
            if (error.fault() != core::Fault::MissingLibrary)
                throw;
        }
    }
    m_pool.keepOnly({});
    progress.report(0.9, "Fitting the model");
    return fitProfile(m_device, traces);
}

} // namespace kernels
