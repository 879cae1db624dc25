#include "core/lift/Lift.h"

#include "core/lift/LiftSteps.h"
#include "core/lift/LiftTasks.h"

namespace core {

Lifted lift(const Schedule& schedule, const Progress& progress)
{
    const Trace& trace = schedule.trace;
    Lifted lifted{
        {.names = trace.names, .threads = trace.threads, .streams = schedule.rules.streams},
        schedule.gpus,
        std::vector<LinkKnowledge>(schedule.gpus.size())};
    Program& program = lifted.program;
    for (const auto& [name, value] : trace.environment) {
        if (name == "CUDA_DEVICE_MAX_CONNECTIONS")
            program.queues = std::clamp<std::int64_t>(parseCount(value).value_or(8), 1, 32);
    }
    liftTasks(schedule, program);
    progress.throwIfCancelled();

    std::optional<Costs> costs;
    for (Index gpu = 0; Profile & profile : lifted.gpus) {
        // A prediction has brought its own.
        if (profile.link.upload.points.empty()) {
            lifted.links[gpu] = readLink(schedule, gpu, profile);
            if (!costs)
                costs = readCosts(schedule, program.tasks);
            profile.traced = profile.untraced = *costs;
        }
        ++gpu;
    }
    removeSharing(schedule, lifted.gpus, program);
    progress.throwIfCancelled();

    const auto callless = std::ranges::count(trace.operations, none, &Operation::call);
    program.steps.reserve(trace.calls.size() + static_cast<std::size_t>(callless));
    liftCalls(schedule, lifted.gpus, program);
    if (callless > 0)
        inferSubmissions(schedule, lifted.gpus, program);
    return lifted;
}

} // namespace core
