#include "core/diagnosis/Detector.h"

#include "core/diagnosis/HomeStreams.h"

namespace core {

Subject::Subject(const Schedule& judged, const Lifted& model)
    : schedule(judged),
      trace(judged.trace),
      lifted(model),
      m_callsEnd(static_cast<Index>(trace.calls.size())),
      m_isUnclaimed(m_callsEnd)
{
    while (m_callsEnd > 0 && schedule.calls[m_callsEnd - 1].submitted == none)
        --m_callsEnd;
    for (Index call = 0; call < m_callsEnd; ++call)
        m_isUnclaimed[call] =
            !schedule.calls[call].isNested && trace.calls[call].end >= schedule.work.start;
    if (std::ranges::count(trace.streams, StreamKind::Default, &Stream::kind) > 0)
        m_homes = homeStreams(trace, schedule.submissions);
}

Evidence Subject::ofCalls(const std::vector<Index>& calls) const
{
    Evidence evidence(trace);
    Index submitter = 0;
    for (const Index call : calls) {
        evidence.noteCall(call, lengthOf(call));
        submitter = std::max(submitter, call);
        while (submitter + 1 < m_callsEnd && schedule.calls[submitter].submitted == none)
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
    return m_homes.empty() ? trace.operations[op].stream : m_homes[op];
}

void Subject::claim(const Suspect& suspect)
{
    suspect.evidence.records.forEachCall([&](Index call) { m_isUnclaimed[call] = false; });
}

} // namespace core
