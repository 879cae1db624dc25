// Work or an event on the default stream lies between other streams' work, and fences them.

#include "core/diagnosis/Descriptor.h"

namespace core::causes {
namespace {

/// Each event on the default stream goes to the stream that its thread used last. One that a stream
/// waits for stays, since the program may mean it to join them all.
std::vector<edit::Move::Target> rehomeEvents(const Subject& subject)
{
    const Program& program = subject.lifted.program;
    std::vector<bool> isAwaited(program.steps.size());
    std::vector<Index> lastStreams(program.threads.size(), none);
    std::vector<edit::Move::Target> events;
    for (const Index index : subject.part.calls.all()) {
        const Step& step = program.steps[index];
        if (step.task != none)
            lastStreams[step.thread] = step.stream;
        else if (step.action == Action::WaitEvent && step.waitsFor != none)
            isAwaited[step.waitsFor] = true;
        else if (step.action == Action::RecordEvent && step.stream != none &&
                 subject.isUnclaimed(index) &&
                 program.streams[step.stream].kind == StreamKind::Default &&
                 lastStreams[step.thread] != none)
            events.push_back({index, lastStreams[step.thread]});
    }
    std::erase_if(events, [&](const edit::Move::Target& event) { return isAwaited[event.index]; });
    return events;
}

std::optional<Suspect> defaultStream(const Subject& subject)
{
    constexpr Wording work{
        .title = "The default stream fences the others",
        .summary = "Work on the default stream waits for all other streams, and they wait for it. "
                   "That happened at {operations}, such as {name}.",
        .advice = "Give every launch, copy and memset a stream.",
        .code =
            "kernel<<<grid, block, 0, stream>>>(...);\ncudaMemsetAsync(data, 0, bytes, stream);",
        .idiom = Idiom::PassTheStream};
    constexpr Wording events{
        .title = "Events on the default stream fence the others",
        .summary = "An event on the default stream waits for all other streams, and they wait for "
                   "it. That held up {operations}, such as {name}.",
        .advice = "Record each event in the stream whose work it marks.",
        .code = "cudaEventRecord(event, stream);  // not cudaEventRecord(event)",
        .idiom = Idiom::PassTheStream};

    const Schedule& schedule = subject.schedule;
    const auto onDefault = [&](Index op) {
        return schedule.rules.kind(subject.trace.operations[op].stream) == StreamKind::Default;
    };
    Evidence evidence(subject.trace);
    edit::Move move;
    subject.forEachOperation([&](Index index, const Operation& op, const Wait& wait) {
        const Index home = subject.homeOf(index);
        // cudaMemcpy cannot be given a stream. That is the finding `blocking-copy`.
        const bool isBlockingCopy =
            wait.inBlockingCall && schedule.calls[op.call].type == CallType::BlockingCopy;
        if (home != op.stream && schedule.rules.kind(home) == StreamKind::Blocking &&
            !isBlockingCopy) {
            evidence.noteOperation(index, op.end - op.start);
            move.tasks.push_back({index, home});
        } else if (wait.hold == Hold::DefaultStream && wait.after != none && !onDefault(index) &&
                   !onDefault(wait.after)) {
            // With no operation on the default stream, an event there made the fence.
            evidence.noteOperation(index, op.end - op.start);
        }
    });
    if (evidence.count == 0)
        return std::nullopt;
    move.eventSteps = rehomeEvents(subject);
    const Wording& wording = onDefault(evidence.worst.index) ? work : events;
    return Suspect{
        Cause::DefaultStream, wording, std::move(evidence), {std::move(move)}, changesStream};
}

} // namespace

Descriptor describeDefaultStream()
{
    return {.name = "default-stream",
            .label = "work on the default stream",
            .detect = defaultStream,
            .canHide = true,
            .isAmplified = true,
            .holdup = Holdup::OneStream};
}

} // namespace core::causes
