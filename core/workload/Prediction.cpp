#include "core/workload/Prediction.h"

#include "core/engine/Sharing.h"
#include "core/engine/SimulatedTrace.h"
#include "core/workload/Experiment.h"

#include <cmath>

namespace core {
namespace {

Trace predictVariant(const Variant& variant, const Profile& profile)
{
    Lowered lowered = lower(variant.script, profile);
    const Timeline timeline = play(lowered, profile);
    Bars bars(lowered.program);
    Trace trace = traceOf(lowered.program, timeline, {&profile, 1}, &bars);
    label(trace, variant, lowered, bars);
    RunInfo& run = trace.run.emplace(variant.info);
    // A workload's own figures need these even on the ideal GPU, where they add nothing else.
    if (!variant.code.isText || !profile.hardware.isIdeal) {
        run.traced = std::llround(timeline.byEvents(profile.traced));
        run.untraced = std::llround(
            simulate(lowered.program, profile, Tracing::Off).byEvents(profile.untraced));
    }
    return trace;
}

/// No way of cutting or ordering this work can beat the busier of the link and the SMs.
double floorOf(const Program& program, const Profile& profile)
{
    double up = 0;
    double down = 0;
    double compute = 0;
    double longest = 0;
    Occupancy occupancy(profile, program.grids);
    for (const Task& task : program.tasks) {
        if (task.kind == TaskKind::Upload || task.kind == TaskKind::Download) {
            (task.kind == TaskKind::Upload ? up : down) += static_cast<double>(task.bytes);
        } else if (task.kind != TaskKind::HostFunction) {
            compute += task.time * occupancy.demandOf(task).share;
            longest = std::max(longest, task.time);
        }
    }
    const double link = linkTime(up / profile.link.upload.peakSpeed(),
                                 down / profile.link.download.peakSpeed(), profile);
    compute = std::max(compute, longest);
    return profile.hardware.copyEngines == 0 ? link + compute : std::max(link, compute);
}

} // namespace

Trace predict(const Workload& workload, const Settings& requested, const Profile& profile,
              const Progress& progress)
{
    const Experiment experiment = prepareExperiment(workload, requested, profile);
    progress.report(0.2, "Predicting");
    Trace trace = predictVariant(experiment.run, profile);
    progress.report(0.6, "Predicting");
    completeRun(trace, predictVariant(experiment.baseline, profile), workload, experiment.run);
    addMetrics(workload, trace);
    return trace;
}

bool races(const Workload& workload, const Settings& requested)
{
    return !predict(workload, requested, idealProfile()).races.empty();
}

Forecast forecast(const Workload& workload, const Settings& requested, const Profile& profile)
{
    const Experiment experiment = prepareExperiment(workload, requested, profile);
    Lowered lowered = lower(experiment.run.script, profile);
    const Timeline timeline = play(lowered, profile);
    const Program& program = lowered.program;
    return {
        std::llround(timeline.span),
        std::llround(simulate(program, profile, Tracing::Off).byEvents(profile.untraced)),
        static_cast<Nanos>(floorOf(program, profile)),
    };
}

} // namespace core
