#include "core/diagnosis/Schedule.h"

#include "core/diagnosis/Ordering.h"
#include "core/trace/Activity.h"

#include <utility>

namespace core {
namespace {

/// Returns, by operation, whether its stream may have waited for an event that the trace does not
/// name.
std::vector<bool> findDependencies(Schedule& schedule)
{
    const Trace& trace = schedule.trace;
    std::vector<bool> unsure(trace.operations.size());
    std::vector<Index> seenWaits(trace.streams.size());
    Index unknownWaits = 0;
    Ordering ordering(schedule.rules);
    for (Index call = 0; call <= trace.calls.size(); ++call) {
        if (!ordering.pass(call) && call < trace.calls.size() &&
            schedule.steps[call].type == CallType::EventWait)
            ++unknownWaits;
        for (const Index index : schedule.submissions.at(call)) {
            const Operation& op = trace.operations[index];
            const auto [ending, hold] = ordering.before(op.stream);
            Wait& wait = schedule.waits[index];
            wait.after = ending.op < index ? ending.op : none;
            wait.dependency = hold;
            wait.inBlockingCall = op.call != none && schedule.steps[call].awaited == index;
            // A graph's edges are events of a kind.
            unsure[index] = std::exchange(seenWaits[op.stream], unknownWaits) != unknownWaits ||
                            (op.call != none && schedule.steps[call].type == CallType::GraphLaunch);
            ordering.add(op.stream, {op.end, index});
        }
    }
    schedule.hasUnknownEvents = unknownWaits > 0;
    return unsure;
}

/// Goes through the operations by start, and asks of each what held it once it was ready.
class HoldFinder {
public:
    explicit HoldFinder(Schedule& schedule)
        : m_schedule(schedule),
          m_ops(schedule.trace.operations),
          m_slack(handOver + schedule.trace.resolution),
          m_engines(schedule.resources.count())
    {
    }

    void visit(Index index, bool unsure)
    {
        constexpr std::size_t mostRecent = 64;
        const Operation& op = m_ops[index];
        EngineState& engine = m_engines[m_schedule.resources.of(op)];
        std::erase_if(engine.recent, [&](Index other) { return !isRecent(other, op); });
        judge(index, engine, unsure);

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

    void judge(Index index, const EngineState& engine, bool unsure)
    {
        const Operation& op = m_ops[index];
        Wait& wait = m_schedule.waits[index];
        const Nanos ready = readyAt(m_schedule.trace, op, wait);
        const bool dependent = wait.after != none && m_ops[wait.after].end >= ready;
        const bool known = dependent || op.call != none;
        const bool late = !known || op.start - ready > m_slack;
        wait.hold = dependent ? wait.dependency : Hold::Host;

        if (op.kind == OperationKind::Kernel)
            findFullGpu(op, engine, ready, late, wait);
        else
            findBusyEngine(op, engine, ready, wait);
        if (wait.rival != none || !late || wait.inBlockingCall)
            return;
        if (unsure && findEvent(op, wait))
            return;
        if (op.call != none && findSharedQueue(op, ready, wait))
            return;
        if (findHeldSignal(op, wait))
            return;
        wait.hold = Hold::Unknown;
        wait.rival = op.call == none ? m_endsLast : none;
    }

    void findFullGpu(const Operation& op, const EngineState& engine, Nanos ready, bool late,
                     Wait& wait) const
    {
        constexpr double full = 0.75;
        double room = 0;
        Index nearest = none;
        const auto distance = [&](Index other) { return std::abs(m_ops[other].end - op.start); };
        for (const Index other : engine.recent) {
            const Operation& kernel = m_ops[other];
            if (kernel.end <= ready || kernel.stream == op.stream ||
                (!late && kernel.end > op.start))
                continue;
            room += m_schedule.resources.room(kernel);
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
            wait.hold =
                channels &&
                        m_schedule.resources.device(m_schedule.resources.of(op)).copyEngines != 1
                    ? Hold::SharedQueue
                    : Hold::IssueOrder;
    }

    /// The last to start of the recent operations that were issued before `op` to other streams of
    /// its GPU, and that `fits` accepts.
    template <typename Fits>
    Index findEarlier(const Operation& op, const Fits& fits) const
    {
        const Index firstEngine = m_schedule.resources.of(op) / enginesPerGpu * enginesPerGpu;
        Index found = none;
        for (Index engine = firstEngine; engine < firstEngine + enginesPerGpu; ++engine) {
            for (const Index other : m_engines[engine].recent) {
                if (isRecent(other, op) && m_ops[other].call <= op.call &&
                    m_ops[other].stream != op.stream && (found == none || other > found) &&
                    fits(other))
                    found = other;
            }
        }
        return found;
    }

    bool findEvent(const Operation& op, Wait& wait) const
    {
        const Index source =
            findEarlier(op, [&](Index other) { return m_ops[other].end <= op.start; });
        if (source != none)
            wait = {source, none, Hold::Event, Hold::Event, false, true};
        return source != none;
    }

    /// Before Hyper-Q, the copy engines heard of kernels issued back to back only when the last
    /// ended.
    bool findHeldSignal(const Operation& op, Wait& wait) const
    {
        const std::string& capability =
            m_schedule.resources.device(m_schedule.resources.of(op)).computeCapability;
        const bool inOrder = m_schedule.trace.origin == Origin::Predicted
                                 ? op.channel == none
                                 : capability.starts_with("2.") || capability == "3.0";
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
        const Index ahead = findEarlier(op, [&](Index index) {
            const Operation& other = m_ops[index];
            const bool justStarted = other.start + m_slack >= op.start && other.start > ready &&
                                     m_schedule.waits[index].blocker() != none;
            if (op.channel != none)
                return other.channel == op.channel &&
                       (justStarted || (other.end > ready && other.end <= op.start));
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
    std::vector<EngineState> m_engines;
    Index m_endsLast = none;
};

} // namespace

Schedule::Schedule(const Trace& source, const Progress& progress)
    : trace(source),
      first(firstAfterStartUp(source)),
      work{source.operations[first].start, gpuSpan(source).end},
      submissions(source),
      resources(source),
      rules(source, submissions),
      waits(source.operations.size())
{
    progress.throwIfCancelled();
    steps = readHostSteps(trace, submissions, work.start);
    progress.throwIfCancelled();
    const std::vector<bool> unsure = findDependencies(*this);
    progress.throwIfCancelled();
    HoldFinder finder(*this);
    for (Index i = 0; i < waits.size(); ++i)
        finder.visit(i, unsure[i]);
}

bool Schedule::tookTurns(Index op) const
{
    const Wait& wait = waits[op];
    if (!trace.calls.empty() || op <= first || wait.hold != Hold::Unknown || wait.rival == none)
        return false;
    const Operation& own = trace.operations[op];
    const Operation& other = trace.operations[wait.rival];
    return own.stream != other.stream && other.end <= own.start + trace.resolution &&
           resources.of(own) != resources.of(other) && !isMigration(trace, own) &&
           !isMigration(trace, other);
}

} // namespace core
