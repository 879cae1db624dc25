#include "kernels/measure/Runner.h"

#include "core/calibration/Calibration.h"
#include "core/trace/Activity.h"
#include "kernels/measure/DeviceQuery.h"
#include "kernels/measure/Measurement.h"
#include "kernels/measure/Rates.h"
#include "kernels/tracer/Tracer.h"

#include <fmt/format.h>

#include <algorithm>

namespace kernels {
namespace {

/// Odd, so that the median is a repetition that really ran.
int repetitionsFor(core::Nanos both)
{
    return both < 4'000'000 ? 7 : both < 100'000'000 ? 5 : 3;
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
    core::FreeMemory free = m_pool.available();
    free.host += m_check.heldBytes();
    const core::Experiment experiment = prepareExperiment(workload, requested, m_device, free);
    std::vector<core::Buffer> buffers = experiment.run.script.memory;
    std::ranges::copy(experiment.baseline.script.memory, std::back_inserter(buffers));
    m_pool.keepOnly(buffers);

    Measurement plain(experiment.baseline, m_pool);
    Measurement chosen(experiment.run, m_pool);
    const auto check = [&](double fraction) {
        progress.report(fraction, "Checking the result");
        m_check.inspect(chosen.runChecked());
    };
    const auto medianOf = [&](core::Trace whole) {
        whole.devices = {m_device};
        core::Trace trace = chosen.median(whole);
        completeRun(trace, plain.median(whole), workload, experiment.run, m_check.verdict());
        return trace;
    };
    const Turns turns{plain, chosen, progress};

    // Tracing comes first, so that there is soon something to show.
    std::optional<Tracer> tracer(std::in_place);
    progress.report(0.05, "Preparing the data");
    chosen.prepare();
    plain.prepare();
    progress.report(0.1, "Checking the baseline");
    m_check.begin(workload, experiment.run.info.parameters, plain.runChecked());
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

core::Trace Runner::probe(const core::Probe& wanted)
{
    constexpr int repetitions = 5;
    constexpr std::int64_t littleData = 8 * core::MiB;
    core::Experiment experiment =
        prepareExperiment(*wanted.workload, wanted.settings, m_device, m_pool.available());
    if (wanted.inOneStream)
        experiment.run.script = inOneStream(experiment.run.script);
    m_pool.keepOnly(experiment.run.script.memory);
    Measurement chosen(experiment.run, m_pool);
    // A run takes turns with its baseline, which slows the calls. With much data they hardly count.
    Measurement plain(experiment.baseline, m_pool);
    std::vector<Measurement*> taking{&chosen};
    if (experiment.run.script.memory.front().bytes() <= littleData)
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
    core::Trace trace = chosen.median(tracer.collect());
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
