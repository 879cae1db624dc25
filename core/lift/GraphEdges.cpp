#include "core/lift/GraphEdges.h"

#include <set>
#include <utility>

namespace core {

std::optional<std::vector<Index>> GraphEdges::add(Index index)
{
    // A barrier of empty nodes between two wide layers would otherwise take quadratic time.
    constexpr std::size_t mostPassedOn = 256;
    const Operation& op = m_trace.operations[index];
    if (op.node == 0 || op.call == none)
        return std::nullopt;
    if (std::exchange(m_launch, op.call) != op.call)
        m_operations = {};
    const auto edgesTo = [&, process = m_trace.streams[op.stream].key.process](std::int64_t node) {
        return std::ranges::equal_range(
            m_trace.edges, std::pair(process, node), {},
            [](const GraphEdge& edge) { return std::pair(edge.process, edge.to); });
    };
    std::vector<Index> awaited;
    std::set<std::int64_t> seen{0, op.node};
    const std::size_t most = edgesTo(op.node).size() + mostPassedOn;
    for (std::vector open{op.node}; !open.empty();) {
        const auto edges = edgesTo(open.back());
        open.pop_back();
        for (auto edge = edges.end(); edge != edges.begin() && seen.size() < most;) {
            const std::int64_t from = (--edge)->from;
            if (!seen.insert(from).second)
                continue;
            if (const auto ran = m_operations.find(from); ran != m_operations.end())
                awaited.push_back(ran->second);
            else
                open.push_back(from);
        }
    }
    m_operations[op.node] = index;
    return edgesTo(op.node).empty() ? std::nullopt : std::optional(std::move(awaited));
}

} // namespace core
