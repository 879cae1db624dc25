// A fix cures what the detectors find in the timeline that the changes before it give. So it is the
// same cure that a finding on that timeline has promised.

#include "core/diagnosis/Assessment.h"
#include "core/whatif/Apply.h"
#include "core/whatif/ChangeText.h"

#include <fmt/format.h>

namespace core {
namespace {

std::string absenceOf(Cause cause)
{
    return isLimit(cause)
               ? fmt::format("{} is a limit of the hardware, which no fix lifts, so it changes "
                             "nothing.",
                             causeNames[cause])
               : fmt::format("The timeline shows no sign of {}, so that fix changes nothing.",
                             causeNames[cause]);
}

/// Sets `result` only if there is a cure.
Applied cure(Causes asked, const Schedule& schedule, const Lifted& lifted, Program& result,
             const Progress& progress)
{
    Assessment assessment(schedule, lifted, progress);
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
        code.push_back(finding.code);
        if (!asked.has(cause))
            sentences.push_back(
                fmt::format("{} is fixed too, since it would hide the gain.", causeNames[cause]));
    }
    std::ranges::copy(assessment.caveats(cured), std::back_inserter(sentences));
    result = assessment.cured(cured);
    return {.assumes = fmt::format("{}", fmt::join(sentences, " ")),
            .code = fmt::format("{}", fmt::join(code, "\n")),
            .title = fmt::format("Fix: {}", fmt::join(titles, "; "))};
}

} // namespace

Applied applyFix(const Change& change, const Study& study, Draft& draft, const Progress& progress)
{
    const Causes asked = causesIn(change.word);
    if (!draft.isEdited)
        return cure(asked, study.schedule(), draft.model, draft.model.program, progress);

    auto [trace, origins] = render(draft, progress);
    const Schedule schedule(trace, progress);
    Lifted again = lift(schedule, progress);
    again.links = draft.model.links;
    origins.calls.resize(again.program.steps.size(), none);
    origins.operations.resize(again.program.tasks.size(), none);
    again.program.origins = std::move(origins);
    return cure(asked, schedule, again, draft.model.program, progress);
}

} // namespace core
