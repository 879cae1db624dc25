#pragma once
// What a lesson may say of a run, and whether the run bears it out.

#include "core/chart/model/Chart.h"
#include "core/lesson/Lesson.h"

namespace core {

struct FigureName {
    std::string bare; ///< without "before."
    bool ofRunBefore = false;
    std::size_t runsNeeded = 1;
};

/// Throws an Error that lists the names if there is no such figure.
FigureName parseFigureName(const std::string& name);

/// A step's run and the one before it. Either is null while it is not there.
struct StepRuns {
    const Chart* now = nullptr;
    const Chart* before = nullptr;
};

/// The text with each figure filled in, or "…" while its run is not there.
std::string withFigures(std::string_view markdown, StepRuns runs);
/// A sentence for each claim of the step that its runs, which must be there, do not bear out.
std::vector<std::string> failedClaims(const LessonStep& step, StepRuns runs);
/// Null if the step points at nothing that the chart has.
std::shared_ptr<const Spotlight> pointedBars(const LessonStep& step, const Chart& chart);
/// The lines that went, after "- ", and those that came, after "+ ".
std::vector<std::string> codeChanges(const LessonStep& step, const Trace& before,
                                     const Trace& after);

/// The lesson's own, or else that of this run, which may be null. Empty if there is neither.
std::string programOf(const Lesson& lesson, const Chart* run);

} // namespace core
