#include "core/report/Grading.h"

#include "core/report/OtherWork.h"
#include "core/trace/Reruns.h"

#include <fmt/format.h>

namespace core {
namespace {

constexpr std::string_view otherWorkOpening = "The baseline did other work: ";

/// Sentences on a baseline that ran on another GPU, or did other work.
std::vector<std::string> doubtsAbout(const Trace& trace, Indices part, const Comparison& with)
{
    const Trace& baseline = *with.trace;
    std::vector<std::string> doubts;
    if (!trace.devices.empty() && !baseline.devices.empty() &&
        trace.devices.front().name != baseline.devices.front().name)
        doubts.push_back(fmt::format(
            "The baseline is of another GPU, {}, so the speed-up compares the GPUs too.",
            baseline.devices.front().name));
    if (const std::string other = otherWorkOf(baseline, with.compared(), trace, part);
        !other.empty())
        doubts.push_back(fmt::format("{}{}.", otherWorkOpening, other));
    return doubts;
}

/// Moves to a part of the baseline that does the same work, if there is one. Where two programs
/// fall into other phases, only the whole of both may do so.
void matchWork(const Report& report, Focus& focus, Comparison& with)
{
    const Trace& baseline = *with.trace;
    const auto isSame = [&](Indices theirs, const Focus& ours) {
        return otherWorkOf(baseline, theirs, report.trace, ours.part.operations).empty();
    };
    if (isSame(with.compared(), focus))
        return;
    for (const Phase& phase : findPhases(baseline).all) {
        if (phase.kind == PhaseKind::Work && isSame(phase.part.operations, focus)) {
            with.operations = phase.part.operations;
            return;
        }
    }
    if (isSame(indicesOf(baseline.operations), report.figuresOf)) {
        focus = report.figuresOf;
        with.operations = indicesOf(baseline.operations);
    }
}

/// What makes a run's time meaningless, in whichever phase it is.
std::vector<std::string> faultsOf(const Report& report)
{
    const Trace& trace = report.trace;
    std::vector<std::string> faults;
    if (report.summary.wrongResult)
        faults.emplace_back("The result check failed.");
    if (!trace.races.empty())
        faults.emplace_back("It has a race.");
    for (const Diagnosis& diagnosis : report.byPhase) {
        const auto failed =
            std::ranges::find(diagnosis.findings, Cause::FailedCall, &Finding::cause);
        if (failed != diagnosis.findings.end()) {
            faults.push_back(failed->summary);
            break;
        }
    }
    if (trace.loss.cutShort || trace.loss.dropped > 0)
        faults.emplace_back("Its trace is incomplete, so record it again.");
    else if (trace.operations.empty())
        faults.emplace_back("It gave the GPU no work.");
    return faults;
}

void addMisses(const Standard& standard, Grade& grade)
{
    const Summary& summary = grade.summary;
    if (standard.leastOverlap && summary.overlapShare * 100 < *standard.leastOverlap)
        grade.failures.push_back(fmt::format("The overlap, {:.2f}%, is under {}%.",
                                             summary.overlapShare * 100, *standard.leastOverlap));
    if (!standard.leastSpeedUp)
        return;
    if (summary.speedUp && *summary.speedUp < *standard.leastSpeedUp)
        grade.failures.push_back(fmt::format("The speed-up, {:.3f}×, is under {}×.",
                                             *summary.speedUp, *standard.leastSpeedUp));
    else if (!summary.speedUp && grade.failures.empty())
        grade.failures.emplace_back("It has no speed-up, since it or its baseline is wrong, racy, "
                                    "empty or incomplete.");
}

} // namespace

Comparison comparisonOf(const Trace& trace, const std::shared_ptr<const Trace>& named,
                        const std::string& name)
{
    if (!named)
        return ownBaseline(trace);
    Comparison chosen = chosenBaseline(trace, named, name);
    chosen.doubts = doubtsAbout(trace, indicesOf(trace.operations), chosen);
    return chosen;
}

Report reportOnPart(const Trace& trace, Phases phases, const std::optional<Focus>& focus,
                    Comparison baseline, const std::optional<std::string>& range)
{
    if (focus && focus->phase != none)
        baseline = forPhase(baseline, phases, focus->phase);
    else if (focus && baseline.trace && range)
        baseline.operations = rangeFocus(*baseline.trace, *range).part.operations;
    else if (focus && baseline.trace && focus->part.operations == indicesOf(trace.operations))
        baseline.operations = baseline.compared();
    return {trace, std::move(phases), focus, baseline};
}

Grade gradeOf(const Report& report, const Standard& standard)
{
    const Trace& trace = report.trace;
    Focus focus = report.findingsOf;
    Comparison with = focus == report.figuresOf
                          ? report.baseline
                          : forPhase(report.baseline, report.phases, focus.phase);
    const bool hasCounterpart = with.trace && (focus.name.empty() || with.operations);
    if (standard.leastSpeedUp && !hasCounterpart) {
        refuse(
            with.trace
                ? "A least speed-up needs something to compare with, and no part of the baseline "
                  "stands for this one. Choose the main phase, or a range by its name (--range)."
                : "A least speed-up needs something to compare with, and this trace has no "
                  "baseline. Choose one (--baseline FILE).");
    }
    std::vector<std::string> failures = faultsOf(report);
    if (with.chosen && hasCounterpart) {
        matchWork(report, focus, with);
        with.doubts = doubtsAbout(trace, focus.part.operations, with);
        if (!with.doubts.empty() && with.doubts.back().starts_with(otherWorkOpening)) {
            failures.push_back(with.doubts.back());
            with.doubts.pop_back();
        }
    }
    Grade grade{summarise(trace, analyse(trace, focus), with, focus.name), std::move(failures)};
    if (!grade.failures.empty())
        grade.summary.speedUp.reset();
    addMisses(standard, grade);
    if (standard.mustBeMeasured && trace.origin == Origin::Predicted)
        grade.failures.emplace_back("It is a prediction, and a measured trace is required.");
    else if (standard.mustBeMeasured && with.trace && with.trace->origin == Origin::Predicted)
        grade.failures.emplace_back(
            "Its baseline is a prediction, and a measured trace is required.");
    if (standard.mustBeChecked && !(trace.reruns && trace.reruns->couldCheck))
        grade.failures.emplace_back(
            trace.reruns ? "Its check for races could not tell."
                         : "It was not checked for races. 'streamscope check -o FILE' does that.");
    return grade;
}

} // namespace core
