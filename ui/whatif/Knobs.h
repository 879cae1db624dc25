#pragma once
// The numbers in an edit, as parameters that a ParameterField can show.

#include "core/trace/Change.h"
#include "core/workload/Parameter.h"

namespace ui {

/// One number or choice of a change.
struct Knob {
    core::Parameter parameter;
    core::ChangeKind kind;

    core::Value valueIn(const core::Change& change) const;
    core::Change with(core::Change change, const core::Value& value) const;
};

/// Those for the whole trace, in the order of the form.
const std::vector<Knob>& programKnobs();
/// Those that a change of this kind has in the list of edits.
std::vector<const Knob*> knobsOf(core::ChangeKind kind);
/// Whether the change, as its knobs stand, leaves everything as it is.
bool isNeutral(const core::Change& change);

} // namespace ui
