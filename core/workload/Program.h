#pragma once
// A Plan as the simulator needs it: the host's calls, the GPU's tasks, and which task waits for
// which. It holds nothing that tracing changes, so one Program serves both ways of timing.

#include "core/trace/Trace.h"
#include "core/workload/KernelTime.h"

namespace core {

/// The driver moves pageable memory through pinned buffers of this size.
inline constexpr double stagingPiece = MiB;

/// A kernel, copy or memset. Stream 0 is the default stream; the Plan's follow.
struct Task {
    OperationKind kind = OperationKind::Kernel;
    Index stream = 0;
    Index step = 0;
    Index previous = none; ///< in its stream
    std::int64_t bytes = 0;
    bool pageable = false;
    bool inGraph = false;
    bool urgent = false;
    double time = 0; ///< with the hardware to itself
    KernelJob job{};
    KernelDemand demand{};
    Index dependencies = 0;
};

/// What a call waits for before it returns, or for Drain before it does its own work.
enum class Blocking : std::uint8_t { No, OnTask, OnAll, Drain };

struct Step {
    Api api = Api::SyncDevice;
    Index stream = 0;
    std::int64_t event = 0; ///< which record of an event it makes or waits for, from 1
    Index firstTask = 0;
    Index tasks = 0;
    Blocking blocking = Blocking::No;
    Index awaited = none;
    double before = 0; ///< the CPU's staging, before the task is submitted
    double after = 0;  ///< and after it has ended
    double argumentKiB = 0;
    bool maps = false;
    bool firstLaunch = false;
    bool firstUse = false;
    Index fenced = 0; ///< the streams that the default stream's fence joins here
};

struct Edge {
    Index from = 0;
    Index to = 0;
};

struct Program {
    Hardware hardware; ///< with the queues that the Plan asks for
    std::int64_t streams = 0;
    std::vector<Step> steps{};
    std::vector<Task> tasks{};
    std::vector<Edge> edges{};       ///< by `from`
    std::vector<Index> firstEdges{}; ///< by task, and one past the last
};

Program compile(const Plan& plan, const Profile& profile);

/// No schedule can beat this: the time that the busiest resource needs for its tasks alone.
double floorOf(const Program& program, const Link& link);

} // namespace core
