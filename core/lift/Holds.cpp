#include "core/lift/Holds.h"

namespace core {
namespace {

/// Goes through the operations by start, and asks of each what held it once it was ready.
class HoldFinder {
public:
    explicit HoldFinder(Schedule& schedule)
        : m_schedule(schedule),
          m_ops(schedule.trace.operations),
          m_slack(longestHandOver + schedule.trace.resolution),
          m_engines(schedule.gpus.size() * unitsPerGpu),
          m_firsts(schedule.gpus.size(), none)
    {
        for (const Profile& gpu : schedule.gpus)
            m_occupancies.emplace_back(gpu, schedule.grids);
    }

    void visit(Index index, bool mayAwaitEvent)
    {
        constexpr std::size_t mostRecent = 64;
        const Operation& op = m_ops[index];
        EngineState& engine = m_engines[m_schedule.unitOf(op)];
        std::erase_if(engine.recent, [&](Index other) { return !isRecent(other, op); });
        judge(index, engine, mayAwaitEvent);
        findBacklog(index);

        if (op.start > engine.busyUntil + m_slack) {
            engine.idle = {engine.busyUntil, op.start};
            engine.afterIdle = index;
        }
        engine.busyUntil = std::max(engine.busyUntil, op.end);
        if (engine.recent.size() == mostRecent)
            engine.recent.erase(std::ranges::min_element(
                engine.recent, {}, [&](Index other) { return m_ops[other].end; }));
        engine.recent.push_back(index);
        if (m_endsLast == none || op.end >= m_ops[m_endsLast].end)
            m_endsLast = index;
    }

private:
    struct EngineState {
        std::vector<Index> recent; ///< running, or just ended
        Nanos busyUntil = 0;
        Span idle; ///< the last such time
        Index afterIdle = none;
    };

    bool isRecent(Index other, const Operation& op) const
    {
        return m_ops[other].end + m_slack >= op.start;
    }

    double roomOf(const Operation& op)
    {
        return m_occupancies[m_schedule.gpuOf[op.stream]]
            .demandOf(taskKindOf(op.kind), op.shape)
            .waves;
    }

    void judge(Index index, const EngineState& engine, bool mayAwaitEvent)
    {
        const Operation& op = m_ops[index];
        Wait& wait = m_schedule.waits[index];
        const Nanos ready = readyAt(m_schedule.trace, op, wait);
        const bool dependent = wait.after != none && m_ops[wait.after].end >= ready;
        const bool known = dependent || op.call != none;
        const bool late = !known || op.start - ready > m_slack;
        wait.hold = dependent ? wait.dependency : Hold::Host;

        if (op.kind == OperationKind::Kernel || op.kind == OperationKind::Memset)
            findFullGpu(op, engine, ready, late, wait);
        else
            findBusyEngine(op, engine, ready, wait);
        if (wait.rival != none || !late || wait.inBlockingCall)
            return;
        // Reasons that the hardware gives come before an event that is only a guess.
        if (findCopyingSms(op, ready, wait) || findHeldSignal(op, wait) ||
            (op.channel != none && findSharedQueue(op, ready, wait)) ||
            findEvent(op, ready, mayAwaitEvent, wait) ||
            (op.channel == none && findSharedQueue(op, ready, wait)) ||
            findCopyingKernel(op, ready, wait))
            return;
        wait.hold = Hold::Unknown;
        wait.rival = op.call == none ? m_endsLast : none;
    }

    /// A trace can begin while the GPU is still busy with earlier work. Its first operation then
    /// starts long after its call, and so may the first of each other stream.
    void findBacklog(Index index)
    {
        const Operation& op = m_ops[index];
        Wait& wait = m_schedule.waits[index];
        Index& first = m_firsts[m_schedule.gpuOf[op.stream]];
        first = std::min(first, index);
        wait.followsBacklog = wait.hold == Hold::Unknown && wait.after == none && op.call != none &&
                              !wait.followsFunction &&
                              op.start - m_schedule.trace.calls[op.call].end > slowCall &&
                              (first == index || m_schedule.waits[first].followsBacklog);
    }

    void findFullGpu(const Operation& op, const EngineState& engine, Nanos ready, bool late,
                     Wait& wait)
    {
        // Blocks do not pack perfectly, and a kernel's last wave takes less than its first.
        constexpr double full = 0.75;
        double room = 0;
        Index nearest = none;
        const auto distance = [&](Index other) { return std::abs(m_ops[other].end - op.start); };
        for (const Index other : engine.recent) {
            const Operation& kernel = m_ops[other];
            if (kernel.end <= ready || !isRecent(other, op) || kernel.stream == op.stream ||
                (!late && kernel.end > op.start))
                continue;
            room += roomOf(kernel);
            if (nearest == none || distance(other) < distance(nearest))
                nearest = other;
        }
        if (room >= full) {
            wait.hold = Hold::FullGpu;
            wait.rival = nearest;
        }
    }

