#pragma once
// The engine: runs a Program on Profiles, and says when everything happens. Host.h plays the
// threads, Gpu.h a GPU's queues and engines, and Ordering.h says what must wait for what.

#include "core/base/Progress.h"
#include "core/engine/Profile.h"
#include "core/program/Program.h"

#include <limits>
#include <span>

namespace core {

inline constexpr double never = std::numeric_limits<double>::infinity();

struct Interval {
    double start = never;
    double end = never;
};

/// When everything happened, in nanoseconds from the Program's beginning.
struct Timeline {
    std::vector<Interval> steps; ///< from entering the call until it returns
    std::vector<Interval> tasks; ///< `never` for one that no step submits
    std::vector<Interval> hostWork;
    /// With several threads: the steps in the order in which their calls were entered.
    std::vector<Index> entered;
    /// By task: the hardware queue that it went through, or `none`. As with CUPTI's channels, each
    /// context counts from 0, and the kernels' queues come first.
    std::vector<Index> channels;
    double span = 0; ///< first start to last end of the GPUs' work

    /// What CUDA events round a Program of one thread would measure.
    double byEvents(const Costs& costs) const { return steps.back().end + costs.timer; }
};

/// A tracer slows calls and hand-overs, so a Profile has two sets of costs.
enum class Tracing { On, Off };

/// `gpus` has a Profile for each GPU, in the order of `numberGpus`, or one for them all.
///
/// A task can wait only for tasks submitted before it, and a step only for earlier steps, so no
/// Program deadlocks. Linear in the steps and tasks, times the number of kernels that run at once.
Timeline simulate(const Program& program, std::span<const Profile> gpus,
                  Tracing tracing = Tracing::On, const Progress& progress = {});

/// The traced span alone, in less time and memory.
double simulateSpan(const Program& program, std::span<const Profile> gpus,
                    const Progress& progress);

inline Timeline simulate(const Program& program, const Profile& gpu, Tracing tracing = Tracing::On)
{
    return simulate(program, {&gpu, 1}, tracing);
}

} // namespace core
