#pragma once

#include "core/diagnosis/StreamRules.h"
#include "core/diagnosis/Wait.h"

namespace core {

/// CUDA's rules for what waits for what. Feed it operations in the order of their submission, with
/// real times or replayed ones.
class Ordering {
public:
    struct Ending {
        Nanos time = std::numeric_limits<Nanos>::min() / 4;
        Index op = none;
    };
    struct Dependency {
        Ending ending;
        Hold hold = Hold::Stream;
    };

    /// With `eventsFence`, an event on the default stream is a fence like any work there.
    explicit Ordering(const StreamRules& rules, bool eventsFence = true);

    /// Applies the events of this call. False if it has none, or waits for one that is unknown.
    bool pass(Index call);
    /// What the stream's next operation must wait for.
    Dependency before(Index stream) const;
    void add(Index stream, Ending ending);

private:
    struct Fence {
        Ending onDefault;
        Ending onBlocking;
    };

    const StreamRules& m_rules;
    bool m_eventsFence;
    std::size_t m_nextUse = 0;
    std::vector<Dependency> m_streams;
    std::vector<Fence> m_contexts;
    std::vector<std::optional<Ending>> m_events;
};

} // namespace core
