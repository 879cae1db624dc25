#pragma once
// A graph's nodes cannot have gates between them. So while a graph is instantiated, it gets edges
// that put all its nodes in one chosen order.

#include "core/rerun/Plan.h"
#include "kernels/injection/DataNotes.h"

namespace kernels {

/// What the launches of an instantiated graph need.
struct GraphFacts {
    core::rerun::Name name = 0;
    std::vector<core::rerun::Work> nodes{}; ///< until its first launch has logged them
    std::vector<Region> downloads{};        ///< into pinned memory
};

class GraphChain {
public:
    /// Adds the edges, unless the plan leaves the program untouched.
    GraphChain(CUgraph graph, core::rerun::Name name, const core::rerun::Plan& plan);
    /// Takes them away again, so that the program has the graph that it made.
    GraphFacts remove();

private:
    bool change(const char* function);

    CUgraph m_graph;
    std::vector<CUgraphNode> m_from;
    std::vector<CUgraphNode> m_to;
    GraphFacts m_facts;
};

} // namespace kernels
