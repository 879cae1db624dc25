#include "core/lift/Backlog.h"
#include <utility>

namespace core {

Backlog::Backlog(const Schedule& schedule)
    : m_trace(schedule.trace),
      m_skew(schedule.skew()),
      m_ordering(schedule.rules.streams, m_endings),
      m_pending(schedule.rules.streams.size())
{
    std::map<std::uint32_t, Index> processes;
    const auto numberOf = [&](std::uint32_t process) {
        return processes.try_emplace(process, processes.size()).first->second;
    };
    for (const Thread& thread : m_trace.threads)
        m_processOfThread.push_back(numberOf(thread.process));
    for (const Stream& stream : m_trace.streams)
        m_processOfStream.push_back(numberOf(stream.key.process));
    m_endsLast.assign(processes.size(), none);
}

Ending Backlog::add(Index index, std::span<const Index> edges)
{
    const Operation& op = m_trace.operations[index];
    Ending before = m_ordering.before(op.stream);
    for (const Index edge : edges)
        before = Endings::join(before, {m_trace.operations[edge].end, edge}, Tie::Event);
    m_ordering.add(op.stream, {op.end, index});
    Index& last = m_endsLast[m_processOfStream[op.stream]];
    if (!isMigration(m_trace, op) && (last == none || op.end >= m_trace.operations[last].end))
        last = index;
    m_pending[op.stream].ops.push_back(index);
    return before;
}

Index Backlog::lastEndedBy(Index call) const
{
    constexpr std::ptrdiff_t searched = 64;
    const HostCall& made = m_trace.calls[call];
    const auto& all = m_trace.operations;
    const Nanos returned = made.end + m_skew;
    if (const Index last = endsLast(made.thread); last == none || all[last].end <= returned)
        return last;
    const auto begun = std::ranges::upper_bound(all, returned, {}, &Operation::start) - all.begin();
    Index found = none;
    for (auto i = static_cast<Index>(begun - std::min(begun, searched)); std::cmp_less(i, begun);
         ++i) {
        if (all[i].call < call && all[i].end <= returned &&
            m_processOfStream[all[i].stream] == m_processOfThread[made.thread] &&
            (found == none || all[i].end >= all[found].end))
            found = i;
    }
    return found;
}

Index Backlog::madeRoom(Index stream, const HostCall& call)
{
    // A hardware queue holds about a thousand launches, and fewer with large arguments.
    constexpr std::size_t fullQueue = 500;
    auto& [ops, ended] = m_pending[stream];
    while (ended < ops.size() && m_trace.operations[ops[ended]].end <= call.end)
        ++ended;
    const bool endedInCall = ended > 0 && m_trace.operations[ops[ended - 1]].end > call.start;
    return endedInCall && ops.size() - ended >= fullQueue ? ops[ended - 1] : none;
}

} // namespace core
