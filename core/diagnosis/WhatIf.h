#pragma once

#include "core/base/Progress.h"
#include "core/diagnosis/Cause.h"
#include "core/trace/Trace.h"

namespace core {

struct WhatIf {
    /// Predicted, with the original as its baseline. Its warnings say what the cures assume.
    Trace trace;
    /// Those asked for that the original shows, and any that hide one of them.
    Causes cured;
    /// Those of its warnings that say how `cured` differs from what was asked for.
    std::vector<std::string> remarks;
};

/// Lifts the trace, cures these causes and simulates the result. A cause that the trace does not
/// show changes nothing, and gets a warning. Throws an Error if the trace has no GPU work.
WhatIf whatIf(const std::shared_ptr<const Trace>& original, Causes causes,
              const Progress& progress = {});

} // namespace core
