#pragma once
// Looks for races by running a program in several of the orders that CUDA allows, and comparing the
// data that its host gets. docs/check.md gives the method. It starts no process itself.

#include "core/rerun/RecordedWork.h"
#include "core/trace/Reruns.h"

#include <functional>
#include <set>

namespace core::rerun {

struct Run {
    Log log{};
    bool isWhole = true; ///< else it crashed, or was ended for taking far too long
    std::function<Trace()> trace{};
    int exitCode = 0;
    std::string output{}; ///< its start, if it is long
};

/// It is told in words what the run is for, and may throw to end the check.
using Runner = std::function<Run(const Plan& plan, const std::string& purpose)>;

/// Returns the recorded trace with the races that were shown, and with `reruns` saying what was
/// tried. Its baseline is then the run that gave other data. `log` is of the recorded run.
Trace checkForRaces(Trace recorded, const Log& log, const Runner& run);

/// What a trial needs to know of a check.
struct Checked {
    Reruns reruns{};
    Log reference{};           ///< in the order of issue
    std::set<Name> unstable{}; ///< results that differ in one and the same order
    std::string race{};        ///< the first that it showed
    bool polls = false;        ///< the host waits for values in pinned memory
    /// Each result was compared, and each use of pinned memory guarded.
    bool isThorough = false;
};

/// As `checkForRaces`, but it always makes a reference. With an `original`, the runs are of an
/// altered program, and the trace and the log are still the original's.
Checked checkThoroughly(Trace& recorded, const Log& log, const Runner& run,
                        const Checked* original);

} // namespace core::rerun
