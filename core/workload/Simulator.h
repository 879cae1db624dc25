#pragma once

#include "core/workload/Program.h"

namespace core {

struct Interval {
    double start = 0;
    double end = 0;
};

/// When everything happened, in nanoseconds from the first call.
struct Playout {
    std::vector<Interval> steps;
    std::vector<Interval> tasks;
    std::vector<Index> queues; ///< by task: the hardware queue that it went through

    /// First start to last end of the GPU's work.
    double span() const;
    /// As CUDA events round the whole would give it.
    double byEvents(const Costs& costs) const { return steps.back().end + costs.timer; }
};

/// Plays the host thread, the hardware queues, the copy engines and the SMs forward together, from
/// one event to the next. Linear in the tasks, times the number that run or head a queue at once.
Playout simulate(const Program& program, const Link& link, const Costs& costs);

} // namespace core
