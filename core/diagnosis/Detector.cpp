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

std::vector<Occupancy> occupanciesOf(const Lifted& lifted)
{
    std::vector<Occupancy> all;
    all.reserve(lifted.gpus.size());
    for (const Profile& gpu : lifted.gpus)
        all.emplace_back(gpu, lifted.program.grids);
    return all;
}

} // namespace

Subject::Subject(const Schedule& judged, const Lifted& model, const Part& within)
    : schedule(judged),
      trace(judged.trace),
      lifted(model),
      part(within),
      calls(upToLastSubmission(judged, within)),
      m_occupancies(occupanciesOf(lifted)),
      m_isUnclaimed(trace.calls.size())
{
    for (const Wait& wait : part.operations.of(schedule.waits))
        m_hasHold[static_cast<std::size_t>(wait.hold)] = true;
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
    if (const auto defaults = std::ranges::count(trace.streams, StreamKind::Default, &Stream::kind);
        defaults > 0 && defaults < std::ssize(trace.streams))
        m_homes = homeStreams(trace, schedule.submissions, part);
}

Subject::Subject(const Subject& other)
    : schedule(other.schedule),
      trace(other.trace),
      lifted(other.lifted),
      part(other.part),
      calls(other.calls),
      m_profiling(other.m_profiling),
      m_occupancies(occupanciesOf(lifted)),
      m_hasHold(other.m_hasHold),
      m_hasClaims(other.m_hasClaims),
      m_isUnclaimed(other.m_isUnclaimed),
      m_homes(other.m_homes)
{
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
    if (std::ranges::none_of(holds,
                             [&](Hold hold) { return m_hasHold[static_cast<std::size_t>(hold)]; }))
        return evidence;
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
    suspect.evidence.records.forEachCall(calls, [&](Index call) {
        m_isUnclaimed[call] = false;
        m_hasClaims = true;
    });
}

} // namespace core
