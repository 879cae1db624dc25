#include "kernels/shim/GraphChain.h"

#include "core/rerun/Gatekeeper.h"
#include "kernels/shim/Driver.h"

namespace kernels {
namespace {

using core::Index;

std::vector<CUgraphNode> nodesOf(CUgraph graph)
{
    std::size_t count = 0;
    callDriver("cuGraphGetNodes", graph, static_cast<CUgraphNode*>(nullptr), &count);
    std::vector<CUgraphNode> nodes(count);
    return count > 0 && callDriver("cuGraphGetNodes", graph, nodes.data(), &count)
               ? nodes
               : std::vector<CUgraphNode>();
}

/// Each node's predecessors. Empty if the driver does not give them, as for edges of special kinds.
std::vector<std::vector<Index>> edgesOf(CUgraph graph, const std::vector<CUgraphNode>& nodes)
{
    std::size_t count = 0;
    CUgraphNode* const unwanted = nullptr;
    const bool isCounted = callDriver("cuGraphGetEdges", graph, unwanted, unwanted, &count);
    std::vector<CUgraphNode> from(count);
    std::vector<CUgraphNode> to(count);
    if (!isCounted ||
        (count > 0 && !callDriver("cuGraphGetEdges", graph, from.data(), to.data(), &count)))
        return {};
    std::map<CUgraphNode, Index> numbers;
    for (CUgraphNode node : nodes)
        numbers.emplace(node, numbers.size());
    std::vector<std::vector<Index>> edges(nodes.size());
    for (std::size_t i = 0; i < count; ++i)
        edges[numbers[to[i]]].push_back(numbers[from[i]]);
    return edges;
}

void addDownload(CUgraphNode node, std::vector<Region>& downloads)
{
    CUgraphNodeType type{};
    CUDA_MEMCPY3D copy{};
    if (!callDriver("cuGraphNodeGetType", node, &type) || type != CU_GRAPH_NODE_TYPE_MEMCPY ||
        !callDriver("cuGraphMemcpyNodeGetParams", node, &copy))
        return;
    const Region target = regionsOf(copy).second;
    if (sideOf(target.address) == Side::Pinned)
        downloads.push_back(target);
}

} // namespace

GraphChain::GraphChain(CUgraph graph, core::rerun::Name name, const core::rerun::Plan& plan)
    : m_graph(graph), m_facts{name}
{
    using namespace core::rerun;
    const std::vector<CUgraphNode> nodes = nodesOf(graph);
    std::vector<Name> names;
    for (CUgraphNode node : nodes) {
        addDownload(node, m_facts.downloads);
        names.push_back(inProcess(combined(name, names.size()), name & 0xFFU));
    }
    const std::vector<std::vector<Index>> edges = edgesOf(graph, nodes);
    if (edges.empty())
        return;
    const std::vector<Index> order = orderOfNodes(plan, names, edges);
    m_facts.nodes.resize(nodes.size());
    for (const Index turn : core::indicesOf(order).all()) {
        const Index node = order[turn];
        const bool needsEdge = turn > 0 && std::ranges::count(edges[node], order[turn - 1]) == 0;
        std::uint64_t id = 0;
        cuptiGetGraphNodeId(nodes[node], &id);
        m_facts.nodes[node] = {.name = names[node],
                               .thread = name,
                               .node = static_cast<std::uint32_t>(id),
                               .ran = turn,
                               .kind = WorkKind::Node,
                               .hadRival = needsEdge};
        if (needsEdge && plan.rules.order != Order::Untouched) {
            m_from.push_back(nodes[order[turn - 1]]);
            m_to.push_back(nodes[node]);
        }
    }
    if (!change("cuGraphAddDependencies"))
        m_from.clear();
}

bool GraphChain::change(const char* function)
{
    return m_from.empty() ||
           callDriver(function, m_graph, m_from.data(), m_to.data(), m_from.size());
}

GraphFacts GraphChain::remove()
{
    change("cuGraphRemoveDependencies");
    return std::move(m_facts);
}

} // namespace kernels
