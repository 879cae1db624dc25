#include "kernels/injection/GraphNotes.h"

#include "kernels/injection/DataNotes.h"

#include <set>
#include <utility>

namespace kernels {
namespace {

struct Instantiation {
    std::set<std::int64_t> nodes{};
    std::set<std::pair<std::int64_t, std::int64_t>> edges{}; ///< to, from
};

/// A plain pointer, so that no thread has a destructor of ours to run.
thread_local Instantiation* instantiation = nullptr;

std::int64_t idOf(CUgraphNode node)
{
    std::uint64_t id = 0;
    cuptiGetGraphNodeId(node, &id);
    return static_cast<std::int64_t>(id);
}

/// The upper half of a node's id is its graph's.
std::uint64_t graphOf(std::int64_t node)
{
    return static_cast<std::uint64_t>(node) >> 32U;
}

} // namespace

void noteInstantiation(const CUpti_CallbackData& call)
{
    const std::unique_ptr<Instantiation> made(
        std::exchange(instantiation, isEntered(call) ? new Instantiation : nullptr));
    if (!made || !hasSucceeded(call))
        return;
    Journal::get()->write([&](core::TraceBuilder& builder, std::uint32_t process) {
        std::set<std::uint64_t> graphs;
        for (const std::int64_t node : made->nodes) {
            graphs.insert(graphOf(node));
            if (const auto edge = made->edges.lower_bound({node, 0});
                edge == made->edges.end() || edge->first != node)
                builder.trace().edges.push_back({process, node, 0});
        }
        // The driver also keeps a copy that never runs, and does not tell of that one's nodes.
        for (const auto& [to, from] : made->edges) {
            if (graphs.contains(graphOf(to)))
                builder.trace().edges.push_back({process, to, from});
        }
    });
}

void noteGraphChange(CUpti_CallbackId change, const CUpti_ResourceData& data)
{
    const auto& graph = *static_cast<const CUpti_GraphData*>(data.resourceDescriptor);
    const bool isClone = change == CUPTI_CBID_RESOURCE_GRAPHNODE_CLONED;
    if (isClone || change == CUPTI_CBID_RESOURCE_GRAPHNODE_CREATED)
        noteNodeData(idOf(graph.node), isClone ? idOf(graph.originalNode) : 0);
    if (instantiation == nullptr || isClone)
        return;
    if (change == CUPTI_CBID_RESOURCE_GRAPHNODE_CREATED)
        instantiation->nodes.insert(idOf(graph.node));
    else
        instantiation->edges.emplace(idOf(graph.node), idOf(graph.dependency));
}

} // namespace kernels
