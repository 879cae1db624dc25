#pragma once
// Turns a built-in workload's Plan into a Program, with the times that a profile gives its tasks.
// The Program holds nothing that tracing changes, so it serves both ways of timing.

#include "core/workload/KernelTime.h"

namespace core {

/// The driver moves pageable memory through pinned buffers of this size.
inline constexpr double stagingPiece = MiB;

struct Lowered {
    Program program;             ///< stream 0 is the default stream, and the Plan's follow
    std::vector<KernelJob> jobs; ///< by grid
};

Lowered lower(const Plan& plan, const Profile& profile);

} // namespace core
