#pragma once
// A race that `check` has shown is a need of the data, whatever the pointers say. As accesses, such
// needs get their waits from every cure, like any others.

#include "core/trace/Trace.h"

namespace core {

/// Gives the two sides of each shown race a buffer of their own, and likewise the same two in each
/// other turn of their loop.
void addShownRaces(const Trace& trace, DataMap& data);

} // namespace core
