#include "core/report/Grading.h"

#include <fmt/format.h>

namespace core {

Comparison comparisonOf(const Trace& trace, const std::shared_ptr<const Trace>& named,
                        const std::string& name)
{
    if (!named)
        return ownBaseline(trace);
    Comparison chosen = chosenBaseline(trace, named, name);
    chosen.doubts = doubtsAbout(trace, *named);
    return chosen;
}

Report reportOnPart(const Trace& trace, Phases phases, const std::optional<Focus>& focus,
                    Comparison baseline, const std::optional<std::string>& range)
{
    if (focus && focus->phase != none)
        baseline = forPhase(baseline, phases, focus->phase);
    else if (focus && baseline.trace && range)
        baseline.operations = rangeFocus(*baseline.trace, *range).part.operations;
    return {trace, std::move(phases), focus, baseline};
}

std::vector<std::string> failuresOf(const Report& report, const Standard& standard)
{
    const Summary& summary = report.summary;
    const Comparison& with = report.baseline;
    if (standard.leastSpeedUp &&
        (!with.trace || (!report.figuresOf.name.empty() && !with.operations))) {
        refuse(
            with.trace
                ? "A least speed-up needs something to compare with, and no part of the baseline "
                  "stands for this one. Choose the main phase, or a range by its name (--range)."
                : "A least speed-up needs something to compare with, and this trace has no "
                  "baseline. Choose one (--baseline FILE).");
    }
    std::vector<std::string> failures;
    if (standard.mustBeMeasured && report.trace.origin == Origin::Predicted)
        failures.emplace_back("It is a prediction, and a measured trace is required.");
    else if (standard.mustBeMeasured && with.trace && with.trace->origin == Origin::Predicted)
        failures.emplace_back("Its baseline is a prediction, and a measured trace is required.");
    if (summary.wrongResult)
        failures.emplace_back("The result check failed.");
    if (standard.leastOverlap && summary.overlapShare * 100 < *standard.leastOverlap)
        failures.push_back(fmt::format("The overlap, {:.2f}%, is under {}%.",
                                       summary.overlapShare * 100, *standard.leastOverlap));
    if (standard.leastSpeedUp && !summary.speedUp)
        failures.emplace_back("A wrong, racy, empty or incomplete run has no speed-up.");
    else if (standard.leastSpeedUp && *summary.speedUp < *standard.leastSpeedUp)
        failures.push_back(fmt::format("The speed-up, {:.3f}×, is under {}×.", *summary.speedUp,
                                       *standard.leastSpeedUp));
    return failures;
}

} // namespace core
