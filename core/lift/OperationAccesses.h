#pragma once
// What a recording's operations do with their buffers. A copy's ranges are exact. A kernel has only
// pointers, so its accesses are inferred by the rules in docs/findings.md.

#include "core/lift/Schedule.h"

namespace core {

struct OperationAccesses {
    DataMap data;
    std::vector<MemoryKind> kinds{}; ///< by buffer; unknown for one whose allocation was not seen
    std::vector<std::pair<Index, Access>> byCalls{}; ///< what frees mean for the host's order
};

/// O(n log n) in the trace's uses.
OperationAccesses inferOperationAccesses(const Schedule& schedule);

} // namespace core
