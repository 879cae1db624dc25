#pragma once
// One simulated GPU. A task goes through a hardware queue, which lets only its head go. Once its
// dependencies have ended it is ready, and it starts when its copy engine or the SMs have room. It
// then runs at a speed that depends on what runs beside it.

#include "core/engine/Sharing.h"
#include "core/engine/SimulationState.h"

namespace core {

class Gpu {
public:
    /// `streams` are those of the Program's that belong to it. `number` is its place among several
    /// GPUs, or `none`.
    Gpu(SimulationState& simulation, const Profile& profile, const Costs& costs,
        const std::vector<Index>& streams, Index number);

    const Costs& costs() const { return m_costs; }
    /// Whether the driver writes this upload's data into the kernels' queue. `before` is the task
    /// before it in its stream, or `none`.
    bool takesInline(const Task& task, Index before) const;

    /// Puts the task of this index in its queue. Its state must have its route and its time of
    /// arrival.
    void enqueue(Index index);
    /// Tells it that the task's dependencies have ended, the last of them being `by`.
    void release(Index task, Index by);

    /// Lets a parked task go on.
    void resume(Index task);

    /// When something next changes here. It is now if `enqueue` or `release` has left work to do.
    double nextEvent() const { return m_nextEvent; }
    bool isBehind() const { return m_advancedTo < m_simulation.now; }
    /// Lets the running tasks work until now, and lists those that are done as ended.
    void advance();
    /// Starts what can start now.
    void schedule();

private:
    struct Queue {
        Index head = none;
        Index tail = none;
    };
    /// Where the driver puts a stream's tasks, for each route.
    using QueuesOfStream = std::array<Index, 3>;
    struct CopyEngine {
        std::vector<std::pair<Index, Index>> ready; ///< queue and task, by queue
        bool busy = false;
        bool isStaging = false; ///< it has a copy that gives way
        double freeAt = 0;
        Index lastQueue = 0;
    };
    /// The most urgent goes first, and among equals the one that has been ready for longest.
    struct Ready {
        int priority;
        double since;
        Index turn; ///< settles a tie
        Index task;
        auto operator<=>(const Ready&) const = default;
    };
    struct BlockSlots {
        double taken = 0;   ///< as a share of all that the SMs have for blocks
        double freeing = 0; ///< how much of that is given up in each nanosecond
    };

    void dealQueues(const std::vector<Index>& streams);
    bool usesHardware(const Task& task) const;
    Index kernelThatSignals(Index task, Index by) const;
    double readyTime(Index index) const;
    void admit(Index task);
    void collectReady();
    bool startCopy(CopyEngine& engine);
    double limitFor(Index task) const;
    bool startKernel();
    void start(Index index);
    void end(Index task);
    BlockSlots slotsAgainst(int priority) const;
    double findNextEvent() const;
    void setNextEvent(double time);
    void startFunction(Index index);

    SimulationState& m_simulation;
    const Program& m_program;
    const Profile& m_profile;
    const Hardware& m_hardware;
    const Costs& m_costs;
    Occupancy m_occupancy;
    Index m_number;

    std::vector<QueuesOfStream> m_dealt; ///< by stream
    Index m_queuesPerContext = 0;
    Index m_dealtQueues = 0; ///< the queues that tasks name come after these
    std::vector<Queue> m_queues;
    std::size_t m_queuesInUse = 0;

    MinHeap<Ready> m_soon; ///< heads of queues that are free, by when they are ready
    MinHeap<Ready> m_readyKernels;
    std::array<CopyEngine, unitsPerGpu> m_engines; ///< by unit; that of the SMs stays unused
    std::size_t m_readyCopies = 0;
    Index m_tickets = 0; ///< on the ideal GPU, these stand in for the queues of ready copies
    /// On the ideal GPU, by task: its place in the issue order. On others a tie goes by the tasks'
    /// indices, which in a lifted Program are the order that was measured.
    std::vector<Index> m_turns;
    Index m_issued = 0;
    Load m_load;
    bool m_loadChanged = false; ///< since its speeds were set
    MinHeap<Due> m_delays;      ///< running tasks that use no hardware, by their ends
    std::optional<std::int64_t> m_kernelsToStart; ///< empty if no kernel's speed depends on it

    /// Without Hyper-Q: by kernel, which run of kernels issued back to back it is in, and by run,
    /// its last kernel.
    std::vector<Index> m_runOf;
    std::vector<Index> m_lastOfRun;
    bool m_runIsOpen = false;

    double m_advancedTo = 0;
    double m_nextEvent = never;
};

} // namespace core
