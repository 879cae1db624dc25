#pragma once
// Turns the simulator's Edits into what the shim does to a running program, so that a prediction
// and a measurement are of one change.

#include "core/rerun/Plan.h"
#include "core/whatif/WhatIfBase.h"

namespace core::rerun {

/// The recorded run's calls as the shim named them. It refers to its arguments.
class NamedCalls {
public:
    NamedCalls(const Trace& trace, const Log& log);

    /// Null for a call that the shim does not see, and for `none`.
    const NamedCall* of(Index call) const;

private:
    const Trace& m_trace;
    std::map<std::pair<std::uint32_t, std::uint32_t>, const NamedCall*> m_calls;
};

struct Altering {
    std::string refusal{};     ///< if it is empty, all the rest holds
    std::vector<Edit> edits{}; ///< as far as the shim can make them
    std::vector<Alteration> alterations{};
    std::vector<std::string> variables{};
    std::vector<std::string> titles{}; ///< "Keep freed memory in a pool"
    std::string advice{}; ///< with the code, where the finding's own is for another cure
    std::string code{};
    std::int64_t leftAlone = 0; ///< calls
};

/// The edits must be of that part of the original.
Altering alteringOf(std::span<const Edit> edits, const WhatIfBase& base, const Part& part,
                    const NamedCalls& calls);

} // namespace core::rerun
