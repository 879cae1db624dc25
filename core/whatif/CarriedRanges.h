#pragma once

#include "core/whatif/WhatIfBase.h"

namespace core {

/// Gives the simulated trace the original's ranges and operators. Each stays round the same calls,
/// and stretches with the time between them. Those of a thread with no calls are left out.
void carryRanges(const Trace& original, Rendering& rendering);

} // namespace core
