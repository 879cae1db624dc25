#include "core/diagnosis/Replay.h"

#include "core/diagnosis/Bookings.h"
#include "core/diagnosis/Ordering.h"
#include "core/diagnosis/SharedLink.h"

#include <cmath>

namespace core {
namespace {

/// What a node of a CUDA graph adds to its own time.
constexpr Nanos graphNode = 200;

/// Sums of a damaged file's times must not overflow.
Nanos bounded(Nanos time)
{
    return std::clamp<Nanos>(time, -(Nanos{1} << 59), Nanos{1} << 59);
}

} // namespace

class Replay::Pass {
public:
    /// `losses` is what each copy loses on the shared link; if it is empty, the same as it did.
    Pass(const Replay& replay, Causes cured, const std::vector<Nanos>& losses)
        : m_replay(replay),
          m_schedule(replay.m_schedule),
          m_trace(m_schedule.trace),
          m_cured(cured),
          m_losses(losses),
          m_ordering(m_schedule.rules, !cured.has(Cause::DefaultStream)),
          m_bookings(m_schedule.resources.count()),
          m_gpuEnds(m_schedule.resources.count() / enginesPerGpu),
          m_ends(m_trace.operations.size()),
          m_returns(m_trace.calls.size())
    {
    }

    Nanos run()
    {
        for (Index call = 0; call < m_returns.size(); ++call)
            makeCall(call);
        for (const Index op : m_schedule.submissions.at(static_cast<Index>(m_returns.size())))
            place(op, 0, {});
        return m_work.length();
    }

    Span spanOf(Index op) const { return {m_ends[op] - lengthOf(op), m_ends[op]}; }

private:
    void makeCall(Index index)
    {
        const HostCall& call = m_trace.calls[index];
        const HostStep& step = m_schedule.steps[index];
        const bool cured = m_cured.has(step.cause);
        const Nanos start = startOf(call, step);
        const Nanos awaitedEnd = step.awaited == none ? 0 : m_trace.operations[step.awaited].end;
        const bool waited = awaitedEnd > call.start;
        Nanos length = call.end - call.start;
        if (cured && (step.work == none || step.cause == Cause::LaunchBound))
            length = 0;
        else if (cured || waited || step.throttled)
            length = std::min(length, briskCall);

        Nanos end = start + length;
        const auto await = [&] {
            if (step.awaited != none && !cured)
                end = std::max(end, awaitedBy(step) + (waited ? call.end - awaitedEnd : 0));
        };
        // A call that submits nothing may wait for work whose own call the trace lacks.
        const bool awaitsOwn = step.awaited == step.work || step.work == none;
        if (!awaitsOwn)
            await();
        m_ordering.pass(index);
        for (const Index op : m_schedule.submissions.at(index)) {
            // An operation that began before its call returned keeps that lead.
            const Nanos lead = std::max<Nanos>(0, call.end - m_trace.operations[op].start);
            place(op, awaitsOwn && !cured ? start : std::max(start, end - lead),
                  m_trace.operations[op].call == index && cured ? step.cause : std::nullopt);
        }
        if (awaitsOwn)
            await();
        m_returns[index] = bounded(end);
    }

    Nanos startOf(const HostCall& call, const HostStep& step) const
    {
        if (step.previous == none)
            return bounded(call.start);
        const Nanos returned = m_trace.calls[step.previous].end;
        Nanos gap = call.start - returned;
        if (step.cause == Cause::LaunchBound || step.type == CallType::Poll) {
            if (m_cured.has(step.cause))
                gap = 0;
        } else if (m_cured.has(Cause::Unexplained) &&
                   returned >= m_schedule.work.start - handOver) {
            gap = std::min(gap, handOver);
        }
        return bounded(m_returns[step.previous] + gap);
    }

    Nanos awaitedBy(const HostStep& step) const
    {
        const Index resource = m_schedule.resources.of(m_trace.operations[step.awaited]);
        return step.awaitsAll ? m_gpuEnds[resource / enginesPerGpu] : m_ends[step.awaited];
    }

    /// `cure` is the cause of its call, if that is cured.
    void place(Index index, Nanos submitted, std::optional<Cause> cure)
    {
        const Operation& op = m_trace.operations[index];
        const Wait& wait = m_schedule.waits[index];
        const bool blocking = wait.inBlockingCall && op.kind != OperationKind::Kernel;
        const bool moves = blocking ? cure == Cause::BlockingCopy ||
                                          (m_cured.has(Cause::DefaultStream) &&
                                           m_schedule.steps[op.call].cause != Cause::BlockingCopy)
                                    : m_cured.has(Cause::DefaultStream);
        const Index stream = moves ? m_replay.m_homes[index] : op.stream;

        Nanos ready =
            std::max(op.call == none ? 0 : submitted, m_ordering.before(stream).ending.time);
        if (m_cured.has(Cause::Unexplained) && m_schedule.tookTurns(index)) {
            ready = std::max(ready, m_schedule.work.start);
        } else if (const Index anchor = anchorOf(wait); anchor != none) {
            const Nanos early = std::max<Nanos>(0, m_trace.operations[anchor].end - op.start);
            ready = std::max(ready, m_ends[anchor] - early);
        }
        ready = bounded(ready + latencyOf(index, cure));

        const Nanos length = lengthOf(index);
        const Index resource = m_schedule.resources.of(op);
        const auto needed =
            static_cast<Nanos>(static_cast<double>(length) * m_schedule.resources.demand(index));
        // Another order would fill the engine's idle time, even where no one copy fits a gap.
        const bool inPieces = m_cured.has(Cause::IssueOrder) && op.kind != OperationKind::Kernel;
        const Nanos end =
            bounded(std::max(ready + length, m_bookings[resource].book(ready, needed, inPieces)));
        m_ends[index] = end;
        m_ordering.add(stream, {end, index});
        m_gpuEnds[resource / enginesPerGpu] = std::max(m_gpuEnds[resource / enginesPerGpu], end);
        if (index >= m_schedule.first)
            m_work = {std::min(m_work.start, end - length), std::max(m_work.end, end)};
    }

