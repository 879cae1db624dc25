#pragma once
// Applies the cures of a recorded program's findings to the program itself, and measures them.
// docs/check.md gives the method. It starts no process itself.

#include "core/diagnosis/Cause.h"
#include "core/rerun/Check.h"

namespace core::rerun {

/// Returns the recorded trace with its `reruns`. With no `causes` it tries those of all findings of
/// the main phase. Each version is timed `rounds` times, and the last run is the original's.
Trace tryCures(Trace recorded, const Run& first, Causes causes, int rounds, const Runner& run);

} // namespace core::rerun
