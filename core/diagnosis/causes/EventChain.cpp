// Streams that do the same work each wait for the end of the one before, so they go in single file.

#include "core/diagnosis/Descriptor.h"

#include <set>

namespace core::causes {
namespace {

/// One such wait is a program's change of phase, and no chain.
constexpr std::int64_t fewestLinks = 2;

std::optional<Suspect> eventChain(const Subject& subject)
{
    constexpr Wording wording{
        .title = "Events put the streams in single file",
        .summary = "{operations} waited for an event at the very end of another stream's like "
                   "work, for up to {worst}. So the streams took turns.",
        .advice = "Wait only for the data that a stream needs. Where a buffer is reused, use two "
                  "or more in turn.",
        .code = "// No cudaStreamWaitEvent(stream[c], done[c - 1]) between independent chunks.",
        .idiom = Idiom::WaitLess};

    const Trace& trace = subject.trace;
    const Schedule& schedule = subject.schedule;
    if (std::ranges::count(schedule.types, CallType::EventWait) == 0)
        return std::nullopt;
    Evidence evidence(trace);
    edit::Unblock unblock;
    std::set<std::tuple<Index, OperationKind, Index>> done;      // stream, kind and name
    std::vector<std::vector<Index>> waits(trace.threads.size()); // since its last submission
    std::vector<Index> lastSubmitted(trace.threads.size(), none);
    for (const Index call : subject.calls.all()) {
        const Index thread = trace.calls[call].thread;
        const Index index = schedule.calls[call].submitted;
        if (schedule.calls[call].type == CallType::EventWait && subject.isUnclaimed(call))
            waits[thread].push_back(call);
        if (index == none)
            continue;
        const Operation& op = trace.operations[index];
        const Wait& wait = schedule.waits[index];
        // A wait for an earlier stage hands data on. One for older work lets the newer run beside.
        if (const Index before = lastSubmitted[thread]; !waits[thread].empty() &&
                                                        wait.hold == Hold::Event &&
                                                        before != none && wait.after == before) {
            const Operation& awaited = trace.operations[before];
            if (stageOf(taskKindOf(awaited.kind)) >= stageOf(taskKindOf(op.kind)) &&
                done.contains({awaited.stream, op.kind, op.name})) {
                evidence.noteOperation(index, op.start - trace.calls[call].end);
                evidence.records.addOperation(before);
                std::ranges::copy(waits[thread], std::back_inserter(unblock.steps));
            }
        }
        waits[thread].clear();
        lastSubmitted[thread] = index;
        done.insert({op.stream, op.kind, op.name});
    }
    if (evidence.count < fewestLinks)
        return std::nullopt;
    for (const Index call : unblock.steps)
        evidence.records.addCall(call);
    return Suspect{
        Cause::EventChain, wording, std::move(evidence), {std::move(unblock)}, dropsWait};
}

} // namespace

Descriptor describeEventChain()
{
    return {
        .name = "event-chain", .label = "a chain of events", .detect = eventChain, .canHide = true};
}

} // namespace core::causes
