#pragma once
// The part of a trace that figures, findings and what-ifs are about.

#include "core/phases/Phase.h"
#include "core/trace/Activity.h"

namespace core {

struct Focus {
    std::string name{}; ///< empty for the whole trace
    Part part{};
    Index phase = none; ///< if it is one
    /// If it is a stretch of time. Figures are cut to that, and `part` has the work that starts in
    /// it.
    std::optional<Span> window{};

    bool operator==(const Focus&) const = default;
};

Focus wholeFocus(const Trace& trace);
/// `index` counts from 0. The only phase with GPU work is the whole trace, and has no name.
Focus phaseFocus(const Phases& phases, Index index);
/// From 0, for a number from 1. Throws an Error that lists the phases if there is no such.
Index phaseNumbered(const Phases& phases, int number);
/// The main phase, or the whole of a trace with no GPU work.
Focus mainFocus(const Trace& trace, const Phases& phases);
Focus windowFocus(const Trace& trace, Span window, std::string name);
/// The work that calls within this range or operator submitted.
Focus rangeFocus(const Trace& trace, const HostCall& range);
/// The same by name. Where several have it, all of them if little else lies between, and else a
/// typical one. Throws an Error that lists the names if there is none.
Focus rangeFocus(const Trace& trace, std::string_view name);

std::vector<Activity> analyse(const Trace& trace, const Focus& focus);
/// What a change must be confined to, to stay within the focus.
Scope scopeOf(const Focus& focus);

} // namespace core
