// A small copy, and all that depends on it, waits behind another stream's large one.

#include "core/diagnosis/Descriptor.h"

namespace core::causes {
namespace {

std::optional<Suspect> headOfLine(const Subject& subject)
{
    // Up to this much, a kernel reads the host's memory about as fast as an engine copies it.
    constexpr std::int64_t mostBytes = MiB;
    // Behind a copy of nearly its own size, it is merely the link that is full.
    constexpr std::int64_t leastRatio = 16;
    constexpr Wording wording{
        .title = "A small copy waits behind a large one",
        .summary = "A copy engine finishes one copy before it starts another. So {operations} of "
                   "1 MiB or less waited up to {worst} for another stream's large copy.",
        .advice = "Issue the small copy first, cut the large one in pieces, or let a kernel read "
                  "the few pinned bytes itself.",
        .code = "cudaHostGetDevicePointer(&mapped, pinned, 0);\n"
                "kernel<<<grid, block, 0, stream>>>(mapped);  // no copy",
        .idiom = Idiom::OnlyCuda};

    const Trace& trace = subject.trace;
    Evidence evidence(trace);
    edit::CopyBySms bySms;
    subject.forEachOperation([&](Index index, const Operation& op, const Wait& wait) {
        if (wait.hold != Hold::CopyEngine || !crossesLink(op) || op.bytes == 0 ||
            op.bytes > mostBytes || isPageable(op))
            return;
        const Nanos waited = op.start - readyAt(trace, op, wait);
        if (trace.operations[wait.rival].bytes / leastRatio >= op.bytes && waited > slowCall) {
            evidence.noteOperation(index, waited);
            evidence.records.addOperation(wait.rival);
            bySms.tasks.push_back(index);
        }
    });
    if (evidence.count == 0)
        return std::nullopt;
    return Suspect{Cause::HeadOfLine,
                   wording,
                   std::move(evidence),
                   {std::move(bySms)},
                   {},
                   {"It is for a small kernel that moves the bytes in the copy's place."}};
}

} // namespace

Descriptor describeHeadOfLine()
{
    return {.name = "head-of-line",
            .label = "a small copy behind a large one",
            .detect = headOfLine,
            .holdup = Holdup::Delay};
}

} // namespace core::causes
