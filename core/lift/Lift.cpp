#include "core/lift/Lift.h"

#include "core/base/Parallel.h"
#include "core/lift/LiftFlow.h"
#include "core/lift/LiftSteps.h"
#include "core/lift/LiftTasks.h"
#include "core/lift/RecordedData.h"
#include "core/lift/TraceProfile.h"

namespace core {

Lifted lift(const Schedule& schedule, const Progress& progress)
{
    return lift(schedule, draftProgram(schedule.trace), progress);
}

Program draftProgram(const Trace& trace)
{
    Program program{.names = trace.names, .threads = trace.threads};
    // The room is for host functions. Unless they use it, it takes no memory.
    program.tasks.reserve(trace.operations.size() + trace.operations.size() / 8);
    std::size_t callless = 0;
    for (const Operation& op : trace.operations) {
        program.tasks.push_back({.time = static_cast<double>(op.end - op.start),
                                 .bytes = op.bytes,
                                 .stream = op.stream,
                                 .name = op.name,
                                 .grid = op.shape,
                                 .kind = taskKindOf(op.kind),
                                 .source = op.source,
                                 .target = op.target});
        callless += op.call == none ? 1 : 0;
    }
    program.steps.reserve(trace.calls.size() + callless);
    program.steps.resize(trace.calls.size());
    return program;
}

Lifted lift(const Schedule& schedule, Program draft, const Progress& progress)
{
    const Trace& trace = schedule.trace;
    Lifted lifted{std::move(draft), schedule.gpus,
                  std::vector<LinkKnowledge>(schedule.gpus.size())};
    Program& program = lifted.program;
    program.streams = schedule.rules.streams;
    for (const auto& [name, value] : trace.environment) {
        if (name == "CUDA_DEVICE_MAX_CONNECTIONS")
            program.queues = std::clamp<std::int64_t>(parseCount(value).value_or(8), 1, 32);
    }
    const std::launch policy = policyFor(trace.operations.size());
    auto tasks = std::async(policy, liftTasks, std::cref(schedule), std::ref(program));
    // A prediction has brought its own profile.
    std::vector<Profile*> inferred;
    for (Index gpu = 0; gpu < lifted.gpus.size(); ++gpu) {
        if (Profile& profile = lifted.gpus[gpu]; profile.link.upload.points.empty()) {
            lifted.links[gpu] = readLink(schedule, gpu, profile);
            inferred.push_back(&profile);
        }
    }
    const bool hasCallless = std::ranges::count(trace.operations, none, &Operation::call) > 0;
    tasks.get();
    progress.throwIfCancelled();

    // This writes only the tasks' times, and reads neither the steps nor the costs.
    auto timesAlone = std::async(policy, removeSharing, std::cref(schedule), std::cref(lifted.gpus),
                                 std::cref(program.grids), std::span(program.tasks));
    if (!inferred.empty()) {
        const Costs costs = readCosts(schedule, program.tasks);
        for (Profile* profile : inferred)
            profile->traced = profile->untraced = costs;
    }
    liftCalls(schedule, lifted.gpus, program);
    if (hasCallless)
        inferSubmissions(schedule, lifted.gpus, program);
    timesAlone.get();
    if (trace.flow)
        liftFlow(schedule, *trace.flow, program);
    else if (trace.data)
        liftData(schedule, *trace.data, program);
    return lifted;
}

edit::Split splitOf(Index stream, Index chunks, Index streams, const Lifted& lifted)
{
    const Profile& gpu = lifted.gpus[numberGpus(lifted.program.streams)[stream]];
    return {.stream = stream,
            .chunks = chunks,
            .streams = streams,
            .shortestTask = longestHandOver,
            .rates = pinnedRates(gpu.link),
            .multiprocessors = gpu.knownMultiprocessors()};
}

} // namespace core
