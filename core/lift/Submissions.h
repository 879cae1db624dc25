#pragma once

#include "core/trace/Trace.h"

#include <span>

namespace core {

/// The operations in the order that the host issued them. Linear to build.
class Submissions {
public:
    explicit Submissions(const Trace& trace);

    std::span<const Index> all() const { return m_order; }
    /// What the call submitted, with any operations that have no call and must have come by then.
    /// The index one past the last call gives the rest of those.
    std::span<const Index> at(Index call) const
    {
        return all().subspan(m_starts[call], m_starts[call + 1] - m_starts[call]);
    }

private:
    std::vector<Index> m_order;
    std::vector<Index> m_starts;
};

} // namespace core
