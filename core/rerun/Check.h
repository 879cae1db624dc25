#pragma once
// Looks for races by running a program in several of the orders that CUDA allows, and comparing the
// data that its host gets. docs/check.md gives the method. It starts no process itself.

#include "core/rerun/Plan.h"
#include "core/trace/Trace.h"

#include <functional>

namespace core::rerun {

struct Run {
    Log log{};
    bool isWhole = true; ///< else it crashed, or was ended for taking far too long
    std::function<Trace()> trace{};
};

/// It is told in words what the run is for, and may throw to end the check.
using Runner = std::function<Run(const Plan& plan, const std::string& purpose)>;

/// Returns the recorded trace with the races that were shown, and with `reruns` saying what was
/// tried. Its baseline is then the run that gave other data. `log` is of the recorded run.
Trace checkForRaces(Trace recorded, const Log& log, const Runner& run);

} // namespace core::rerun
