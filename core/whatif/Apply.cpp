#include "core/whatif/Apply.h"

#include "core/whatif/ChangeText.h"

namespace core {

ChangeOutcome applyChange(const Change& change, const WhatIfBase& base, Edited& edited,
                          const Progress& progress)
{
    progress.throwIfCancelled();
    ChangeOutcome outcome{.arguments = argumentsOf(change),
                          .title = titleOf(change, *base.original()),
                          .check = {Safety::Safe}};
    if (!change.isOn)
        return outcome;
    const bool isHardware =
        change.kind == ChangeKind::Hardware || change.kind == ChangeKind::Profile;
    Applied applied = isHardware                       ? applyHardware(change, edited)
                      : change.kind == ChangeKind::Fix ? applyFix(change, base, edited, progress)
                                                       : applyEdit(change, base, edited);
    outcome.isApplied = applied.refusal.empty();
    outcome.refusal = std::move(applied.refusal);
    outcome.assumes = std::move(applied.assumes);
    outcome.check = std::move(applied.check);
    if (!applied.code.empty())
        outcome.code =
            translate({"", applied.code.c_str()}, applied.idiom, dialectOf(*base.original())).code;
    if (!change.scope.isWhole())
        outcome.scopeSpan = base.partIn(change.scope).span.length();
    if (!applied.title.empty())
        outcome.title = std::move(applied.title);
    edited.isEdited |= outcome.isApplied;
    return outcome;
}

Edited editedWith(const std::vector<Change>& changes, const WhatIfBase& base,
                  const Progress& progress, const std::function<void(Lifted&)>& prepare)
{
    Edited edited{base.lifted()};
    if (prepare)
        prepare(edited.model);
    for (const Change& change : changes)
        applyChange(change, base, edited, progress);
    return edited;
}

} // namespace core
