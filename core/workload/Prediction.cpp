#include "core/workload/Prediction.h"

#include "core/engine/Ideal.h"
#include "core/engine/Sharing.h"
#include "core/engine/SimulatedTrace.h"
#include "core/workload/Limits.h"
#include "core/workload/Listing.h"
#include "core/workload/Lowering.h"
#include "core/workload/ScenarioRun.h"

#include <cmath>

namespace core {
namespace {

/// Passes `use` the profile's memory, and names the profile in any refusal.
template <typename Use>
auto within(const Profile& profile, const Use& use)
try {
    constexpr std::int64_t plenty = std::numeric_limits<std::int64_t>::max();
    return use(FreeMemory{profile.device.memoryBytes.value_or(plenty), plenty});
} catch (const Error& error) {
    refuse("On the " + profile.label() + ": " + error.what());
}

Experiment prepare(const Workload& workload, const Settings& requested, const Profile& profile)
{
    return within(profile, [&](const FreeMemory& free) {
        return prepareExperiment(workload, requested, profile.unedited.value_or(profile.device),
                                 free);
    });
}

Trace predictPlan(const Plan& plan, const Profile& profile, RunInfo run)
{
    const Lowered lowered = lower(plan, profile);
    const Program& program = lowered.program;
    const Timeline timeline = simulate(program, profile);
    run.traced = std::llround(timeline.byEvents(profile.traced));
    run.untraced =
        std::llround(simulate(program, profile, Tracing::Off).byEvents(profile.untraced));
    Trace trace = traceOf(program, timeline, {&profile, 1});
    trace.run = std::move(run);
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
    if (workload.isScenario()) {
        const ScenarioRun run(workload, requested, scenario::longestPrediction);
        within(profile, [&](const FreeMemory& free) { run.check(profile.device, free); });
        return run.predict(profile, progress);
    }
    const Experiment experiment = prepare(workload, requested, profile);
    progress.report(0.2, "Predicting");
    Trace trace =
        predictPlan(experiment.plan, profile, {workload.id, requested, experiment.settings});
    progress.report(0.6, "Predicting");
    trace.baseline = std::make_shared<const Trace>(predictPlan(
        experiment.baseline, profile,
        {workload.id, workload.baseline.settings(requested), experiment.baselineSettings}));
    trace.baselineName = workload.baseline.name;
    attachCode(experiment.plan, trace);
    addMetrics(workload, trace);
    return trace;
}

Plan planFor(const Workload& workload, const Settings& requested, const Profile& profile)
{
    return prepare(workload, requested, profile).plan;
}

bool races(const Workload& workload, const Settings& requested)
{
    return !predict(workload, requested, idealProfile()).races.empty();
}

void attachFlow(Trace& run)
try {
    const std::optional<Workload> known = run.run ? workloadOf(*run.run) : std::nullopt;
    if (!known || !run.run || run.flow || run.operations.empty())
        return;
    if (known->isScenario()) {
        ScenarioRun(*known, {}, scenario::longestPrediction).attachFlow(run);
        return;
    }
    const Plan plan = planFor(*known, known->validated(run.run->parameters), idealProfile());
    attachFlow(run, lower(plan, idealProfile()).program);
} catch (const Error&) {
    // A later release's settings or statements may be unknown to this one.
    run.flow.reset();
}

Forecast forecast(const Workload& workload, const Settings& requested, const Profile& profile)
{
    Program program;
    if (workload.isScenario()) {
        const ScenarioRun run(workload, requested, scenario::longestPrediction);
        scenario::Lowered lowered = lower(run.script(), profile);
        play(lowered, profile);
        program = std::move(lowered.program);
    } else {
        program = lower(planFor(workload, requested, profile), profile).program;
    }
    return {
        std::llround(simulate(program, profile).span),
        std::llround(simulate(program, profile, Tracing::Off).byEvents(profile.untraced)),
        static_cast<Nanos>(floorOf(program, profile)),
    };
}

} // namespace core
