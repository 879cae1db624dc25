#pragma once
// What a recorded program's own code seems to do with its buffers. No tracer sees that, so it is
// inferred from the copies round it.

#include "core/lift/OperationAccesses.h"

namespace core {

/// Fills in the DataMap's host work. O(n log n).
void addHostAccesses(const Schedule& schedule, OperationAccesses& found);

} // namespace core
