#pragma once
// The state that the simulated host and GPUs share while one simulation runs.

#include "core/engine/HandOver.h"
#include "core/engine/Milestones.h"
#include "core/engine/Simulator.h"

#include <queue>
#include <set>

namespace core {

template <typename Item>
using MinHeap = std::priority_queue<Item, std::vector<Item>, std::greater<>>;
/// A task or a thread, and when it is due.
using Due = std::pair<double, Index>;

/// A task is submitted, may wait for a milestone and for the head of its queue, and then starts.
struct TaskState {
    double arrives = never; ///< when the GPU has it; `never` until it is submitted
    Index freedBy = none;   ///< the last of its dependencies to end
    Index queue = none;     ///< among all of its GPU's
    Index nextInQueue = none;
    std::uint16_t queuesInUseAtEnd = 0;
    Route route = Route::Kernels;
    bool inGraph : 1 = false;
    bool isFree : 1 = false;   ///< its dependencies have ended
    bool isHead : 1 = false;   ///< all tasks before it in its queue have started
    bool isParked : 1 = false; ///< it has started, and waits for the rest of its meeting
};

struct MeetingState {
    std::vector<Index> parked{};
    Index missing = 0;
};

struct SimulationState {
    /// Without `keepsAll`, the timeline gets only what the simulation itself looks back on.
    SimulationState(const Program& simulated, bool keepsAll)
        : program(simulated), milestones(program.tasks.size()), states(program.tasks.size())
    {
        timeline.steps.resize(keepsAll || program.threads.size() > 1 ? program.steps.size() : 0);
        timeline.tasks.resize(program.tasks.size());
        timeline.hostWork.resize(program.hostWork.size());
        timeline.channels.resize(keepsAll ? program.tasks.size() : 0, none);
        meetings.resize(program.meetings);
        for (std::size_t step = 0; !meetings.empty() && step < program.steps.size(); ++step) {
            for (Index task = program.steps[step].task; task != none;
                 task = program.tasks[task].next) {
                if (const Index meeting = program.tasks[task].meeting; meeting != none)
                    ++meetings[meeting].missing;
            }
        }
    }

    const Program& program;
    Timeline timeline;
    Milestones milestones;
    std::vector<TaskState> states; ///< by task
    std::vector<Index> ended{}; ///< tasks that have just ended, and whose waiters are not told yet
    std::vector<MeetingState> meetings{};
    std::set<Index> openMeetings{}; ///< some of whose tasks are parked
    std::vector<Index> met{};       ///< meetings whose last task has just started
    std::map<std::uint32_t, double>
        functionsEnd{}; ///< by process: when the driver's thread is free
    MinHeap<Due>
        dueGpus{}; ///< with several GPUs; an entry is stale once its GPU is due at another time
    double now = 0;
};

} // namespace core
