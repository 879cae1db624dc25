// A fix cures what the detectors find in the timeline that the changes before it give. So it is the
// same cure that a finding on that timeline has promised.

#include "core/diagnosis/Assessment.h"
#include "core/engine/RaceWords.h"
#include "core/whatif/Apply.h"
#include "core/whatif/ChangeText.h"

#include <fmt/ranges.h>

namespace core {
namespace {

std::string absenceOf(Cause cause)
{
    if (const std::string_view own = descriptorOf(cause).lacksCure; !own.empty())
        return std::string(own);
    return fmt::format(
        fmt::runtime(isLimit(cause)
                         ? "No fix lifts {}, which is a limit, so this changes nothing."
                         : "The timeline shows no sign of {}, so that fix changes nothing."),
        causeLabel(cause));
}

/// `lifted` is edited only if there is a cure.
Applied cure(Causes asked, const Schedule& schedule, Lifted& lifted, const Scope& scope,
             const Progress& progress)
{
    const Trace& trace = schedule.trace;
    const Part part =
        scope.isWhole()
            ? wholeOf(trace)
            : partOf(trace, standingFor(scope.operations, lifted.program.origins.operations));
    if (part.operations.empty())
        return {"That part has no GPU work, so this changes nothing."};
    Assessment assessment(schedule, lifted, part, indicesOf(trace.calls), progress);
    Causes cured;
    std::vector<std::string> sentences;
    for (const Cause cause : asked.list()) {
        if (assessment.canCure(cause))
            cured = cured.with(assessment.causesToCure(cause));
        else
            sentences.push_back(absenceOf(cause));
    }
    if (cured.empty())
        return {fmt::format("{}", fmt::join(sentences, " "))};
    std::vector<std::string> titles;
    std::vector<std::string> code;
    for (const Cause cause : cured.list()) {
        const Finding finding = assessment.describe(cause);
        titles.push_back(finding.title);
        if (!finding.code.empty())
            code.push_back(finding.code);
        if (!asked.has(cause))
            sentences.push_back(fmt::format(
                "It includes the fix for {}, which holds back the same work.", causeLabel(cause)));
    }
    std::ranges::copy(assessment.caveats(cured), std::back_inserter(sentences));
    Program program = lifted.program;
    const Cured done = assessment.cure(cured, program);
    if (done.harm.isReversal)
        return {fmt::format("That would change the result, since {} So this changes nothing.",
                            describeNeed(done.harm.conflicts.front(), program))};
    if (!done.code.empty())
        code.insert(done.harm.conflicts.empty() ? code.end() : code.begin(), done.code);
    if (!done.waits.empty() && done.harm.conflicts.empty())
        sentences.push_back(fmt::format("It adds {}.", countWaits(done.waits)));
    lifted.program = std::move(program);
    return {.assumes = fmt::format("{}", fmt::join(sentences, " ")),
            .code = fmt::format("{}", fmt::join(code, "\n")),
            .title = confined(fmt::format("Fix: {}", fmt::join(titles, "; ")), scope),
            .check = done.check};
}

/// A fix for no part in particular is for the main phase, or else for the first that needs it.
Applied cureSomewhere(const Change& change, const WhatIfBase& base, const Schedule& schedule,
                      Lifted& lifted, const Progress& progress)
{
    const Causes asked = causesIn(change.word);
    const Phases& phases = base.phases();
    Applied first = cure(asked, schedule, lifted,
                         change.scope.isWhole() ? base.mainScope() : change.scope, progress);
    if (first.refusal.empty() || !change.scope.isWhole())
        return first;
    for (const Index index : indicesOf(phases.all).all()) {
        if (index == phases.main || phases.all[index].kind != PhaseKind::Work)
            continue;
        if (Applied other =
                cure(asked, schedule, lifted, scopeOf(phaseFocus(phases, index)), progress);
            other.refusal.empty())
            return other;
    }
    return first;
}

} // namespace

Applied applyFix(const Change& change, const WhatIfBase& base, Edited& edited,
                 const Progress& progress)
{
    if (!edited.isEdited)
        return cureSomewhere(change, base, base.schedule(), edited.model, progress);

    auto [trace, origins] = render(edited, progress);
    const Schedule schedule(trace, progress);
    Lifted again = lift(schedule, progress);
    again.links = edited.model.links;
    origins.calls.resize(again.program.steps.size(), none);
    origins.operations.resize(again.program.tasks.size(), none);
    again.program.origins = std::move(origins);
    Applied applied = cureSomewhere(change, base, schedule, again, progress);
    if (applied.refusal.empty())
        edited.model.program = std::move(again.program);
    return applied;
}

} // namespace core
