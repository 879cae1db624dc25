#pragma once
// Gives each kind of change its meaning: the Edits that it makes, what it assumes, and its code.

#include "core/diagnosis/Dialect.h"
#include "core/diagnosis/Safety.h"
#include "core/whatif/WhatIfBase.h"

namespace core {

/// Makes the change to the edited Program, and words the outcome; its gain and span stay 0. A
/// change that matches nothing, would deadlock or would reverse two uses of the same data leaves
/// the edited Program as it was.
ChangeOutcome applyChange(const Change& change, const WhatIfBase& base, Edited& edited,
                          const Progress& progress);

/// The original with those of the changes that are on. `prepare` may first change what was guessed.
Edited editedWith(const std::vector<Change>& changes, const WhatIfBase& base,
                  const Progress& progress, const std::function<void(Lifted&)>& prepare = {});

/// What `applyChange` gets from each group of kinds. With no refusal, the change was made.
struct Applied {
    std::string refusal{};
    std::string assumes{}; ///< beyond what `doubt` asks
    Doubt doubt{};
    std::string code{};
    Idiom idiom = Idiom::Any; ///< of the code
    std::string title{};      ///< if it has a better one than `titleOf`
    SafetyCheck check{Safety::Safe};
};
Applied applyEdit(const Change& change, const WhatIfBase& base, Edited& edited);
Applied applyFix(const Change& change, const WhatIfBase& base, Edited& edited,
                 const Progress& progress);
Applied applyHardware(const Change& change, Edited& edited);

} // namespace core
