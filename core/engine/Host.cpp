#include "core/engine/Host.h"

#include <utility>

namespace core {

Host::Host(SimulationState& simulation, const std::vector<Gpu*>& gpuOf, const Costs& usualCosts)
    : m_simulation(simulation),
      m_program(simulation.program),
      m_gpuOf(gpuOf),
      m_usualCosts(usualCosts),
      m_ordering(m_program.streams, simulation.milestones),
      m_madeStreams(static_cast<Index>(std::ranges::count_if(
          m_program.streams, [](const Stream& one) { return one.kind != StreamKind::Default; }))),
      m_threads(m_program.threads.size()),
      m_lastTask(m_program.streams.size(), none),
      m_canRunAhead(m_threads.size() == 1 && std::ranges::all_of(gpuOf, [](const Gpu* gpu) {
                        return gpu->costs().crowdingGap == 0;
                    }))
{
    if (m_threads.size() > 1)
        m_nextStep.resize(m_program.steps.size());
    else if (!m_program.steps.empty())
        m_threads.front().step = 0;
    for (auto step = static_cast<Index>(m_nextStep.size()); step-- > 0;)
        m_nextStep[step] = std::exchange(m_threads[m_program.steps[step].thread].step, step);
    for (Index thread = 0; thread < m_threads.size(); ++thread)
        m_due.emplace(0, thread);
}

void Host::act()
{
    while (!m_due.empty() && m_due.top().first <= m_simulation.now) {
        const Index thread = m_due.top().second;
        m_due.pop();
        while (m_threads[thread].step != none && goOn(thread)) {
        }
    }
}

/// Calls take effect in the order in which threads enter them, so a thread normally stops until the
/// simulation has caught up with its clock. A lone thread need not, as long as nothing depends on
/// the GPU's state at the instant of the call. The result is the same, and comes sooner.
bool Host::mayRunAhead(const Step& step)
{
    constexpr Index mostAhead = 256; // so that their state stays in the CPU's cache
    const bool mayInline = step.task != none &&
                           m_program.tasks[step.task].kind == TaskKind::Upload &&
                           m_program.tasks[step.task].queue == none;
    return m_canRunAhead && !mayInline && ++m_stepsAhead % mostAhead != 0;
}

/// Takes the thread through the rest of its step. False if it has to stop on the way. It has then
/// left word with whatever will let it go on.
bool Host::goOn(Index index)
{
    ThreadState& thread = m_threads[index];
    const Step& step = m_program.steps[thread.step];
    const Costs& costs = step.stream == none ? m_usualCosts : m_gpuOf[step.stream]->costs();
    switch (thread.phase) {
    case Phase::Following:
        if (step.follows != none) {
            const double returned = m_simulation.timeline.steps[step.follows].end;
            if (returned == never) {
                m_followers.emplace(step.follows, index);
                return false;
            }
            thread.clock = std::max(thread.clock, returned);
        }
        thread.hostWork = step.hostWork;
        thread.phase = Phase::Working;
        [[fallthrough]];
    case Phase::Working:
        if (thread.hostWork != none && !work(index, step))
            return false;
        thread.clock += step.work;
        thread.entered = thread.clock;
        thread.clock += step.isLockedOut ? step.staging : 0;
        if (thread.clock > m_simulation.now && !mayRunAhead(step)) {
            thread.phase = Phase::Entering;
            m_due.emplace(thread.clock, index);
            return false;
        }
        [[fallthrough]];
    case Phase::Entering:
        if (!m_nextStep.empty())
            m_simulation.timeline.entered.push_back(thread.step);
        thread.awaited = step.awaitsFirst ? awaitedBy(step) : Milestones::Point();
        thread.phase = Phase::Issuing;
        [[fallthrough]];
    case Phase::Issuing:
        if (step.awaitsFirst && !await(index, costs))
            return false;
        issue(thread, step, costs);
        thread.awaited = step.awaitsFirst ? Milestones::Point() : awaitedBy(step);
        thread.phase = Phase::Returning;
        [[fallthrough]];
    case Phase::Returning:
        if (thread.awaited.index != none && !await(index, costs))
            return false;
        finishStep(thread, step);
        thread.phase = Phase::Following;
    }
    return true;
}

/// Times the parts of the step's work. The clock stays at the work's start, but for the time that
/// the thread waits for others. False if one of those has not come far enough yet.
bool Host::work(Index index, const Step& step)
{
    ThreadState& thread = m_threads[index];
    std::vector<Interval>& times = m_simulation.timeline.hostWork;
    for (; thread.hostWork != none; thread.hostWork = m_program.hostWork[thread.hostWork].next) {
        const HostWork& part = m_program.hostWork[thread.hostWork];
        if (part.after != none && times[part.after].end == never) {
            m_joiners.emplace(part.after, index);
            return false;
        }
        const double start = step.workUntil(part.start);
        if (part.after != none)
            thread.clock = std::max(thread.clock, times[part.after].end - start);
        times[thread.hostWork] = {thread.clock + start, thread.clock + step.workUntil(part.end)};
        while (const auto joiner = m_joiners.extract(thread.hostWork))
            wake(joiner.mapped());
    }
    return true;
}

std::optional<Milestones::Point> Host::eventOf(Index step) const
{
    return step < m_events.size() ? m_events[step] : std::nullopt;
}

/// As with an event that is not recorded yet, nothing waits for a task that is not submitted yet.
Milestones::Point Host::endOfSubmitted(Index task) const
{
    return {task != none && m_simulation.states[task].arrives != never ? task : none};
}

Milestones::Point Host::awaitedBy(const Step& step)
{
    switch (step.awaits) {
    case Await::Nothing: break;
    case Await::OwnTask: return endOfSubmitted(step.task);
    case Await::Stream: return m_ordering.before(step.stream);
    case Await::Device: return m_ordering.endOfContext(step.stream);
    case Await::Event: return eventOf(step.waitsFor).value_or(Milestones::Point());
    case Await::Task: return endOfSubmitted(step.waitsFor);
    }
    return {};
}

/// Moves the thread's clock past what it awaits. False if that has not ended yet.
bool Host::await(Index index, const Costs& costs)
{
    ThreadState& thread = m_threads[index];
    Milestones& milestones = m_simulation.milestones;
    if (!milestones.isReached(thread.awaited)) {
        milestones.notify(thread.awaited, {Milestones::Kind::Thread, index});
        return false;
    }
    if (const Index last = milestones.lastTask(thread.awaited); last != none)
        thread.clock = std::max(
            thread.clock, m_program.steps[thread.step].notices(
                              thread.entered, m_simulation.timeline.tasks[last].end + costs.wake));
    return true;
}

/// Puts the step's tasks in their streams and queues, and notes what that cost the driver.
CallCircumstances Host::submitTasks(const Step& step)
{
    CallCircumstances found;
    m_submitted.clear();
    for (Index index = step.task; index != none; index = m_program.tasks[index].next) {
        const Task& task = m_program.tasks[index];
        const Index before = std::exchange(m_lastTask[task.stream], index);
        TaskState& state = m_simulation.states[index];
        state.inGraph = step.action == Action::GraphLaunch;
        // The driver inlines only a call's sole copy. One whose queue is given says itself.
        const bool isLone = index == step.task && task.next == none;
        found.inlined =
            (isLone || task.queue != none) && m_gpuOf[task.stream]->takesInline(task, before);
        state.route = routeOf(task.kind, found.inlined);
        state.arrives = 0; // It counts as submitted from here on. `issue` sets the time.

        if (state.inGraph)
            m_ordering.enterGraph(step.stream, task.stream, step.handle);
        Milestones::Point ready = m_ordering.before(task.stream);
        for (const Edge& edge : m_program.edges[task.edges])
            ready = m_simulation.milestones.join(ready, endOfSubmitted(edge.task), Tie::Event);
        m_submitted.emplace_back(index, ready);
        found.fenced += m_ordering.add(task.stream, {index});
        found.firstInStream |= before == none;
        found.routeChanges += before != none && m_simulation.states[before].route != state.route;
        ++found.tasks;
    }
    m_ordering.endGraph();
    return found;
}

/// Does the call's own work: its effect on streams and events, and its time on the thread's clock.
void Host::issue(ThreadState& thread, const Step& step, const Costs& costs)
{
    if (step.action == Action::RecordEvent && step.stream != none) {
        m_events.resize(std::max<std::size_t>(m_events.size(), thread.step + 1));
        m_events[thread.step] = m_ordering.record(step.stream);
    } else if (step.action == Action::WaitEvent && step.stream != none) {
        // An event that a trace does not name most likely had a record.
        if (const auto event = eventOf(step.waitsFor); event || step.waitKind == WaitKind::Guessed)
            m_ordering.waitFor(step.stream, event.value_or(Milestones::Point()));
    }

    CallCircumstances given = submitTasks(step);
    given.streams = m_madeStreams;
    given.earlierCalls = thread.calls++;
    const bool launches = step.action == Action::Launch || step.action == Action::LibraryCall ||
                          step.action == Action::GraphLaunch;
    given.firstLaunch = launches && !std::exchange(thread.hasLaunched, true);
    const double entered = thread.clock;
    thread.clock += (step.cost ? *step.cost : callCost(step, m_program, given, costs)) +
                    (step.isLockedOut ? 0 : step.staging);

    Milestones& milestones = m_simulation.milestones;
    for (const auto& [index, dependency] : m_submitted) {
        const Task& task = m_program.tasks[index];
        Gpu& gpu = *m_gpuOf[task.stream];
        // A graph's opening upload goes ahead while the driver still writes out its kernels.
        const bool goesAhead = step.action == Action::GraphLaunch && !step.cost &&
                               index == step.task && task.kind == TaskKind::Upload;
        m_simulation.states[index].arrives =
            (goesAhead ? entered + costs.graphCall : thread.clock - task.lead) +
            gpu.costs().submission;
        gpu.enqueue(index);
        if (milestones.isReached(dependency))
            gpu.release(index, milestones.lastTask(dependency));
        else
            milestones.notify(dependency, {Milestones::Kind::Task, index});
    }
}

void Host::finishStep(ThreadState& thread, const Step& step)
{
    thread.clock = std::max(thread.entered, thread.clock + step.epilogue);
    if (!m_simulation.timeline.steps.empty())
        m_simulation.timeline.steps[thread.step] = {thread.entered, thread.clock};
    if (!m_followers.empty()) {
        while (const auto follower = m_followers.extract(thread.step))
            wake(follower.mapped());
    }
    if (!m_nextStep.empty())
        thread.step = m_nextStep[thread.step];
    else if (++thread.step == m_program.steps.size())
        thread.step = none;
}

} // namespace core