    /// A tie that was seen in the timing, which neither the ordering nor the bookings would make.
    Index anchorOf(const Wait& wait) const
    {
        if (wait.inferred)
            return wait.after;
        const bool holds = wait.hold == Hold::Unknown ||
                           (wait.hold == Hold::SharedQueue && !m_cured.has(Cause::QueueSharing)) ||
                           (wait.hold == Hold::IssueOrder && !m_cured.has(Cause::IssueOrder));
        return holds ? wait.rival : none;
    }

    /// The part of its wait that nothing else in the replay stands for.
    Nanos latencyOf(Index index, std::optional<Cause> cure) const
    {
        const Operation& op = m_trace.operations[index];
        const Wait& wait = m_schedule.waits[index];
        Nanos free = readyAt(m_trace, op, wait);
        if (wait.rival != none)
            free = std::max(free, std::min(m_trace.operations[wait.rival].end, op.start));
        else if (wait.after != none)
            free = std::max(free, m_trace.operations[wait.after].end);
        const Nanos latency = op.start - free;
        if (cure == Cause::LaunchBound && wait.hold != Hold::Unknown)
            return std::min(latency, graphNode);
        const bool gone = (cure && wait.inBlockingCall) ||
                          (wait.hold == Hold::Unknown && m_cured.has(Cause::Unexplained) &&
                           index > m_schedule.first);
        return gone ? std::min(latency, clockError) : latency;
    }

    Nanos lengthOf(Index op) const
    {
        const Nanos change = m_losses.empty() ? 0 : m_losses[op] - m_replay.m_losses[op];
        return bounded(std::max<Nanos>(0, bounded(ownLength(m_trace.operations[op])) + change));
    }

    Nanos ownLength(const Operation& op) const
    {
        const Nanos length = op.end - op.start;
        const double rate =
            m_cured.has(Cause::PageableMemory) && isPageable(op) ? m_replay.pinnedRate(op) : 0;
        if (rate <= 0 || op.bytes == 0)
            return length;
        return std::llround(std::min<double>(static_cast<double>(length),
                                             static_cast<double>(op.bytes) / rate + clockError));
    }

    const Replay& m_replay;
    const Schedule& m_schedule;
    const Trace& m_trace;
    Causes m_cured;
    const std::vector<Nanos>& m_losses;
    Ordering m_ordering;
    std::vector<Bookings> m_bookings;
    std::vector<Nanos> m_gpuEnds;
    std::vector<Nanos> m_ends;    ///< by operation
    std::vector<Nanos> m_returns; ///< by call
    Span m_work{Nanos{1} << 60, 0};
};

Replay::Replay(const Schedule& schedule)
    : m_schedule(schedule),
      m_homes(homeStreams(schedule.trace, schedule.submissions)),
      m_losses(sharingLosses(schedule, [&](Index index) {
          const Operation& op = schedule.trace.operations[index];
          return Span{bounded(op.start), bounded(op.end)};
      }))
{
    for (Index resource = 0; resource < schedule.resources.count(); resource += enginesPerGpu) {
        const Rates& rates = schedule.resources.device(resource).rates;
        m_rates.push_back({rates.upload, rates.download});
    }
    for (const Operation& op : schedule.trace.operations) {
        const bool down = op.kind == OperationKind::Download;
        if (op.bytes < MiB || op.end == op.start ||
            (down ? op.target : op.source) != MemoryKind::Pinned)
            continue;
        double& rate = m_rates[schedule.resources.of(op) / enginesPerGpu][down ? 1 : 0];
        rate =
            std::max(rate, static_cast<double>(op.bytes) / static_cast<double>(op.end - op.start));
    }
}

double Replay::pinnedRate(const Operation& copy) const
{
    const auto& [up, down] = m_rates[m_schedule.resources.of(copy) / enginesPerGpu];
    const double own = copy.kind == OperationKind::Download ? down : up;
    return own > 0 ? own : std::max(up, down);
}

Nanos Replay::without(Causes cured) const
{
    // Slower copies overlap for longer, which slows them further. A few rounds settle that.
    constexpr int lastRound = 4;
    std::vector<Nanos> losses;
    for (int round = 0;; ++round) {
        Pass pass(*this, cured, losses);
        const Nanos time = pass.run();
        if (m_losses.empty() || round == lastRound)
            return time;
        losses = sharingLosses(m_schedule, [&](Index op) { return pass.spanOf(op); });
    }
}

} // namespace core
