#pragma once

#include "core/trace/Trace.h"

#include <unordered_map>

namespace core {

/// Turns the recorded edges between a graph's nodes into edges between one launch's operations.
class GraphEdges {
public:
    explicit GraphEdges(const Trace& trace) : m_trace(trace) {}

    /// Call it for the operations in the order of their submission. Empty if the trace lacks the
    /// node's edges. A node that is no operation, such as an empty one, passes its own edges on.
    std::optional<std::vector<Index>> add(Index index);

private:
    const Trace& m_trace;
    Index m_launch = none;
    std::unordered_map<std::int64_t, Index> m_operations; ///< of that launch, by node
};

} // namespace core
