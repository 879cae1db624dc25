// Memory is allocated, freed or pinned between submissions.

#include "core/diagnosis/Descriptor.h"

namespace core::causes {
namespace {

/// The driver holds a lock while it maps or unmaps pages, so other threads' calls wait for it.
std::vector<Index> callsHeldUpBy(const std::vector<Index>& allocations, const Subject& subject)
{
    const Trace& trace = subject.trace;
    std::vector<Index> held;
    if (trace.threads.size() == 1)
        return held;
    SpanSet locked;
    for (const Index call : allocations)
        locked.merge({trace.calls[call].start, trace.calls[call].end});
    for (const Index call : subject.part.calls.all()) {
        const CallFacts& facts = subject.schedule.calls[call];
        const bool isStaging =
            facts.submitted != none && isPageable(trace.operations[facts.submitted]);
        if (!facts.isNested && !isStaging && subject.lengthOf(call) > 2 * usualCall &&
            locked.busyWithin({trace.calls[call].start, trace.calls[call].end}) >
                subject.lengthOf(call) / 2)
            held.push_back(call);
    }
    return held;
}

std::optional<Suspect> allocation(const Subject& subject)
{
    constexpr Wording wording{
        .title = "Memory is allocated amid the work",
        .summary = "Allocating and freeing held the host for {time} in {calls}, {worst} of it in "
                   "one {name}. Such a call may wait for the whole GPU.",
        .advice = "Allocate once before the work and free after it, or do both in stream order.",
        .code = "cudaMallocAsync(&data, bytes, stream);\ncudaFreeAsync(data, stream);",
        .idiom = Idiom::AllocateOnce};

    constexpr Wording pinning{
        .title = wording.title,
        .summary = wording.summary,
        .advice = "Pin host memory once before the work, and refill it when its last copy is done.",
        .code = "cudaMallocHost(&staging, bytes);  // before the loop",
        .idiom = wording.idiom};

    std::vector<Index> calls;
    subject.forEachCall([&](Index call, const CallFacts& facts) {
        // One that is no slower than a launch was served from the driver's pool.
        if ((facts.type == CallType::Allocation || facts.type == CallType::Free) &&
            subject.lengthOf(call) > usualCall)
            calls.push_back(call);
    });
    if (calls.empty())
        return std::nullopt;
    const bool drains = std::ranges::any_of(
        calls, [&](Index call) { return subject.schedule.calls[call].awaits != Await::Nothing; });
    Evidence evidence = subject.ofCalls(calls);
    const std::string& worst = subject.trace.names[subject.trace.calls[evidence.worst.index].name];
    return Suspect{
        Cause::Allocation,
        worst.find("Host") == std::string::npos ? wording : pinning,
        std::move(evidence),
        {edit::UsualCost{callsHeldUpBy(calls, subject)}, edit::Unblock{calls}},
        {drains ? "Is the program right without the wait for the GPU that these calls make?" : ""}};
}

} // namespace

Descriptor describeAllocation()
{
    return {.name = "allocation",
            .label = "allocation amid the work",
            .detect = allocation,
            .canHide = true};
}

} // namespace core::causes
