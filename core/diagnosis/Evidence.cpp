#include "core/diagnosis/Evidence.h"

namespace core {
namespace {

/// Fewer late launches than this are chance, and no case for a graph.
constexpr std::int64_t fewestLateLaunches = 10;

bool isTinyCopy(const Schedule& schedule, const Operation& op)
{
    return (op.kind == OperationKind::Upload || op.kind == OperationKind::Download) &&
           op.bytes > 0 && op.bytes <= 16 * KiB && op.call != none &&
           schedule.steps[op.call].cause == Cause::LaunchBound;
}

class Gatherer {
public:
    Gatherer(const Schedule& schedule, const Replay& replay)
        : m_schedule(schedule),
          m_trace(schedule.trace),
          m_replay(replay),
          m_allTiny(isAllTinyCopies(schedule))
    {
    }

    std::map<Cause, Evidence> gather() &&
    {
        for (Index call = 0; call < m_trace.calls.size(); ++call)
            visitCall(call);
        for (Index op = m_schedule.first; op < m_trace.operations.size(); ++op)
            visitOperation(op);
        std::erase_if(m_found, [](const auto& one) {
            return one.second.count < (one.first == Cause::LaunchBound ? fewestLateLaunches : 1);
        });
        return std::move(m_found);
    }

private:
    Evidence& of(Cause cause)
    {
        const auto [found, isNew] = m_found.try_emplace(cause);
        if (isNew)
            found->second.records = Spotlight(m_trace);
        return found->second;
    }

    void visitCall(Index index)
    {
        const HostCall& call = m_trace.calls[index];
        const HostStep& step = m_schedule.steps[index];
        const Record record{Source::HostCall, index};
        if (step.cause == Cause::LaunchBound)
            return;
        if (step.cause) {
            of(*step.cause).note(record, call.end - call.start);
            of(*step.cause).records.addOperation(step.work);
            if (step.work == none)
                m_delaying = step.cause;
        }
        // What the host submits next is what the call delayed.
        if (step.work != none && m_delaying) {
            of(*m_delaying).records.addOperation(step.work);
            m_delaying.reset();
        }
        if (step.previous != none) {
            const Nanos since = m_trace.calls[step.previous].end;
            if (since >= m_schedule.work.start - handOver && call.start - since > handOver &&
                call.start < m_schedule.work.end)
                of(Cause::Unexplained).note(record, call.start - since);
        }
    }

    bool endsBeforeNext(Index index) const
    {
        const auto& ops = m_trace.operations;
        return index + 1 == ops.size() || ops[index].end <= ops[index + 1].start + handOver;
    }

    /// Where a launch takes long to reach the GPU, or its clock runs ahead, the next call returns
    /// before the last kernel seems to end. The GPU still idles for longer than it works.
    bool waitedForHost(const Operation& op, const Wait& wait) const
    {
        if (wait.hold != Hold::Stream || op.call == none || op.kind != OperationKind::Kernel)
            return wait.hold == Hold::Host;
        const Operation& before = m_trace.operations[wait.after];
        return op.start - m_trace.calls[op.call].end < handOver &&
               op.start - before.end > std::max(before.end - before.start, clockError);
    }

    void visitOperation(Index index)
    {
        const Operation& op = m_trace.operations[index];
        const Wait& wait = m_schedule.waits[index];
        const Record record{Source::Operation, index};
        const auto callIs = [&](Cause cause) {
            return op.call != none && m_schedule.steps[op.call].cause == cause;
        };
        if (isPageable(op) && !callIs(Cause::PageableMemory) && op.bytes >= MiB)
            of(Cause::PageableMemory).note(record, op.end - op.start);
        if (!callIs(Cause::BlockingCopy) && m_replay.isStray(index))
            of(Cause::DefaultStream).note(record, op.end - op.start);

        const auto held = [&](Cause cause) {
            of(cause).note(record, op.start - readyAt(m_trace, op, wait));
            of(cause).records.addOperation(wait.rival);
        };
        // A quick host keeps ahead of tiny copies, and the engine's hand-overs cost as much.
        if (m_allTiny
                ? isTinyCopy(m_schedule, op)
                : waitedForHost(op, wait) && callIs(Cause::LaunchBound) && endsBeforeNext(index)) {
            of(Cause::LaunchBound).note(record, op.end - op.start);
            of(Cause::LaunchBound).records.addCall(op.call);
        }
        switch (wait.hold) {
        case Hold::DefaultStream:
            // With no operation on the default stream, an event there made the fence.
            if (m_schedule.rules.kinds[op.stream] != StreamKind::Default && wait.after != none &&
                m_schedule.rules.kinds[m_trace.operations[wait.after].stream] !=
                    StreamKind::Default)
                of(Cause::DefaultStream).note(record, op.end - op.start);
            break;
        case Hold::CopyEngine: held(Cause::LinkSaturated); break;
        case Hold::FullGpu: held(Cause::GpuSaturated); break;
        case Hold::SharedQueue: held(Cause::QueueSharing); break;
        case Hold::IssueOrder:
            held(Cause::IssueOrder);
            held(Cause::LinkSaturated);
            break;
        case Hold::Unknown:
            if (m_schedule.tookTurns(index)) {
                held(Cause::Unexplained);
            } else if (index > m_schedule.first) {
                const Nanos since = wait.rival == none ? 0 : m_trace.operations[wait.rival].end;
                const Nanos idle = op.start - std::max(since, readyAt(m_trace, op, wait));
                if (idle > 0)
                    of(Cause::Unexplained).note(record, idle);
            }
            break;
        default: break;
        }
    }

    const Schedule& m_schedule;
    const Trace& m_trace;
    const Replay& m_replay;
    bool m_allTiny;
    std::map<Cause, Evidence> m_found;
    std::optional<Cause> m_delaying;
};

} // namespace

void Evidence::note(Record record, Nanos held)
{
    if (record.source == Source::Operation)
        records.addOperation(record.index);
    else
        records.addCall(record.index);
    ++count;
    time += static_cast<double>(held);
    if (held > worstTime) {
        worst = record;
        worstTime = held;
    }
}

bool isAllTinyCopies(const Schedule& schedule)
{
    const auto work = std::span(schedule.trace.operations).subspan(schedule.first);
    const auto tiny =
        std::ranges::count_if(work, [&](const Operation& op) { return isTinyCopy(schedule, op); });
    return tiny * 10 >= std::ssize(work) * 9;
}

std::map<Cause, Evidence> gatherEvidence(const Schedule& schedule, const Replay& replay)
{
    return Gatherer(schedule, replay).gather();
}

} // namespace core
