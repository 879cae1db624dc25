#include "core/chart/summary/Callers.h"

namespace core {

Callers::Callers(const Trace& trace) : m_above(trace.operators.size())
{
    if (trace.operators.empty())
        return;
    std::vector<Index> open(trace.threads.size(), none);
    const auto holderOf = [&](const HostCall& inner) {
        Index& holder = open[inner.thread];
        while (holder != none && trace.operators[holder].end < std::max(inner.end, inner.start + 1))
            holder = m_above[holder];
        return holder;
    };
    Index next = 0;
    const auto openUntil = [&](Nanos time) {
        for (; next < trace.operators.size() && trace.operators[next].start <= time; ++next) {
            m_above[next] = holderOf(trace.operators[next]);
            open[trace.operators[next].thread] = next;
        }
    };
    for (const HostCall& call : trace.calls) {
        openUntil(call.start);
        m_ofCall.push_back(holderOf(call));
    }
    openUntil(std::numeric_limits<Nanos>::max());
}

std::string Callers::describe(const Trace& trace, Index call) const
{
    const Index inner = of(call);
    if (inner == none)
        return {};
    Index outer = inner;
    while (above(outer) != none)
        outer = above(outer);
    const auto nameOf = [&](Index index) {
        return printable(trace.names[trace.operators[index].name], 80);
    };
    return outer == inner ? nameOf(inner) : nameOf(outer) + " › " + nameOf(inner);
}

} // namespace core
