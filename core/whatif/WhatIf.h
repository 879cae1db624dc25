#pragma once
// Simulates a trace again with a list of changes. They apply in order, each to what the ones before
// it left, so the gains add up.

#include "core/whatif/WhatIfBase.h"

namespace core {

struct WhatIf {
    /// Predicted, with the original as its baseline, and with `whatIf` set.
    std::shared_ptr<const Trace> trace;
    Origins origins;      ///< by its calls and operations
    bool differs = false; ///< whether any change was applied
};

/// `shown` is a part that it will be compared in, besides the whole and the phases.
WhatIf whatIf(const WhatIfBase& base, const std::vector<Change>& changes,
              const Progress& progress = {}, const Scope& shown = {});

} // namespace core
