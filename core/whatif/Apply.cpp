#include "core/whatif/Apply.h"

#include "core/whatif/ChangeText.h"

namespace core {

ChangeOutcome applyChange(const Change& change, const Study& study, Draft& draft,
                          const Progress& progress)
{
    progress.throwIfCancelled();
    ChangeOutcome outcome{.arguments = argumentsOf(change),
                          .title = titleOf(change, *study.original()),
                          .check = {Safety::Safe}};
    if (!change.isOn)
        return outcome;
    const bool isHardware =
        change.kind == ChangeKind::Hardware || change.kind == ChangeKind::Profile;
    Applied applied = isHardware                       ? applyHardware(change, draft)
                      : change.kind == ChangeKind::Fix ? applyFix(change, study, draft, progress)
                                                       : applyEdit(change, study, draft);
    outcome.isApplied = applied.refusal.empty();
    outcome.refusal = std::move(applied.refusal);
    outcome.assumes = std::move(applied.assumes);
    outcome.check = std::move(applied.check);
    if (!applied.code.empty())
        outcome.code =
            translate({"", applied.code.c_str()}, applied.idiom, dialectOf(*study.original())).code;
    if (!change.scope.isWhole())
        outcome.scopeSpan = study.partIn(change.scope).span.length();
    if (!applied.title.empty())
        outcome.title = std::move(applied.title);
    draft.isEdited |= outcome.isApplied;
    return outcome;
}

Draft draftWith(const std::vector<Change>& changes, const Study& study, const Progress& progress,
                std::optional<Guess> guess)
{
    Draft draft{study.lifted()};
    for (std::size_t gpu = 0; guess && gpu < draft.model.gpus.size(); ++gpu) {
        if (const LinkKnowledge& known = draft.model.links[gpu]; known.isGuessed())
            guessLink(known, *guess, draft.model.gpus[gpu].link);
    }
    for (const Change& change : changes)
        applyChange(change, study, draft, progress);
    return draft;
}

} // namespace core
