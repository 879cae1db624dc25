#include "core/workload/Gpu.h"

#include <cmath>
#include <utility>

namespace core {
namespace {

/// Less work than this is rounding.
constexpr double nothingLeft = 1e-3;
/// The SMs take another kernel's blocks once their places are no fuller than this.
constexpr double roomToSpare = 0.999;
/// A queue that has waited for less than this notices the end sooner.
constexpr double briefTask = 5000;

bool isCopy(const Task& task)
{
    return task.kind == OperationKind::Upload || task.kind == OperationKind::Download;
}

} // namespace

Gpu::Gpu(const Program& program, const Link& link, const Costs& costs, Playout& playout)
    : m_program(program),
      m_hardware(program.hardware),
      m_link(link),
      m_costs(costs),
      m_playout(playout),
      m_kernelQueues(m_hardware.queueing == Queueing::InOrder
                         ? 1
                         : static_cast<std::size_t>(m_hardware.queues)),
      m_copyQueues(std::max<std::size_t>(m_kernelQueues / 2, 1)),
      m_states(program.tasks.size()),
      m_kernelsToStart(std::ranges::count(program.tasks, OperationKind::Kernel, &Task::kind)),
      m_queues(m_kernelQueues + 2 * m_copyQueues)
{
    for (std::size_t i = 0; i < m_states.size(); ++i)
        m_states[i].waitsFor = program.tasks[i].dependencies;
}

bool Gpu::takesInline(Index task) const
{
    const Task& copy = m_program.tasks[task];
    if (copy.kind != OperationKind::Upload || m_hardware.queueing == Queueing::InOrder)
        return false;
    const bool streamIdle = copy.previous == none || m_states[copy.previous].ended;
    return copy.bytes <= (copy.pageable ? 64 * KiB : streamIdle ? 24 * KiB : KiB);
}

Gpu::Path Gpu::pathOf(Index task, bool inlined) const
{
    const OperationKind kind = m_program.tasks[task].kind;
    return kind == OperationKind::Download             ? Path::Down
           : kind == OperationKind::Upload && !inlined ? Path::Up
                                                       : Path::Compute;
}

bool Gpu::switchesEngine(Index task, bool inlined) const
{
    const Index previous = m_program.tasks[task].previous;
    return previous != none && m_states[previous].path != pathOf(task, inlined);
}

std::size_t Gpu::queueOf(Index task) const
{
    const Index stream = m_program.tasks[task].stream;
    const Path path = m_states[task].path;
    if (path == Path::Compute)
        return stream % m_kernelQueues;
    const bool oneQueue = m_hardware.queueing == Queueing::InOrder && m_hardware.copyEngines < 2;
    return m_kernelQueues + (path == Path::Down && !oneQueue ? m_copyQueues : 0) +
           stream % m_copyQueues;
}

void Gpu::submit(Index task, double time, bool inlined)
{
    State& state = m_states[task];
    state.readyAt = time + m_costs.submission;
    state.path = pathOf(task, inlined);
    m_playout.queues[task] = static_cast<Index>(queueOf(task));
    Queue& queue = m_queues[m_playout.queues[task]];
    m_queuesInUse += queue.head == none ? 1 : 0;
    (queue.head == none ? queue.head : m_states[queue.tail].nextInQueue) = task;
    queue.tail = task;
    ++m_unfinished;
}

std::optional<double> Gpu::endOf(Index task) const
{
    return m_states[task].ended ? std::optional(m_playout.tasks[task].end) : std::nullopt;
}

std::optional<double> Gpu::idleSince() const
{
    return m_unfinished == 0 ? std::optional(m_lastEnd) : std::nullopt;
}

Gpu::CopyEngine& Gpu::engineOf(const Task& copy)
{
    return m_engines[m_hardware.copyEngines == 2 && copy.kind == OperationKind::Download ? 1 : 0];
}

double Gpu::gapBetween(Index earlier, Index later) const
{
    const Path path = m_states[later].path;
    if (m_program.tasks[later].kind == OperationKind::Memset &&
        earlier != m_program.tasks[later].previous)
        return m_costs.memsetGap;
    const Interval& ran = m_playout.tasks[earlier];
    if (m_states[earlier].path != path && ran.end - ran.start < briefTask)
        return m_states[later].crowding + m_costs.briefGap;
    if (m_states[earlier].path != path)
        return m_states[later].crowding +
               (path == Path::Compute ? m_costs.toKernelGap : m_costs.toCopyGap);
    if (earlier != m_program.tasks[later].previous)
        return m_costs.crossingGap;
    return path != Path::Compute            ? m_costs.copyGap
           : m_program.tasks[later].inGraph ? m_costs.graphGap
                                            : m_costs.kernelGap;
}

double Gpu::readyTime(Index task) const
{
    const State& state = m_states[task];
    if (state.freedBy == none)
        return state.readyAt;
    return std::max(state.readyAt,
                    m_playout.tasks[state.freedBy].end + gapBetween(state.freedBy, task));
}

bool Gpu::isReady(Index task)
{
    if (task == none || m_states[task].waitsFor > 0)
        return false;
    const double ready = readyTime(task);
    if (ready > m_now)
        m_next = std::min(m_next, ready);
    return ready <= m_now;
}

Gpu::Running Gpu::start(std::size_t queue)
{
    const Index index = m_queues[queue].head;
    const Task& task = m_program.tasks[index];
    m_queues[queue].head = m_states[index].nextInQueue;
    m_queuesInUse -= m_queues[queue].head == none ? 1 : 0;
    m_playout.tasks[index].start = m_now;
    m_kernelsToStart -= task.kind == OperationKind::Kernel ? 1 : 0;
    if (!isCopy(task) || m_states[index].path != Path::Compute)
        return {index, task.time};
    // The data of an inlined upload has come with the command, so no engine has to ask for it.
    return {index, m_link.upload.points.front().nanos +
                       static_cast<double>(task.bytes) / m_link.upload.peakSpeed()};
}

void Gpu::end(Index task)
{
    m_states[task].ended = true;
    m_playout.tasks[task].end = m_lastEnd = m_now;
    --m_unfinished;
    for (Index i = m_program.firstEdges[task]; i < m_program.firstEdges[task + 1]; ++i) {
        State& next = m_states[m_program.edges[i].to];
        --next.waitsFor;
        next.freedBy = task;
        next.crowding = m_costs.crowdingGap * std::log2(std::max(m_queuesInUse, 1));
    }
}

/// An engine stays with a queue while that has work ready, and then takes the next that has.
bool Gpu::startCopy(CopyEngine& engine)
{
    if (engine.copy.task != none || (m_hardware.copyEngines == 0 && !m_kernels.empty()))
        return false;
    for (std::size_t turn = 0; turn < m_queues.size(); ++turn) {
        const std::size_t queue = (engine.queue + turn) % m_queues.size();
        const Index head = m_queues[queue].head;
        if (head == none || !isCopy(m_program.tasks[head]) ||
            &engineOf(m_program.tasks[head]) != &engine || !isReady(head))
            continue;
        if (engine.freeAt > m_now) {
            m_next = std::min(m_next, engine.freeAt);
            return false;
        }
        engine.queue = queue;
        engine.copy = start(queue);
        return true;
    }
    return false;
}

/// A kernel of several waves holds places for the blocks that it has left.
double Gpu::occupancy() const
{
    double places = 0;
    for (const Running& kernel : m_kernels) {
        const KernelDemand& demand = m_program.tasks[kernel.task].demand;
        places += demand.room > 1 ? demand.room * kernel.left / demand.alone : demand.room;
    }
    return places;
}

bool Gpu::startKernel()
{
    m_kernelWaits = false;
    if (std::ssize(m_kernels) >= m_hardware.concurrentKernels ||
        (m_hardware.copyEngines == 0 && m_engines[0].copy.task != none))
        return false;
    std::optional<std::size_t> chosen;
    const auto rank = [&](std::size_t queue) {
        const Index head = m_queues[queue].head;
        return std::pair(!m_program.tasks[head].urgent, readyTime(head));
    };
    for (std::size_t queue = 0; queue < m_kernelQueues; ++queue) {
        const Index head = m_queues[queue].head;
        if (head != none && !isCopy(m_program.tasks[head]) && isReady(head) &&
            (!chosen || rank(queue) < rank(*chosen)))
            chosen = queue;
    }
    if (!chosen)
        return false;
    const bool urgent = m_program.tasks[m_queues[*chosen].head].urgent;
    m_kernelWaits = !urgent && occupancy() > roomToSpare;
    if (!m_kernelWaits)
        m_kernels.insert(urgent ? m_kernels.begin() : m_kernels.end(), start(*chosen));
    return !m_kernelWaits;
}

/// Kernels that are on the SMs whole share them evenly. Of those in waves, the older takes what it
/// can use and the later gets the rest. A zero-copy kernel that writes to the host is a download as
/// far as the link is concerned.
void Gpu::setSpeeds()
{
    Running& first = m_engines[0].copy;
    Running& second = m_engines[1].copy;
    const auto taskOf = [&](const Running& running) -> const Task& {
        return m_program.tasks[running.task];
    };
    const bool uploading = first.task != none && taskOf(first).kind == OperationKind::Upload;
    const bool writesOut = !m_kernels.empty() && taskOf(m_kernels[0]).job.link == LinkUse::Writes;
    const double capacity = uploading && writesOut ? m_link.downloadBeside : 1;

    KernelDemand all;
    for (const Running& kernel : m_kernels) {
        const KernelDemand& demand = taskOf(kernel).demand;
        all.share += demand.share;
        all.smShare += demand.smShare;
        all.depth += demand.depth;
        all.room = std::max(all.room, demand.room);
        all.tail = std::max(all.tail, demand.tail);
    }
    if (m_kernels.size() > 1 && all.depth > 1) {
        // With no kernel left to fill the gaps, the fullest SM sets the pace.
        const double uneven = m_kernelsToStart == 0 ? std::ceil(all.depth - 1e-9) / all.depth : 1;
        all.share = std::max(all.share, all.smShare * uneven + all.tail);
    }
    const double even = capacity / std::max(capacity, all.share);
    double spare = capacity;
    for (Running& kernel : m_kernels) {
        const double share = taskOf(kernel).demand.share;
        kernel.speed = all.room <= 1 ? even : share > spare ? spare / share : 1;
        spare = std::max(0.0, spare - share * kernel.speed);
    }
    const double downward = second.task != none ? 1 : writesOut ? 1 - spare / capacity : 0;
    first.speed = uploading ? std::lerp(1.0, m_link.uploadBeside, downward) : 1;
    second.speed = uploading ? m_link.downloadBeside : 1;
}

double Gpu::schedule()
{
    // A start uncovers the next task of its queue, which may be for another engine.
    for (bool started = true; started;) {
        m_next = never;
        started = startCopy(m_engines[0]);
        started |= startCopy(m_engines[1]);
        started |= startKernel();
    }
    setSpeeds();
    const auto consider = [&](double left, double speed) {
        if (speed > 0)
            m_next = std::min(m_next, std::max(m_now + left / speed, std::nextafter(m_now, never)));
    };
    for (const CopyEngine& engine : m_engines) {
        if (engine.copy.task != none)
            consider(engine.copy.left, engine.copy.speed);
    }
    double draining = 0;
    for (const Running& kernel : m_kernels) {
        consider(kernel.left, kernel.speed);
        if (const KernelDemand& demand = m_program.tasks[kernel.task].demand; demand.room > 1)
            draining += demand.room * kernel.speed / demand.alone;
    }
    if (m_kernelWaits)
        consider(occupancy() - roomToSpare * roomToSpare, draining);
    return m_next;
}

void Gpu::advanceTo(double time)
{
    const double passed = time - std::exchange(m_now, time);
    const auto works = [&](Running& running) {
        running.left -= passed * running.speed;
        const bool done = running.left <= nothingLeft;
        if (done)
            end(running.task);
        return done;
    };
    for (CopyEngine& engine : m_engines) {
        if (engine.copy.task != none && works(engine.copy)) {
            engine.freeAt =
                m_now + (m_states[engine.copy.task].path == Path::Compute ? 0 : m_costs.copyGap);
            engine.copy = {};
        }
    }
    for (Running& kernel : m_kernels) {
        if (works(kernel))
            kernel.task = none;
    }
    std::erase_if(m_kernels, [](const Running& kernel) { return kernel.task == none; });
}

} // namespace core
