#pragma once
// Whether a run meets what a teacher or a script asks of it.

#include "core/report/Report.h"

namespace core {

struct Standard {
    std::optional<double> leastOverlap{}; ///< percent
    std::optional<double> leastSpeedUp{};
    bool mustBeMeasured = false;
    bool mustBeChecked = false; ///< by `check`

    bool operator==(const Standard&) const = default;
};

struct Grade {
    Summary summary; ///< of the part that was graded
    std::vector<std::string> failures{};
};

/// The trace's own baseline if `named` is null. Otherwise it says where the two are not alike.
Comparison comparisonOf(const Trace& trace, const std::shared_ptr<const Trace>& named,
                        const std::string& name);

/// Against the same part of the baseline. `range` is the name that gave the focus, if one did.
Report reportOnPart(const Trace& trace, Phases phases, const std::optional<Focus>& focus,
                    Comparison baseline, const std::optional<std::string>& range);

/// Grades the part that the findings are of, against the baseline's part that does the same work.
/// Whatever the standard, a run fails that is wrong, racy or incomplete, or does other work.
/// Throws an Error for a check that cannot be made.
Grade gradeOf(const Report& report, const Standard& standard);

} // namespace core
