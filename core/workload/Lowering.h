#pragma once
// Turns a built-in workload's Plan into a Program, with the times that a profile gives its tasks.
// The Program holds nothing that tracing changes, so it serves both ways of timing.

#include "core/program/Program.h"
#include "core/workload/KernelTime.h"

namespace core {

struct Lowered {
    Program program;             ///< stream 0 is the default stream, and the Plan's follow
    std::vector<KernelJob> jobs; ///< by grid
};

Lowered lower(const Plan& plan, const Profile& profile);

/// Gives a measured trace of the Program its data flow and its races, if it has the same work.
void attachFlow(Trace& measured, const Program& program);

} // namespace core
