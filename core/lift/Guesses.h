#pragma once
// Where a trace does not record a wait, lifting decides by the timing. These give the Program with
// the opposite decisions, so that a what-if can say how much rests on them.

#include "core/lift/Schedule.h"

namespace core {

// Each takes the Program as it was lifted, and is false if it changes nothing. Both are linear.

/// Takes the waits for other threads, for unnamed events and in loops of queries for chance. A
/// thread's pause then has the length that was measured.
bool dropGuessedWaits(const Schedule& schedule, Program& program);

/// Adds the waits that would have left no sign, as they had slack: for a lone query, and between
/// the branches of a graph whose edges are not recorded.
bool addPossibleWaits(const Schedule& schedule, Program& program);

} // namespace core
