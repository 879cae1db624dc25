// A small kernel waits until a kernel of many waves has ended, though it could slip in between.

#include "core/diagnosis/Descriptor.h"

#include <set>

namespace core::causes {
namespace {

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
        .idiom = Idiom::Priority};

    const Trace& trace = subject.trace;
    Evidence evidence(trace);
    std::set<Index> streams;
    subject.forEachOperation([&](Index index, const Operation& op, const Wait& wait) {
        if (wait.hold != Hold::FullGpu || op.kind != OperationKind::Kernel)
            return;
        const Operation& large = trace.operations[wait.rival];
        const Stream& own = subject.lifted.program.streams[op.stream];
        const Nanos waited = op.start - readyAt(trace, op, wait);
        if (waited / leastWaitOverRun > op.end - op.start && own.kind != StreamKind::Default &&
            own.priority >= trace.streams[large.stream].priority &&
            subject.demandOf(op).waves < 1 && subject.demandOf(large).waves >= fewestWaves) {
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

} // namespace

Descriptor describePriority()
{
    return {.name = "priority",
            .label = "equal priorities",
            .detect = priority,
            .holdup = Holdup::Delay};
}

} // namespace core::causes
