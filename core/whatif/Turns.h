#pragma once
// Finds the same call in the other turns of a loop, from the sequence of calls alone.

#include "core/program/Program.h"

namespace core {

/// The step, and its like in every other turn of the loop that it is in, in rising order. Calls are
/// alike if they have one name and submit the same kind of work, in whichever stream. Of nested
/// loops it takes the one that covers the most calls. Linear in the steps.
std::vector<Index> sameInEveryTurn(const Program& program, Index step);

} // namespace core
