#include "core/engine/EventRecords.h"

namespace core {

EventRecords::EventRecords(const Program& program) : m_program(program)
{
    for (const Index index : indicesOf(program.steps).all()) {
        const Step& step = program.steps[index];
        const bool awaits =
            step.action == Action::WaitEvent || step.awaits == Await::Event || step.hasFoundEnded;
        if (awaits && step.handle == none && step.waitsFor != none)
            m_marked[step.waitsFor];
        if (step.handle == none || (!awaits && step.action != Action::RecordEvent))
            continue;
        Event& event = m_events[step.handle];
        event.thread = event.thread == none ? step.thread : event.thread;
        event.isShared |= event.thread != step.thread;
        m_isAnyShared |= event.isShared;
        if (!awaits && step.stream != none) {
            Series& series = event.series[{step.thread, step.stream}];
            series.stream = step.stream;
            series.steps.push_back(index);
        }
    }
}

void EventRecords::record(Index index, Stamp issued, const Clock& host, Ordering<Clocks>& ordering)
{
    // Leaving `atLeast` out only promises less, and with more series it would fill the memory.
    constexpr std::size_t mostSeries = 16;
    const Step& step = m_program.steps[index];
    Marked marked{issued, host, ordering.record(step.stream) | host};
    if (step.handle != none) {
        Event& event = m_events.at(step.handle);
        const Index earlier = std::exchange(event.last, index);
        if (!event.isShared)
            m_marked.erase(earlier);
        for (const auto& [key, series] : event.series) {
            if (event.isShared && event.series.size() <= mostSeries)
                marked.atLeast.push_back(ordering.before(series.stream));
        }
        m_hasLearnt |= event.isShared && !m_marked[index].work.covers(marked.work);
    } else if (!m_marked.contains(index)) {
        return;
    }
    m_marked[index] = std::move(marked);
}

std::optional<Clock> EventRecords::awaitedBy(Index index, Stamp issued, const Clock& host) const
{
    const Step& step = m_program.steps[index];
    const Event* event = step.handle == none ? nullptr : &m_events.at(step.handle);
    if (event != nullptr && event->isShared)
        return m_knowsAll ? ofShared(*event, issued, host) : std::nullopt;
    const auto found = m_marked.find(event != nullptr ? event->last : step.waitsFor);
    if (found == m_marked.end() || found->second.issued.count == 0 ||
        !host.has(found->second.issued))
        return std::nullopt;
    return found->second.work;
}

std::optional<Clock> EventRecords::ofShared(const Event& event, Stamp issued,
                                            const Clock& host) const
{
    struct Candidate {
        const Marked* marked;
        std::size_t series;
    };
    std::vector<Candidate> sure; // to have been made
    std::vector<Candidate> possible;
    for (std::size_t number = 0; const auto& [key, series] : event.series) {
        const auto next = std::ranges::partition_point(
            series.steps, [&](Index step) { return host.has(m_marked.at(step).issued); });
        if (next != series.steps.begin())
            sure.push_back({&m_marked.at(next[-1]), number});
        if (next != series.steps.end() && !m_marked.at(*next).host.has(issued))
            possible.push_back({&m_marked.at(*next), number});
        ++number;
    }
    // A record that another is sure to follow cannot be the last.
    std::vector<const Marked*> latest;
    for (const Candidate& one : sure | std::views::reverse) {
        const auto follows = [&](const Candidate& other) {
            return other.marked != one.marked && other.marked->host.has(one.marked->issued);
        };
        if (std::ranges::none_of(sure, follows)) {
            latest.push_back(one.marked);
            possible.push_back(one);
        }
    }
    if (latest.empty())
        return std::nullopt;

    std::optional<Clock> common;
    for (const auto [marked, series] : possible) {
        Clock work = marked->work;
        for (const Marked* earlier : latest)
            work = earlier->atLeast.empty() ? work : work | earlier->atLeast[series];
        common = common ? *common & work : work;
    }
    return common;
}

bool EventRecords::hasLearnt()
{
    for (auto& [handle, event] : m_events)
        event.last = none;
    m_knowsAll = true;
    return std::exchange(m_hasLearnt, false);
}

} // namespace core