    void findBusyEngine(const Operation& op, const EngineState& engine, Nanos ready,
                        Wait& wait) const
    {
        if (isMigration(m_schedule.trace, op))
            return;
        for (const Index other : engine.recent) {
            const Operation& copy = m_ops[other];
            if (copy.stream != op.stream && copy.end > ready &&
                copy.end <= op.start + clockError + m_schedule.trace.resolution) {
                wait.hold = Hold::CopyEngine;
                wait.rival = other;
            }
        }
        // The engine stood idle while this copy was ready, to serve an earlier one first.
        if (wait.rival == none || op.call == none || engine.afterIdle == none ||
            engine.idle.end - std::max(ready, engine.idle.start) <= m_slack)
            return;
        const Operation& ahead = m_ops[engine.afterIdle];
        const bool channels = op.channel != none && ahead.channel != none;
        if (ahead.call < op.call && (!channels || op.channel == ahead.channel) &&
            m_schedule.waits[engine.afterIdle].after != wait.after)
            wait.hold = channels && m_schedule.hardwareOf(op).copyEngines != 1 ? Hold::SharedQueue
                                                                               : Hold::IssueOrder;
    }

    /// The last to start of the recent operations in other streams of its GPU that `fits` accepts.
    template <typename Fits>
    Index findRecent(const Operation& op, const Fits& fits) const
    {
        const Index firstEngine = m_schedule.unitOf(op) / unitsPerGpu * unitsPerGpu;
        Index found = none;
        for (Index engine = firstEngine; engine < firstEngine + unitsPerGpu; ++engine) {
            for (const Index other : m_engines[engine].recent) {
                if (isRecent(other, op) && m_ops[other].stream != op.stream &&
                    (found == none || other > found) && fits(other))
                    found = other;
            }
        }
        return found;
    }

    /// The same, of those that were issued before `op`.
    template <typename Fits>
    Index findEarlier(const Operation& op, const Fits& fits) const
    {
        return findRecent(op,
                          [&](Index other) { return m_ops[other].call <= op.call && fits(other); });
    }

    /// With no copy engine the SMs do the copying, so copies and kernels wait for each other.
    bool findCopyingSms(const Operation& op, Nanos ready, Wait& wait) const
    {
        if (m_schedule.hardwareOf(op).copyEngines > 0)
            return false;
        wait.rival = findRecent(op, [&](Index other) {
            return m_ops[other].end > ready && m_ops[other].end <= op.start;
        });
        wait.hold = Hold::FullGpu;
        return wait.rival != none;
    }

    /// The driver makes a copy within the GPU with a kernel of its own, which needs room too.
    bool findCopyingKernel(const Operation& op, Nanos ready, Wait& wait)
    {
        if (op.kind != OperationKind::OtherCopy || op.peer || op.target != MemoryKind::Device ||
            m_schedule.hardwareOf(op).queueing != Queueing::HyperQ)
            return false;
        const Index sms = m_schedule.unitOf(op) / unitsPerGpu * unitsPerGpu;
        findFullGpu(op, m_engines[sms], ready, true, wait);
        return wait.rival != none;
    }

    /// A graph's edges are events of a kind, and few traces have them.
    bool findEvent(const Operation& op, Nanos ready, bool mayAwaitEvent, Wait& wait) const
    {
        const Index source = findEarlier(op, [&](Index other) {
            const bool inOneGraph =
                op.call != none && m_ops[other].call == op.call && !wait.hasEdges;
            return (mayAwaitEvent || inOneGraph) && m_ops[other].end > ready &&
                   m_ops[other].end <= op.start;
        });
        if (source != none)
            wait = {.after = source,
                    .event = source,
                    .dependency = Hold::Event,
                    .hold = Hold::Event,
                    .inferred = true};
        return source != none;
    }

    /// Before Hyper-Q, the copy engines heard of kernels issued back to back only when the last
    /// ended.
    bool findHeldSignal(const Operation& op, Wait& wait) const
    {
        const bool inOrder = m_schedule.hardwareOf(op).queueing == Queueing::InOrder;
        if (!inOrder || op.kind == OperationKind::Kernel || wait.after == none ||
            m_ops[wait.after].kind != OperationKind::Kernel)
            return false;
        wait.rival = findEarlier(op, [&](Index other) {
            return m_ops[other].kind == OperationKind::Kernel && m_ops[other].end <= op.start;
        });
        wait.hold = Hold::IssueOrder;
        return wait.rival != none;
    }

    /// A queue lets an operation go as soon as the one ahead of it has started.
    bool findSharedQueue(const Operation& op, Nanos ready, Wait& wait) const
    {
        if (op.call == none)
            return false;
        const Index ahead = findEarlier(op, [&](Index index) {
            const Operation& other = m_ops[index];
            const bool justStarted = other.start + m_slack >= op.start && other.start > ready &&
                                     m_schedule.waits[index].blocker() != none;
            if (op.channel != none)
                return other.channel == op.channel && justStarted;
            return justStarted && other.kind == op.kind &&
                   m_schedule.waits[index].hold != Hold::Unknown;
        });
        if (ahead != none) {
            wait.hold = Hold::SharedQueue;
            wait.rival = ahead;
        }
        return ahead != none;
    }

    Schedule& m_schedule;
    const std::vector<Operation>& m_ops;
    Nanos m_slack;
    std::vector<EngineState> m_engines;   ///< by unit
    std::vector<Occupancy> m_occupancies; ///< by GPU
    std::vector<Index> m_firsts;          ///< by GPU: its first operation
    Index m_endsLast = none;
};

} // namespace

void findHolds(Schedule& schedule, const std::vector<bool>& mayAwaitEvent)
{
    HoldFinder finder(schedule);
    for (Index op = 0; op < schedule.waits.size(); ++op)
        finder.visit(op, mayAwaitEvent[op]);
}

} // namespace core
