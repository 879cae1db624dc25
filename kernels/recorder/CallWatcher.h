#pragma once
// CUPTI's records hold no arguments. So the calls whose arguments matter are watched as they are
// made, and what they name goes in the journal.

#include "kernels/injection/ProfiledRanges.h"

namespace kernels {

/// Takes CUPTI's one subscription, and throws an Error if another tool has it. It is given up if
/// the program asks for it, so that its own profiler starts as it would without us.
void subscribeToCalls();
/// With `ranges`, it tells those of cudaProfilerStart and cudaProfilerStop.
void watchCalls(bool withLines, bool withShim, ProfiledRanges* ranges);

} // namespace kernels
