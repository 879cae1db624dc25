#pragma once

#include "core/workload/Simulator.h"

#include <limits>

namespace core {

inline constexpr double never = std::numeric_limits<double>::infinity();

/// The simulated GPU. A task goes through a hardware queue, which lets only its head go, and then
/// runs on a copy engine or on the SMs, at a speed that depends on what runs beside it.
class Gpu {
public:
    Gpu(const Program& program, const Link& link, const Costs& costs, Playout& playout);

    /// Whether the driver would write this upload's data into the kernels' queue, as things stand.
    bool takesInline(Index task) const;
    bool switchesEngine(Index task, bool inlined) const;
    void submit(Index task, double time, bool inlined);
    /// Empty while the task, or any submitted task, has not ended.
    std::optional<double> endOf(Index task) const;
    std::optional<double> idleSince() const;

    /// Lets the running tasks work until then, and ends those that are done.
    void advanceTo(double time);
    /// Starts what can start, and returns when something next changes.
    double schedule();

private:
    /// The kernels' queues, and those of each direction of copies.
    enum class Path : std::uint8_t { Compute, Up, Down };
    struct State {
        Index waitsFor = 0;
        Index nextInQueue = none;
        double readyAt = 0;
        Index freedBy = none; ///< the last of its dependencies to end
        double crowding = 0;  ///< the delay from the other queues in use at that time
        Path path = Path::Compute;
        bool ended = false;
    };
    struct Queue {
        Index head = none;
        Index tail = none;
    };
    struct Running {
        Index task = none;
        double left = 0; ///< at full speed
        double speed = 1;
    };
    struct CopyEngine {
        Running copy;
        double freeAt = 0;
        std::size_t queue = 0; ///< the one that it served last
    };

    Path pathOf(Index task, bool inlined) const;
    std::size_t queueOf(Index task) const;
    CopyEngine& engineOf(const Task& copy);
    double gapBetween(Index earlier, Index later) const;
    double readyTime(Index task) const;
    bool isReady(Index task);
    Running start(std::size_t queue);
    void end(Index task);
    bool startCopy(CopyEngine& engine);
    bool startKernel();
    double occupancy() const;
    void setSpeeds();

    const Program& m_program;
    const Hardware& m_hardware;
    const Link& m_link;
    const Costs& m_costs;
    Playout& m_playout;
    std::size_t m_kernelQueues;
    std::size_t m_copyQueues; ///< for each direction
    std::vector<State> m_states;
    std::ptrdiff_t m_kernelsToStart;
    std::vector<Queue> m_queues;
    std::array<CopyEngine, 2> m_engines;
    std::vector<Running> m_kernels; ///< in the order in which the SMs serve them
    std::size_t m_unfinished = 0;
    int m_queuesInUse = 0;
    double m_now = 0;
    double m_lastEnd = -never;
    double m_next = never;
    bool m_kernelWaits = false; ///< for room on the SMs
};

} // namespace core
