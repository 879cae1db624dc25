#pragma once
// Whether a run meets what a teacher or a script asks of it.

#include "core/report/Report.h"

namespace core {

struct Standard {
    std::optional<double> leastOverlap{}; ///< percent
    std::optional<double> leastSpeedUp{};
    bool mustBeMeasured = false;
};

/// The trace's own baseline if `named` is null. Otherwise it says where the two are not alike.
Comparison comparisonOf(const Trace& trace, const std::shared_ptr<const Trace>& named,
                        const std::string& name);

/// Against the same part of the baseline. `range` is the name that gave the focus, if one did.
Report reportOnPart(const Trace& trace, Phases phases, const std::optional<Focus>& focus,
                    Comparison baseline, const std::optional<std::string>& range);

/// A sentence for each check that fails. Throws an Error for one that cannot be made.
std::vector<std::string> failuresOf(const Report& report, const Standard& standard);

} // namespace core
