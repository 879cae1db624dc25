#include "core/whatif/CarriedRanges.h"

#include <cmath>

namespace core {
namespace {

/// Turns one thread's times in the original into times in the simulation.
class Clock {
public:
    void tie(Nanos before, Nanos after) { m_ties.emplace_back(before, after); }
    bool isEmpty() const { return m_ties.empty(); }

    /// Reordered calls must not make time run backward.
    void finish()
    {
        std::ranges::sort(m_ties);
        for (std::size_t i = 1; i < m_ties.size(); ++i)
            m_ties[i].second = std::max(m_ties[i].second, m_ties[i - 1].second);
    }

    Nanos operator()(Nanos time) const
    {
        const auto next = std::ranges::lower_bound(m_ties, time, {}, &Tie::first);
        if (next == m_ties.begin())
            return std::max<Nanos>(0, next->second - (next->first - time));
        const auto [before, after] = next[-1];
        if (next == m_ties.end())
            return after + time - before;
        const double share =
            static_cast<double>(time - before) / static_cast<double>(next->first - before);
        return after + std::llround(share * static_cast<double>(next->second - after));
    }

private:
    using Tie = std::pair<Nanos, Nanos>;
    std::vector<Tie> m_ties;
};

template <typename Note>
void carryNotes(std::vector<Note> Trace::* list, const Trace& original, Rendering& rendering)
{
    const std::vector<Note>& notes = original.*list;
    Trace& trace = rendering.trace;
    for (Index call = 0; call < trace.calls.size() && !notes.empty(); ++call) {
        const Index origin = rendering.origins.calls[call];
        if (origin == none)
            continue;
        for (Note note : std::ranges::equal_range(notes, origin, {}, &Note::call)) {
            note.process = trace.threads[trace.calls[call].thread].process;
            note.correlation = trace.calls[call].correlation;
            note.call = call;
            (trace.*list).push_back(note);
        }
    }
}

} // namespace

void carryRanges(const Trace& original, Rendering& rendering)
{
    rendering.trace.places = original.places;
    carryNotes(&Trace::sites, original, rendering);
    carryNotes(&Trace::uses, original, rendering);
    // All the ranges of a trace with a flow are work that the simulation has done itself.
    if (original.flow ||
        (original.ranges.empty() && original.operators.empty() && original.samples.empty()))
        return;
    Trace& trace = rendering.trace;
    std::vector<Clock> clocks(original.threads.size());
    std::vector<Index> threads(original.threads.size());
    for (std::size_t i = 0; const HostCall& call : trace.calls) {
        const Index origin = rendering.origins.calls[i++];
        if (origin == none)
            continue;
        const HostCall& was = original.calls[origin];
        clocks[was.thread].tie(was.start, call.start);
        clocks[was.thread].tie(was.end, call.end);
        threads[was.thread] = call.thread;
    }
    std::ranges::for_each(clocks, &Clock::finish);

    std::vector<Index> names(original.names.size(), none);
    for (const auto list : {&Trace::ranges, &Trace::operators, &Trace::samples}) {
        for (const HostCall& range : original.*list) {
            // A range with a correlation id is a host function, which the simulation has run
            // itself.
            const Clock& clock = clocks[range.thread];
            if (clock.isEmpty() || (range.correlation != 0 && list == &Trace::ranges))
                continue;
            if (names[range.name] == none) {
                names[range.name] = static_cast<Index>(trace.names.size());
                trace.names.push_back(original.names[range.name]);
            }
            (trace.*list)
                .push_back({clock(range.start), clock(range.end), names[range.name],
                            threads[range.thread]});
        }
        std::ranges::sort(trace.*list, {},
                          [](const HostCall& one) { return std::pair(one.start, -one.end); });
    }
}

} // namespace core
