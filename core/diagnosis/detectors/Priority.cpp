// A small kernel waits until a kernel of many waves has ended, though it could slip in between.

#include "core/diagnosis/DetectorTable.h"

#include <set>

namespace core::detectors {

std::optional<Suspect> priority(const Subject& subject)
{
    // With fewer waves, the large kernel's blocks end too seldom to let another in early.
    constexpr double fewestWaves = 4;
    // It must wait for far longer than it runs, or it is no small kernel.
    constexpr Nanos leastWaitOverRun = 10;
    constexpr Wording wording{
        .title = "Small work waits for a large kernel",
        .summary = "{operations}, such as {name}, waited up to {worst} for a kernel of many waves "
                   "to end. The GPU takes all of one kernel's blocks before the next one's.",
        .advice = "Give the small work's stream a higher priority.",
        .code = "cudaDeviceGetStreamPriorityRange(&low, &high);\n"
                "cudaStreamCreateWithPriority(&urgent, cudaStreamNonBlocking, high);",
        .inPyTorch = "use torch.cuda.Stream(priority=-1)"};

    const Trace& trace = subject.trace;
    std::vector<Occupancy> occupancies;
    occupancies.reserve(subject.lifted.gpus.size());
    for (const Profile& gpu : subject.lifted.gpus)
        occupancies.emplace_back(gpu, subject.lifted.program.grids);
    Evidence evidence(trace);
    std::set<Index> streams;
    subject.forEachOperation([&](Index index, const Operation& op, const Wait& wait) {
        if (wait.hold != Hold::FullGpu || op.kind != OperationKind::Kernel)
            return;
        const Operation& large = trace.operations[wait.rival];
        const Stream& own = subject.lifted.program.streams[op.stream];
        Occupancy& occupancy = occupancies[subject.schedule.gpuOf[op.stream]];
        const Nanos waited = op.start - readyAt(trace, op, wait);
        if (waited / leastWaitOverRun > op.end - op.start && own.kind != StreamKind::Default &&
            own.priority >= trace.streams[large.stream].priority &&
            occupancy.demandOf(TaskKind::Kernel, op.shape).waves < 1 &&
            occupancy.demandOf(taskKindOf(large.kind), large.shape).waves >= fewestWaves) {
            evidence.noteOperation(index, waited);
            evidence.records.addOperation(wait.rival);
            streams.insert(op.stream);
        }
    });
    if (evidence.count == 0)
        return std::nullopt;
    return Suspect{Cause::Priority,
                   wording,
                   std::move(evidence),
                   {edit::Prioritise{{streams.begin(), streams.end()}}}};
}

} // namespace core::detectors
