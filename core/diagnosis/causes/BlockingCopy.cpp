// A synchronous copy holds the host between submissions.

#include "core/diagnosis/Descriptor.h"

namespace core::causes {
namespace {

std::optional<Suspect> blockingCopy(const Subject& subject)
{
    constexpr Wording wording{
        .title = "Blocking copies hold up the host",
        .summary = "{name} returns only when its copy is done, so the host issued nothing for "
                   "{time} in {calls}.",
        .advice = "Copy asynchronously in the stream that uses the data, or keep the data on the "
                  "GPU.",
        .code = "cudaMemcpyAsync(target, source, bytes, kind, stream);",
        .idiom = Idiom::CopyAsynchronously};

    std::vector<Index> calls;
    edit::Move move;
    subject.forEachCall([&](Index call, const CallFacts& facts) {
        const bool isCopy =
            facts.type == CallType::BlockingCopy || facts.type == CallType::AsyncCopy;
        if (!isCopy || facts.submitted == none || facts.awaits == Await::Nothing ||
            facts.isThrottled || !crossesLink(subject.trace.operations[facts.submitted]))
            return;
        calls.push_back(call);
        // Left on the default stream, it would still fence the others.
        if (const Index home = subject.homeOf(facts.submitted);
            home != subject.trace.operations[facts.submitted].stream)
            move.tasks.push_back({facts.submitted, home});
    });
    if (calls.empty())
        return std::nullopt;

    Evidence evidence = subject.ofCalls(calls);
    const Index worst = subject.schedule.calls[evidence.worst.index].submitted;
    const char* caveat = isPageable(subject.trace.operations[worst])
                             ? "The memory must be pinned as well. It leaves out that this also "
                               "speeds up the copies."
                             : "It keeps every copy. Leaving data on the GPU gains more.";
    return Suspect{Cause::BlockingCopy, wording,
                   std::move(evidence), {edit::Unblock{calls}, std::move(move)},
                   copiesMeanwhile,     {caveat}};
}

} // namespace

Descriptor describeBlockingCopy()
{
    return {.name = "blocking-copy",
            .label = "blocking copies",
            .detect = blockingCopy,
            .canHide = true};
}

} // namespace core::causes
