#include "core/engine/Gpu.h"

#include <cmath>
#include <utility>

namespace core {
namespace {

/// Less work than this is rounding.
constexpr double nothingLeft = 1e-3;
/// The SMs take another kernel's blocks once their slots are no fuller than this.
constexpr double fullAt = 0.999;

} // namespace

Gpu::Gpu(SimulationState& simulation, const Profile& profile, const Costs& costs,
         const std::vector<Index>& streams, Index number)
    : m_simulation(simulation),
      m_program(simulation.program),
      m_profile(profile),
      m_hardware(profile.hardware),
      m_costs(costs),
      m_occupancy(profile, m_program.grids),
      m_number(number),
      m_dealt(m_program.streams.size(), {none, none, none})
{
    dealQueues(streams);
    // Only a kernel that comes with its own Demand needs this count, and counting takes time.
    if (std::ranges::any_of(m_program.grids, [](const Grid& grid) { return !!grid.demand; })) {
        m_kernelsToStart = std::ranges::count_if(m_program.tasks, [&](const Task& task) {
            return task.kind == TaskKind::Kernel && m_dealt[task.stream][0] != none;
        });
    }
    if (m_hardware.queueing == Queueing::InOrder)
        m_runOf.resize(m_program.tasks.size());
    if (m_hardware.isIdeal)
        m_turns.resize(m_program.tasks.size());
}

/// Each context has its own queues, and the driver deals its streams to them in turn. Without
/// Hyper-Q there is one queue for each engine.
void Gpu::dealQueues(const std::vector<Index>& streams)
{
    const bool inOrder = m_hardware.queueing == Queueing::InOrder;
    auto forKernels =
        static_cast<Index>(inOrder ? 1 : m_program.queues.value_or(m_hardware.queues));
    if (m_hardware.isIdeal && forKernels == mostQueues)
        forKernels = std::max(forKernels, 2 * static_cast<Index>(streams.size()));
    const Index forCopies = std::max<Index>(forKernels / 2, 1);
    const Index toDownloads = inOrder && m_hardware.copyEngines < 2 ? 0 : forCopies;
    m_queuesPerContext = forKernels + 2 * forCopies;
    struct Context {
        Index firstQueue;
        Index streams = 0;
    };
    std::map<std::pair<std::uint32_t, std::uint32_t>, Context> contexts;
    for (const Index stream : streams) {
        const StreamKey& key = m_program.streams[stream].key;
        const auto [found, isNew] =
            contexts.try_emplace({key.process, key.context}, Context{m_dealtQueues});
        m_dealtQueues += isNew ? m_queuesPerContext : 0;
        const Index turn = found->second.streams++;
        const Index uploads = found->second.firstQueue + forKernels + turn % forCopies;
        m_dealt[stream] = {found->second.firstQueue + turn % forKernels, uploads,
                           uploads + toDownloads};
    }
}

bool Gpu::takesInline(const Task& task, Index before) const
{
    if (task.kind != TaskKind::Upload || m_hardware.queueing == Queueing::InOrder ||
        m_hardware.isIdeal)
        return false;
    if (task.queue != none)
        return task.inlined;
    // The limits that the CUDA 13 driver shows.
    const bool streamIdle = m_simulation.milestones.isReached({before});
    return task.bytes > 0 && task.bytes <= (task.isPageable() ? 64 * KiB
                                            : streamIdle      ? 24 * KiB
                                                              : KiB);
}

/// A host function runs on the CPU, and pages migrate beside all else.
bool Gpu::usesHardware(const Task& task) const
{
    return task.kind != TaskKind::HostFunction &&
           m_program.streams[task.stream].kind != StreamKind::Migrations;
}

void Gpu::enqueue(Index index)
{
    const Task& task = m_program.tasks[index];
    TaskState& state = m_simulation.states[index];
    state.isHead = true;
    if (!m_turns.empty())
        m_turns[index] = m_issued++;
    if (!usesHardware(task))
        return;
    const bool inOrder = m_hardware.queueing == Queueing::InOrder;
    const Index number = task.queue != none && !inOrder && !m_hardware.isIdeal
                             ? m_dealtQueues + task.queue
                             : m_dealt[task.stream][static_cast<std::size_t>(state.route)];
    state.queue = number;
    if (!m_simulation.timeline.channels.empty())
        m_simulation.timeline.channels[index] =
            number < m_dealtQueues ? number % m_queuesPerContext : m_queuesPerContext + task.queue;
    if (number >= m_queues.size())
        m_queues.resize(number + 1);
    Queue& queue = m_queues[number];
    state.isHead = queue.head == none;
    m_queuesInUse += state.isHead ? 1 : 0;
    (state.isHead ? queue.head : m_simulation.states[queue.tail].nextInQueue) = index;
    queue.tail = index;

    if (inOrder && task.kind == TaskKind::Kernel) {
        if (!m_runIsOpen)
            m_lastOfRun.emplace_back();
        m_lastOfRun.back() = index;
        m_runOf[index] = static_cast<Index>(m_lastOfRun.size() - 1);
    }
    m_runIsOpen = task.kind == TaskKind::Kernel;
}

/// To let them run side by side, a GPU without Hyper-Q tells its copy engines of kernels issued
/// back to back only once the last of them has ended. Returns that kernel, or else `by`.
Index Gpu::kernelThatSignals(Index task, Index by) const
{
    if (m_hardware.queueing != Queueing::InOrder || m_hardware.concurrentKernels == 1 ||
        m_hardware.isIdeal || by == none)
        return by;
    const Task& earlier = m_program.tasks[by];
    const bool holds = earlier.kind == TaskKind::Kernel && usesHardware(earlier) &&
                       m_dealt[earlier.stream][0] != none &&
                       m_program.tasks[task].kind != TaskKind::Kernel &&
                       usesHardware(m_program.tasks[task]);
    return holds ? m_lastOfRun[m_runOf[by]] : by;
}

void Gpu::release(Index task, Index by)
{
    Milestones& milestones = m_simulation.milestones;
    const Milestones::Point signal =
        milestones.join({by}, {kernelThatSignals(task, by)}, Tie::Stream);
    if (!milestones.isReached(signal)) {
        milestones.notify(signal, {Milestones::Kind::Task, task});
        return;
    }
    TaskState& state = m_simulation.states[task];
    state.isFree = true;
    state.freedBy = signal.index;
    if (state.isHead)
        admit(task);
}

double Gpu::readyTime(Index index) const
{
    const TaskState& state = m_simulation.states[index];
    const Task& task = m_program.tasks[index];
    const double delay =
        task.kind == TaskKind::HostFunction && task.time > 0 ? m_program.functionDelay : 0;
    if (state.freedBy == none)
        return state.arrives + delay;
    const Task& earlier = m_program.tasks[state.freedBy];
    const TaskState& earlierState = m_simulation.states[state.freedBy];
    const Interval& ran = m_simulation.timeline.tasks[state.freedBy];
    if (!usesHardware(task) || !usesHardware(earlier) || task.overlap > 0)
        return std::max(state.arrives, ran.end) + delay;
    const HandOver handOver{.from = earlierState.route,
                            .to = state.route,
                            .earlierTime = ran.end - ran.start,
                            .sameStream = earlier.stream == task.stream,
                            .toMemset = task.kind == TaskKind::Memset,
                            .inGraph = state.inGraph};
    double gap = m_costs.*handOver.gap();
    if (handOver.feelsCrowding() && m_costs.crowdingGap > 0 && earlierState.queuesInUseAtEnd > 1)
        gap += m_costs.crowdingGap * std::log2(earlierState.queuesInUseAtEnd);
    return std::max(state.arrives, ran.end + gap);
}

/// The task is free, and at the head of its queue.
void Gpu::admit(Index task)
{
    const double ready = readyTime(task);
    m_soon.push({0, ready, m_turns.empty() ? task : m_turns[task], task});
    setNextEvent(std::min(m_nextEvent, std::max(ready, m_simulation.now)));
}

void Gpu::setNextEvent(double time)
{
    m_nextEvent = time;
    if (m_number != none && time != never)
        m_simulation.dueGpus.emplace(time, m_number);
}

void Gpu::resume(Index task)
{
    if (isBehind())
        advance();
    m_simulation.states[task].isParked = false;
    m_loadChanged = true;
    setNextEvent(m_simulation.now);
}

/// For a task that uses no hardware. One thread of the driver runs all host functions in turn.
void Gpu::startFunction(Index index)
{
    const Task& task = m_program.tasks[index];
    double& start = m_simulation.timeline.tasks[index].start = m_simulation.now;
    if (task.kind == TaskKind::HostFunction && task.time > 0 && !task.hasOwnThread &&
        !m_hardware.isIdeal) {
        double& free = m_simulation.functionsEnd[m_program.streams[task.stream].key.process];
        start = std::max(start, free);
        free = start + task.time;
    }
    m_delays.emplace(start + task.time, index);
}

/// Hands the tasks that are ready by now to the units that will run them.
void Gpu::collectReady()
{
    for (; !m_soon.empty() && m_soon.top().since <= m_simulation.now; m_soon.pop()) {
        const auto [priority, since, turn, index] = m_soon.top();
        const Task& task = m_program.tasks[index];

        const Unit unit = unitOf(task, m_hardware);
        if (!usesHardware(task)) {
            startFunction(index);
        } else if (unit == Unit::Sms) {
            m_readyKernels.push({m_program.streams[task.stream].priority, since, turn, index});
        } else {
            // The heap gives them first come, first served, which is all that the ideal GPU goes
            // by.
            const Index queue = m_hardware.isIdeal ? ++m_tickets : m_simulation.states[index].queue;
            auto& ready = m_engines[static_cast<std::size_t>(unit)].ready;
            ready.emplace(std::ranges::lower_bound(ready, std::pair(queue, index)), queue, index);
            ++m_readyCopies;
        }
    }
}

/// An engine stays with a queue while that has work ready, and then takes the next that has. So
/// copies do not run in the order in which they were issued.
bool Gpu::startCopy(CopyEngine& engine)
{
    if (engine.ready.empty() || engine.busy || engine.freeAt > m_simulation.now)
        return false;
    // With no copy engine, the SMs do the copying.
    if (m_hardware.copyEngines == 0 && !m_load.kernels().empty())
        return false;
    const auto yields = [&](Index task) { return givesWay(m_program.tasks[task], m_hardware); };
    const auto mayStart = [&](const auto& one) { return !engine.isStaging || !yields(one.second); };
    const auto next = std::ranges::lower_bound(engine.ready, std::pair(engine.lastQueue, Index{0}));
    auto chosen = std::find_if(next, engine.ready.end(), mayStart);
    if (chosen == engine.ready.end())
        chosen = std::ranges::find_if(engine.ready, mayStart);
    if (chosen == engine.ready.end())
        return false;
    const auto [queue, task] = *chosen;
    engine.ready.erase(chosen);
    --m_readyCopies;
    engine.lastQueue = queue;
    (yields(task) ? engine.isStaging : engine.busy) = true;
    start(task);
    return true;
}

/// What a kernel of this priority must wait for. It goes ahead of less urgent kernels' blocks. A
/// kernel in waves counts for the blocks that it has left, so its last wave lets the next one in.
Gpu::BlockSlots Gpu::slotsAgainst(int priority) const
{
    BlockSlots blocks;
    for (const Running& kernel : m_load.kernels()) {
        if (kernel.priority > priority) {
            blocks.taken += kernel.kept();
            continue;
        }
        const double waves = kernel.demand->waves;
        if (waves <= 1) {
            blocks.taken += waves;
            continue;
        }
        const double perNano = waves / std::max(m_program.tasks[kernel.task].time, nothingLeft);
        blocks.taken += perNano * kernel.left;
        blocks.freeing += perNano * kernel.speed;
    }
    return blocks;
}

/// How full the slots for blocks may be for this task to start. A kernel that only holds SMs leaves
/// room for the driver's own small kernels, once all of its blocks have a place.
double Gpu::limitFor(Index task) const
{
    const bool fitsBeside = m_program.tasks[task].kind != TaskKind::Kernel && !m_hardware.isIdeal &&
                            !m_load.kernels().empty() && m_load.kernels().front().demand->holdsSms;
    return fitsBeside ? 1 / fullAt : fullAt;
}

bool Gpu::startKernel()
{
    const Index task = m_readyKernels.top().task;
    if (std::ssize(m_load.kernels()) >= m_hardware.concurrentKernels ||
        (m_hardware.copyEngines == 0 && !m_load.copies().empty()) ||
        slotsAgainst(m_readyKernels.top().priority).taken > limitFor(task))
        return false;

    m_readyKernels.pop();
    start(task);
    return true;
}

void Gpu::start(Index index)
{
    const Task& task = m_program.tasks[index];
    TaskState& state = m_simulation.states[index];
    std::vector<Interval>& times = m_simulation.timeline.tasks;
    times[index].start = m_simulation.now;
    if (task.overlap > 0 && state.freedBy != none)
        times[index].start =
            std::min(m_simulation.now, std::max({m_simulation.now - task.overlap * task.time,
                                                 times[state.freedBy].start, state.arrives}));
    if (task.meeting != none && m_simulation.meetings[task.meeting].missing > 0) {
        MeetingState& meeting = m_simulation.meetings[task.meeting];
        state.isParked = --meeting.missing > 0;
        if (state.isParked) {
            meeting.parked.push_back(index);
            m_simulation.openMeetings.insert(task.meeting);
        } else {
            m_simulation.met.push_back(task.meeting);
        }
    }
    if (m_kernelsToStart && task.kind == TaskKind::Kernel)
        --*m_kernelsToStart;

    double time = task.time;
    // The data has come with the command, so no engine has to ask the host for it.
    if (task.kind == TaskKind::Upload && state.route == Route::Kernels && task.queue == none) {
        const Curve& uploads = m_profile.link.upload;
        time = uploads.points.front().nanos + static_cast<double>(task.bytes) / uploads.peakSpeed();
    }
    m_load.add({.task = index,
                .kind = task.kind,
                .unit = unitOf(task, m_hardware),
                .givesWay = givesWay(task, m_hardware),
                .priority = m_program.streams[task.stream].priority,
                .demand = &m_occupancy.demandOf(task),
                .left = time});
    m_loadChanged = true;

    const Index next = m_queues[state.queue].head = state.nextInQueue;
    if (next == none) {
        --m_queuesInUse;
        return;
    }
    m_simulation.states[next].isHead = true;
    if (m_simulation.states[next].isFree)
        admit(next);
}

void Gpu::schedule()
{
    // A start uncovers the next task of its queue, which may be for another unit.
    for (bool started = true; started;) {
        started = false;
        collectReady();
        for (std::size_t unit = 1; m_readyCopies > 0 && unit < unitsPerGpu; ++unit) {
            if (startCopy(m_engines[unit])) {
                started = true;
                collectReady();
            }
        }
        started |= !m_readyKernels.empty() && startKernel();
    }
    if (std::exchange(m_loadChanged, false))
        m_load.shareOut(m_profile, m_kernelsToStart != 0);
    if (!m_simulation.openMeetings.empty())
        m_load.halt([this](Index task) { return m_simulation.states[task].isParked; });
    setNextEvent(findNextEvent());
}

double Gpu::findNextEvent() const
{
    const double now = m_simulation.now;
    double next = std::min(m_soon.empty() ? never : m_soon.top().since,
                           m_delays.empty() ? never : m_delays.top().first);
    for (std::size_t unit = 1; m_readyCopies > 0 && unit < unitsPerGpu; ++unit) {
        const CopyEngine& engine = m_engines[unit];
        if (!engine.ready.empty() && !engine.busy && engine.freeAt > now)
            next = std::min(next, engine.freeAt);
    }
    if (m_load.tasks().empty())
        return next;
    double soonest = never;
    for (const Running& task : m_load.tasks()) {
        if (task.speed > 0)
            soonest = std::min(soonest, task.speed == 1 ? task.left : task.left / task.speed);
    }
    if (!m_readyKernels.empty()) {
        // The aim lies a little past the limit, so that rounding cannot leave it just short.
        const BlockSlots blocks = slotsAgainst(m_readyKernels.top().priority);
        const double limit = limitFor(m_readyKernels.top().task);
        if (blocks.taken > limit && blocks.freeing > 0)
            soonest = std::min(soonest, (blocks.taken - limit * fullAt) / blocks.freeing);
    }
    // Late in a long run, a tiny step could be lost in rounding and time would stand still.
    const double then = now + soonest;
    return std::min(next, then > now ? then : std::nextafter(now, never));
}

void Gpu::end(Index task)
{
    m_simulation.timeline.tasks[task].end = m_simulation.now;
    m_simulation.states[task].queuesInUseAtEnd =
        static_cast<std::uint16_t>(std::min<std::size_t>(m_queuesInUse, UINT16_MAX));
    m_simulation.ended.push_back(task);
}

void Gpu::advance()
{
    const double now = m_simulation.now;
    const double passed = now - std::exchange(m_advancedTo, now);
    m_load.removeIf([&](Running& task) {
        task.left -= passed * task.speed;
        if (task.left > nothingLeft || m_simulation.states[task.task].isParked)
            return false;
        end(task.task);
        m_loadChanged = true;
        if (task.unit != Unit::Sms) {
            CopyEngine& engine = m_engines[static_cast<std::size_t>(task.unit)];
            const bool inlined = m_simulation.states[task.task].route == Route::Kernels;
            (task.givesWay ? engine.isStaging : engine.busy) = false;
            engine.freeAt = now + (inlined ? 0 : m_costs.copyGap);
        }
        return true;
    });
    for (; !m_delays.empty() && m_delays.top().first <= now; m_delays.pop())
        end(m_delays.top().second);
}

} // namespace core
