#pragma once
// The simulated host. Each thread makes its calls in turn, and stands still where a call awaits the
// GPU or another thread. Threads do not slow each other.

#include "core/engine/CallCost.h"
#include "core/engine/Gpu.h"

namespace core {

class Host {
public:
    /// `gpuOf` is by stream. `usualCosts` are for the calls that name no stream.
    Host(SimulationState& simulation, const std::vector<Gpu*>& gpuOf, const Costs& usualCosts);

    /// When a thread next acts; `never` if all are waiting or done.
    double nextEvent() const { return m_due.empty() ? never : m_due.top().first; }
    /// Lets each thread that is due go on, until it has to wait or its clock has passed now.
    void act();
    /// Tells the thread that what it awaits has ended.
    void wake(Index thread) { m_due.emplace(m_simulation.now, thread); }

private:
    /// How far a thread has come in its current step.
    enum class Phase : std::uint8_t { Following, Working, Entering, Issuing, Returning };
    struct ThreadState {
        Index step = none;
        Index hostWork = none; ///< the next of that step
        Phase phase = Phase::Following;
        double clock = 0;
        double entered = 0; ///< its current call
        Milestones::Point awaited{};
        Index calls = 0;
        bool hasLaunched = false;
    };

    bool goOn(Index index);
    bool work(Index index, const Step& step);
    bool mayRunAhead(const Step& step);
    Milestones::Point awaitedBy(const Step& step);
    bool await(Index index, const Costs& costs);
    void issue(ThreadState& thread, const Step& step, const Costs& costs);
    CallCircumstances submitTasks(const Step& step);
    void finishStep(ThreadState& thread, const Step& step);
    std::optional<Milestones::Point> eventOf(Index step) const;
    Milestones::Point endOfSubmitted(Index task) const;

    SimulationState& m_simulation;
    const Program& m_program;
    const std::vector<Gpu*>& m_gpuOf;
    const Costs& m_usualCosts;
    Ordering<Milestones> m_ordering;
    Index m_madeStreams;
    std::vector<ThreadState> m_threads;
    std::vector<Index> m_nextStep; ///< by step: the same thread's next; empty with one thread
    /// By the step that records each, up to the last so far.
    std::vector<std::optional<Milestones::Point>> m_events;
    std::vector<Index> m_lastTask;           ///< by stream
    std::multimap<Index, Index> m_followers; ///< by step: the threads that wait for it to return
    std::multimap<Index, Index> m_joiners;   ///< likewise, by host work
    /// The tasks of the call being issued, and what each waits for.
    std::vector<std::pair<Index, Milestones::Point>> m_submitted;
    MinHeap<Due> m_due;
    bool m_canRunAhead;
    Index m_stepsAhead = 0;
};

} // namespace core
