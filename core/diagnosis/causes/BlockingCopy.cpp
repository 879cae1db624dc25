// A synchronous copy holds the host between submissions.

#include "core/diagnosis/Descriptor.h"

namespace core::causes {
namespace {

/// The host makes such a copy itself, once the GPU has caught up.
Suspect copiesOnHost(const Subject& subject, const std::vector<Index>& calls, Evidence evidence)
{
    constexpr Wording wording{
        .title = "A copy from host to host waits for the GPU",
        .summary = "{name} between two host buffers first waits for the work before it. The host "
                   "spent {time} in {calls}.",
        .advice = "Copy with memcpy, which the host does while the GPU works.",
        .code = "memcpy(target, source, bytes);  // not cudaMemcpy",
        .idiom = Idiom::OnlyCuda};
    edit::DoOnHost onHost;
    for (const Index call : calls)
        onHost.tasks.push_back(subject.schedule.calls[call].submitted);
    return {Cause::BlockingCopy,
            wording,
            std::move(evidence),
            {std::move(onHost)},
            {"Does the GPU's earlier work leave both buffers alone?", false}};
}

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
    std::vector<Index> onHost;
    edit::Move move;
    subject.forEachCall([&](Index call, const CallFacts& facts) {
        const bool isCopy =
            facts.type == CallType::BlockingCopy || facts.type == CallType::AsyncCopy;
        if (!isCopy || facts.submitted == none || facts.awaits == Await::Nothing ||
            facts.isThrottled)
            return;
        if (isHostToHost(subject.trace.operations[facts.submitted]))
            onHost.push_back(call);
        if (!crossesLink(subject.trace.operations[facts.submitted]))
            return;
        calls.push_back(call);
        // Left on the default stream, it would still fence the others.
        if (const Index home = subject.homeOf(facts.submitted);
            home != subject.trace.operations[facts.submitted].stream)
            move.tasks.push_back({facts.submitted, home});
    });
    Evidence evidence = subject.ofCalls(calls);
    if (Evidence other = subject.ofCalls(onHost); other.total > evidence.total)
        return copiesOnHost(subject, onHost, std::move(other));
    if (calls.empty())
        return std::nullopt;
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
