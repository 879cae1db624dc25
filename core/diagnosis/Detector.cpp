#include "core/diagnosis/Detector.h"

#include "core/diagnosis/HomeStreams.h"
#include "core/phases/Landmarks.h"
#include "core/trace/Cupti.h"

namespace core {

namespace {

Indices upToLastSubmission(const Schedule& schedule, const Part& part)
{
    Indices calls = part.calls;
    while (!calls.empty() && !part.operations.has(schedule.calls[calls.last - 1].submitted))
        --calls.last;
    return calls;
}

} // namespace

Subject::Subject(const Schedule& judged, const Lifted& model, const Part& within)
    : schedule(judged),
      trace(judged.trace),
      lifted(model),
      part(within),
      calls(upToLastSubmission(judged, within)),
      m_isUnclaimed(trace.calls.size())
{
    m_occupancies.reserve(lifted.gpus.size());
    for (const Profile& gpu : lifted.gpus)
        m_occupancies.emplace_back(gpu, lifted.program.grids);
    SpanSet butFlushes;
    for (const Overhead& overhead : trace.overheads) {
        const std::string& name = trace.names[overhead.name];
        // One that spans the whole part is a record of the profiler's run, and no pause.
        if (!isProfilersOwn(name) ||
            (overhead.start <= part.span.start && overhead.end >= part.span.end))
            continue;
        m_profiling.merge({overhead.start, overhead.end});
        if (name.find("lush") == std::string::npos)
            butFlushes.merge({overhead.start, overhead.end});
    }
    for (const Index call : calls.all()) {
        const HostCall& made = trace.calls[call];
        const CallFacts& facts = schedule.calls[call];
        const bool hasOwnReason = facts.awaits != Await::Nothing && !facts.awaitsFirst;
        // A flush waits for the driver's lock, so an allocation makes it long, and not the reverse.
        const bool holdsLock = facts.type == CallType::Allocation || facts.type == CallType::Free;
        m_isUnclaimed[call] =
            !facts.isNested && made.end >= part.span.start &&
            (hasOwnReason || lengthOf(call) <= slowCall ||
             (holdsLock ? butFlushes : m_profiling).busyWithin({made.start, made.end}) <=
                 lengthOf(call) / 2);
    }
    for (const Index call : contextCreations(trace))
        m_isUnclaimed[call] = false;
    if (std::ranges::count(trace.streams, StreamKind::Default, &Stream::kind) > 0)
        m_homes = homeStreams(trace, schedule.submissions, part);
}

const Demand& Subject::demandOf(const Operation& op) const
{
    return m_occupancies[schedule.gpuOf[op.stream]].demandOf(taskKindOf(op.kind), op.shape);
}

bool Subject::isProfilers(Span span) const
{
    return m_profiling.busyWithin(span) > span.length() / 2;
}

edit::Within Subject::within() const
{
    if (part.operations == indicesOf(trace.operations))
        return {};
    // A simulated trace has the origins of the trace that was edited.
    const std::vector<Index>& origins = lifted.program.origins.operations;
    return {origins.empty() ? part.operations : originsOf(part.operations, origins)};
}

Evidence Subject::ofCalls(const std::vector<Index>& holders) const
{
    Evidence evidence(trace);
    Index submitter = 0;
    for (const Index call : holders) {
        // The pause between two queries of a loop is a part of its wait.
        const Index previous = schedule.calls[call].previous;
        const bool isAmidLoop = schedule.calls[call].isSpinning && previous != none &&
                                schedule.calls[previous].type == CallType::Poll;
        evidence.noteCall(call, isAmidLoop ? trace.calls[call].end - trace.calls[previous].end
                                           : lengthOf(call));
        submitter = std::max(submitter, call);
        while (submitter + 1 < calls.last && schedule.calls[submitter].submitted == none)
            ++submitter;
        evidence.records.addOperation(schedule.calls[submitter].submitted);
    }
    return evidence;
}

Evidence Subject::ofHolds(std::initializer_list<Hold> holds) const
{
    Evidence evidence(trace);
    forEachOperation([&](Index index, const Operation& op, const Wait& wait) {
        if (std::ranges::find(holds, wait.hold) == holds.end())
            return;
        evidence.noteOperation(index, op.start - readyAt(trace, op, wait));
        evidence.records.addOperation(wait.rival);
    });
    return evidence;
}

Index Subject::homeOf(Index op) const
{
    return m_homes.empty() || !part.operations.has(op) ? trace.operations[op].stream
                                                       : m_homes[op - part.operations.first];
}

void Subject::claim(const Suspect& suspect)
{
    suspect.evidence.records.forEachCall(calls, [&](Index call) { m_isUnclaimed[call] = false; });
}

} // namespace core
