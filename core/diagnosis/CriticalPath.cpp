#include "core/diagnosis/CriticalPath.h"

namespace core {
namespace {

/// Walks back in time. Operations and calls are met in falling order, so the walk always ends.
class PathWalker {
public:
    PathWalker(const Schedule& schedule, const Part& part)
        : m_schedule(schedule), m_trace(schedule.trace), m_part(part), m_now(part.span.end)
    {
        m_path.records = Spotlight(m_trace);
    }

    CriticalPath walk() &&
    {
        const auto ops = m_part.operations.of(m_trace.operations);
        Index op =
            m_part.operations.first +
            static_cast<Index>(std::ranges::max_element(ops, {}, &Operation::end) - ops.begin());
        while (op != none && !isDone())
            op = passOperation(op);
        spend(PathPart::Unexplained, 0);
        return std::move(m_path);
    }

private:
    bool isDone() const { return m_now <= m_part.span.start; }

    /// Books the time back to `since`, and returns how much that was.
    Nanos spend(PathPart part, Nanos since)
    {
        const Nanos spent = m_now - std::clamp(since, m_part.span.start, m_now);
        m_path.parts[static_cast<std::size_t>(part)] += spent;
        m_now -= spent;
        return spent;
    }

    /// Returns the operation before it on the path.
    Index passOperation(Index index)
    {
        constexpr std::array parts{PathPart::Kernels, PathPart::Uploads, PathPart::Downloads,
                                   PathPart::OtherWork, PathPart::OtherWork};
        const Operation& op = m_trace.operations[index];
        const Wait& wait = m_schedule.waits[index];
        m_path.records.addOperation(index);
        const Nanos until = m_now;
        // A collective's time up to the last rank's start is that rank's doing.
        if (const Index last = m_schedule.lastToMeet(index);
            last != index && m_trace.operations[last].start < m_now &&
            m_trace.operations[last].start > op.start) {
            spend(PathPart::Kernels, m_trace.operations[last].start);
            return last;
        }
        spend(parts[static_cast<std::size_t>(op.kind)], op.start);
        const auto ranAfter = [&](Nanos time) { return until - std::clamp(time, m_now, until); };
        if (op.kind == OperationKind::Kernel)
            m_path.behindKernels += ranAfter(m_kernelReady);
        else if (op.kind == OperationKind::Upload || op.kind == OperationKind::Download)
            m_path.behindCopies += ranAfter(m_copyReady);

        const Nanos ready = readyAt(m_trace, op, wait);
        if (wait.hold == Hold::FullGpu)
            m_kernelReady = std::min(m_kernelReady, ready);
        else if (wait.hold == Hold::CopyEngine || wait.hold == Hold::IssueOrder)
            m_copyReady = std::min(m_copyReady, ready);
        const Index before = wait.blocker();
        const Nanos freed = before == none ? 0 : m_trace.operations[before].end;
        spend(wait.hold == Hold::Unknown
                  ? (wait.followsFunction ? PathPart::HostCode : PathPart::Unexplained)
              : wait.inBlockingCall ? PathPart::HostCalls
                                    : PathPart::HandOver,
              std::max(ready, freed));
        return op.call == none || freed >= ready ? before : passHost(op.call, index);
    }

    /// Follows the host back to a call that an operation before `bound` kept waiting.
    Index passHost(Index call, Index bound)
    {
        for (call = std::min(call, m_lowestCall); !isDone();) {
            const HostCall& made = m_trace.calls[call];
            const CallFacts& facts = m_schedule.calls[call];
            m_lowestCall = call;
            m_path.records.addCall(call);
            if (facts.awaited < bound &&
                (facts.isSpinning || m_trace.operations[facts.awaited].end > made.start)) {
                spend(PathPart::HostCalls, m_trace.operations[facts.awaited].end);
                return facts.awaited;
            }
            spend(PathPart::HostCalls, made.start);
            if (facts.previous == none) {
                // This thread began here, so the work before it came from elsewhere.
                spend(PathPart::HostCode, bound > 0 ? m_trace.operations[bound - 1].end : 0);
                return bound > 0 ? bound - 1 : none;
            }
            call = facts.previous;
            spend(PathPart::HostCode, m_trace.calls[call].end);
        }
        return none;
    }

    const Schedule& m_schedule;
    const Trace& m_trace;
    const Part& m_part;
    CriticalPath m_path;
    Nanos m_now;
    Index m_lowestCall = none;
    // Since when an operation later on the path had been waiting for the hardware.
    Nanos m_kernelReady = std::numeric_limits<Nanos>::max();
    Nanos m_copyReady = std::numeric_limits<Nanos>::max();
};

} // namespace

std::vector<PathPart> CriticalPath::ranked() const
{
    std::vector<PathPart> taken;
    for (std::size_t i = 0; i < parts.size(); ++i) {
        if (parts[i] > 0)
            taken.push_back(static_cast<PathPart>(i));
    }
    std::ranges::sort(taken, {}, [&](PathPart part) { return std::pair(-(*this)[part], part); });
    return taken;
}

CriticalPath findCriticalPath(const Schedule& schedule, const Part& part)
{
    return PathWalker(schedule, part).walk();
}

} // namespace core
