#pragma once
// Gives a lifted Program what its trace's DataFlow says: accesses, and promised waits in place of
// the guessed ones.

#include "core/lift/Schedule.h"

namespace core {

/// The Program must have its steps and tasks. A thread that works after its last call gets one more
/// step. Linear in the trace.
void liftFlow(const Schedule& schedule, const DataFlow& flow, Program& program);

/// The bar of a task or of host work of the Program as it was lifted. Its index is `none` for what
/// an edit has made up.
Record barOf(User user, const Schedule& schedule);

} // namespace core
