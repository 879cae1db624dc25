// Unified memory moves a few pages at a time, as a kernel or the host first touches them.

#include "core/diagnosis/Descriptor.h"
#include "core/program/StepEdits.h"

namespace core::causes {
namespace {

/// Migrations in one direction, with no long pause between them.
struct Burst {
    std::vector<Index> operations{};
    Span span{};
    double bytes = 0;
};

std::vector<Burst> findBursts(const Subject& subject)
{
    std::vector<Burst> bursts;
    subject.forEachOperation([&](Index index, const Operation& op, const Wait&) {
        if (!isMigration(subject.trace, op) || op.isPrefetch)
            return;
        if (bursts.empty() || op.start > bursts.back().span.end + hostPause ||
            subject.trace.operations[bursts.back().operations.front()].kind != op.kind)
            bursts.push_back({{}, {op.start, op.end}});
        Burst& burst = bursts.back();
        burst.operations.push_back(index);
        burst.span.end = std::max(burst.span.end, op.end);
        burst.bytes += static_cast<double>(op.bytes);
    });
    return bursts;
}

/// Each burst becomes one copy at the link's full speed. Returns the time that this saves, as the
/// tail of each burst.
SpanSet copyInBulk(const std::vector<Burst>& bursts, const Subject& subject, edit::Retime& retime,
                   edit::Remove& remove)
{
    SpanSet saved;
    for (const auto& [operations, span, bytes] : bursts) {
        const Index gpu =
            subject.schedule.gpuOf[subject.trace.operations[operations.front()].stream];
        const double time = std::min(static_cast<double>(span.length()),
                                     bytes / subject.lifted.gpus[gpu].link.upload.topSpeed());
        retime.tasks.push_back({operations.front(), time});
        remove.tasks.insert(remove.tasks.end(), operations.begin() + 1, operations.end());
        saved.merge(
            {std::clamp(saved.end(), span.start + static_cast<Nanos>(time), span.end), span.end});
    }
    return saved;
}

std::optional<Suspect> pageFaults(const Subject& subject)
{
    constexpr Wording wording{
        .title = "Unified memory migrates page by page",
        .summary = "Pages moved only when they were touched, in {detail} that went on for {time}. "
                   "Whatever touched them stood still meanwhile.",
        .advice = "Move the memory in one piece before a kernel or the host uses it.",
        .code = "cudaMemPrefetchAsync(data, bytes, location, 0, stream);",
        .idiom = Idiom::Prefetch};
    const Trace& trace = subject.trace;
    if (std::ranges::count(trace.streams, StreamKind::Migrations, &Stream::kind) == 0)
        return std::nullopt;
    const std::vector<Burst> bursts = findBursts(subject);
    if (bursts.empty())
        return std::nullopt;
    Evidence evidence(trace);
    for (const Burst& burst : bursts) {
        evidence.noteOperation(burst.operations.front(), burst.span.length());
        for (const Index op : burst.operations)
            evidence.records.addOperation(op);
    }
    edit::Retime retime;
    edit::Remove remove;
    const SpanSet saved = copyInBulk(bursts, subject, retime, remove);
    const std::size_t migrations = bursts.size() + remove.tasks.size();
    const Program& program = subject.lifted.program;
    subject.forEachOperation([&](Index index, const Operation& op, const Wait&) {
        const auto stalled = static_cast<double>(saved.busyWithin({op.start, op.end}));
        if (op.kind == OperationKind::Kernel && stalled > 0)
            retime.tasks.push_back(
                {index, std::max(taskOverhead, program.tasks[index].time - stalled)});
    });
    edit::ShortenWork shorten;
    for (const Index call : subject.calls.all()) {
        const auto pause = static_cast<Nanos>(program.steps[call].work);
        if (saved.busyWithin({trace.calls[call].start - pause, trace.calls[call].start}) >
            pause / 2)
            shorten.steps.push_back(call);
    }
    // Lifting has made each migration come as late as it did. The next must not wait for those.
    const std::vector<bool> isRemoved = edit::marked(remove.tasks, program.tasks.size());
    for (auto step = static_cast<Index>(trace.calls.size()); step < program.steps.size(); ++step) {
        if (const Index task = program.steps[step].task; task != none && isRemoved[task])
            shorten.steps.push_back(step);
    }
    Suspect suspect{Cause::PageFaults,
                    wording,
                    std::move(evidence),
                    {std::move(retime), std::move(shorten), std::move(remove)},
                    {},
                    {"It assumes that the same pages move at the link's full speed, and that a "
                     "kernel did nothing else while they faulted."}};
    suspect.detail = formatCount(static_cast<std::int64_t>(migrations), "migration");
    return suspect;
}

} // namespace

Descriptor describePageFaults()
{
    return {.name = "page-faults",
            .label = "page faults",
            .detect = pageFaults,
            .overlapsCopies = false,
            .holdup = Holdup::Delay};
}

} // namespace core::causes
