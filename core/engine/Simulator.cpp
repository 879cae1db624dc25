#include "core/engine/Simulator.h"

#include "core/engine/Host.h"

namespace core {
namespace {

/// Plays the host and the GPUs forward together, from one event to the next.
class EventLoop {
public:
    EventLoop(const Program& program, std::span<const Profile> profiles, Tracing tracing,
              bool keepsAll)
        : m_simulation(program, keepsAll),
          m_costs(tracing == Tracing::On ? &Profile::traced : &Profile::untraced),
          m_gpuOf(makeGpus(profiles)),
          m_host(m_simulation, m_gpuOf, profiles.front().*m_costs)
    {
    }

    Timeline run(const Progress& progress) &&
    {
        constexpr unsigned eventsBetweenChecks = 1U << 16U;
        double& now = m_simulation.now;
        for (unsigned events = 0; now != never; ++events) {
            if (events % eventsBetweenChecks == 0)
                progress.throwIfCancelled();
            // Tasks end first, then the host acts on that, and only then does anything start.
            forEachDueGpu([](Gpu& gpu) { gpu.advance(); });
            tellWaiters();
            if (m_host.nextEvent() <= now)
                m_host.act();
            // A GPU that was given work just now has not been advanced yet.
            forEachDueGpu([](Gpu& gpu) {
                if (gpu.isBehind())
                    gpu.advance();
                gpu.schedule();
            });
            m_due.clear();
            resumeMet();
            tellWaiters();
            // An edit can make ranks wait for each other for ever. The first collective then goes
            // on.
            if (nextEvent() == never && !m_simulation.openMeetings.empty()) {
                m_simulation.met.push_back(*m_simulation.openMeetings.begin());
                resumeMet();
            }
            now = nextEvent();
        }
        m_simulation.timeline.span = std::max(0.0, m_lastEnd - m_firstStart);
        return std::move(m_simulation.timeline);
    }

private:
    /// Returns each stream's GPU.
    std::vector<Gpu*> makeGpus(std::span<const Profile> profiles)
    {
        const std::vector<Index> numbers = numberGpus(m_simulation.program.streams);
        std::vector<std::vector<Index>> streamsOf;
        for (Index stream = 0; stream < numbers.size(); ++stream) {
            streamsOf.resize(std::max<std::size_t>(streamsOf.size(), numbers[stream] + 1));
            streamsOf[numbers[stream]].push_back(stream);
        }
        for (const std::vector<Index>& streams : streamsOf) {
            const Profile& profile = profiles[std::min(m_gpus.size(), profiles.size() - 1)];
            m_gpus.emplace_back(m_simulation, profile, profile.*m_costs, streams,
                                streamsOf.size() > 1 ? static_cast<Index>(m_gpus.size()) : none);
        }
        std::vector<Gpu*> gpuOf(numbers.size());
        std::ranges::transform(numbers, gpuOf.begin(), [&](Index gpu) { return &m_gpus[gpu]; });
        return gpuOf;
    }

    template <typename Use>
    void forEachDueGpu(const Use& use)
    {
        if (m_gpus.size() == 1 && m_gpus[0].nextEvent() <= m_simulation.now)
            use(m_gpus[0]);
        for (MinHeap<Due>& due = m_simulation.dueGpus;
             !due.empty() && due.top().first <= m_simulation.now; due.pop()) {
            if (m_gpus[due.top().second].nextEvent() <= m_simulation.now)
                m_due.insert(due.top().second);
        }
        for (const Index gpu : m_due)
            use(m_gpus[gpu]);
    }

    double nextEvent()
    {
        MinHeap<Due>& due = m_simulation.dueGpus;
        while (!due.empty() && m_gpus[due.top().second].nextEvent() != due.top().first)
            due.pop();
        return std::min(m_host.nextEvent(), m_gpus.size() == 1 ? m_gpus[0].nextEvent()
                                            : due.empty()      ? never
                                                               : due.top().first);
    }

    void resumeMet()
    {
        for (const Index meeting : m_simulation.met) {
            for (const Index task : std::exchange(m_simulation.meetings[meeting], {}).parked)
                m_gpuOf[m_simulation.program.tasks[task].stream]->resume(task);
            m_simulation.openMeetings.erase(meeting);
        }
        m_simulation.met.clear();
    }

    /// Lets go the tasks and threads that waited for the tasks that have just ended.
    void tellWaiters()
    {
        for (const Index task : m_simulation.ended)
            tellWaitersOf(task);
        m_simulation.ended.clear();
    }

    void tellWaitersOf(Index task)
    {
        const std::vector<Task>& tasks = m_simulation.program.tasks;
        if (tasks[task].kind != TaskKind::HostFunction) {
            m_firstStart = std::min(m_firstStart, m_simulation.timeline.tasks[task].start);
            m_lastEnd = m_simulation.now;
        }
        m_simulation.milestones.reach(task, [&](Milestones::Waiter waiter) {
            if (waiter.kind == Milestones::Kind::Thread)
                m_host.wake(waiter.index);
            else
                m_gpuOf[tasks[waiter.index].stream]->release(waiter.index, task);
        });
    }

    SimulationState m_simulation;
    Costs Profile::* m_costs;
    std::vector<Gpu> m_gpus;
    std::vector<Gpu*> m_gpuOf;
    Host m_host;
    std::set<Index> m_due; ///< with several GPUs: those that act at this instant
    double m_firstStart = never;
    double m_lastEnd = 0;
};

} // namespace

Timeline simulate(const Program& program, std::span<const Profile> gpus, Tracing tracing,
                  const Progress& progress)
{
    return EventLoop(program, gpus, tracing, true).run(progress);
}

double simulateSpan(const Program& program, std::span<const Profile> gpus, const Progress& progress)
{
    return EventLoop(program, gpus, Tracing::On, false).run(progress).span;
}

} // namespace core
