#include "core/diagnosis/HostSteps.h"

#include "core/diagnosis/NeededSyncs.h"

#include <algorithm>
#include <map>

namespace core {
namespace {

/// Longer than any host takes to get from one launch to the next, even through Python.
constexpr Nanos hostPause = 500'000;
/// A launch that loads its kernel takes at least this long.
constexpr Nanos slowCall = 60'000;
/// The driver stages a pageable upload up to this size without waiting.
constexpr std::int64_t stagedAtOnce = 64 * KiB;
/// So many queries in a row are a loop that waits.
constexpr int spinningPolls = 8;

class StepReader {
public:
    StepReader(const Trace& trace, const Submissions& submissions)
        : m_trace(trace),
          m_submissions(submissions),
          m_steps(trace.calls.size()),
          m_types(trace.names.size()),
          m_launched(trace.names.size())
    {
        for (const Thread& thread : trace.threads)
            m_threads.push_back({&m_processes[thread.process]});
        m_launchesBlock =
            std::ranges::count(trace.environment, Attribute{"CUDA_LAUNCH_BLOCKING", "1"}) > 0;
    }

    std::vector<HostStep> read() &&
    {
        for (Index i = 0; i < m_steps.size(); ++i)
            add(i);
        return std::move(m_steps);
    }

private:
    struct Process {
        Index lastActive = none; ///< the last call that submitted or waited
        Index endsLast = none;   ///< of the operations submitted so far
    };
    struct Runner {
        Process* process = nullptr;
        Index last = none;
        int polls = 0;
        bool blocked = false; ///< since it last submitted work
    };

    Nanos endOf(Index op) const { return op == none ? 0 : m_trace.operations[op].end; }

    void noteEnds(std::span<const Index> ops, Process& process) const
    {
        for (const Index op : ops) {
            if (endOf(op) >= endOf(process.endsLast))
                process.endsLast = op;
        }
    }

    void add(Index index)
    {
        const HostCall& call = m_trace.calls[index];
        HostStep& step = m_steps[index];
        Runner& thread = m_threads[call.thread];
        Process& process = *thread.process;
        std::optional<CallType>& type = m_types[call.name];
        if (!type)
            type = callType(m_trace.names[call.name]);
        step.type = *type;

        const auto submitted = m_submissions.at(index);
        const auto own = std::ranges::find_if(
            submitted, [&](Index op) { return m_trace.operations[op].call == index; });
        step.work = own == submitted.end() ? none : *own;

        noteEnds(submitted.first(static_cast<std::size_t>(own - submitted.begin())), process);

        // A driver call inside a runtime call adds no time of its own.
        if (thread.last != none && m_trace.calls[thread.last].end > call.start &&
            m_trace.calls[thread.last].end >= call.end) {
            step.previous = m_steps[thread.last].previous;
        } else {
            step.previous = leadingTo(call, thread);
            judge(index, thread);
            thread.last = index;
        }
        noteEnds(submitted, process);
        if (step.work != none || step.awaited != none)
            process.lastActive = index;
    }

    /// A thread that wakes after a pause was most likely woken by the one that worked meanwhile.
    Index leadingTo(const HostCall& call, const Runner& thread) const
    {
        const Index other = thread.process->lastActive;
        if (other == none || m_trace.calls[other].end > call.start)
            return thread.last;
        const bool woken =
            thread.last == none ||
            (other > thread.last && call.start - m_trace.calls[thread.last].end > hostPause);
        return woken ? other : thread.last;
    }

    void judge(Index index, Runner& thread)
    {
        const HostCall& call = m_trace.calls[index];
        HostStep& step = m_steps[index];
        const Nanos length = call.end - call.start;
        thread.polls = step.type == CallType::Poll ? thread.polls + 1 : 0;
        if (step.type == CallType::Sync || step.type == CallType::DeviceSync) {
            step.cause = Cause::HostSync;
            step.awaited = lastEndedBy(index, *thread.process);
            step.awaitsAll = step.type == CallType::DeviceSync;
            joinReadBack(step);
        } else if (thread.polls >= spinningPolls) {
            step.cause = Cause::HostSync;
        } else if (step.type == CallType::Allocation && length > briskCall) {
            step.cause = Cause::Allocation;
        } else if (step.type == CallType::Load && length > slowCall) {
            step.cause = Cause::LazyLoading;
        } else if (step.work != none) {
            judgeSubmission(call, step);
        }

        const Nanos drained = endOf(thread.process->endsLast);
        if ((step.cause == Cause::Allocation || step.cause == Cause::LazyLoading) &&
            drained > call.start + handOver && drained <= call.end) {
            step.awaited = thread.process->endsLast;
            step.awaitsAll = true;
        }

        const bool blocks = step.cause.has_value();
        const Nanos gap = step.previous == none ? 0 : call.start - m_trace.calls[step.previous].end;
        if (!blocks && !step.throttled && step.type != CallType::GraphLaunch) {
            if (length >= hostPause)
                step.cause = Cause::Unexplained;
            else if (!thread.blocked && gap < hostPause)
                step.cause = Cause::LaunchBound;
        }
        thread.blocked = blocks || (thread.blocked && step.work == none);
    }

    void judgeSubmission(const HostCall& call, HostStep& step)
    {
        const Operation& op = m_trace.operations[step.work];
        const bool slow = call.end - call.start > slowCall;
        const bool outlasts = op.end <= call.end + clockError && op.end - op.start > handOver;
        const bool startedInside = op.start < call.end + handOver;
        if (step.type == CallType::Launch) {
            const bool first = op.name != none && !m_launched[op.name];
            if (first)
                m_launched[op.name] = true;
            if (outlasts || m_launchesBlock) {
                step.cause = Cause::HostSync;
            } else if (first && slow) {
                step.cause = Cause::LazyLoading;
                return;
            }
        } else if (step.type == CallType::BlockingCopy && startedInside) {
            step.cause = Cause::BlockingCopy;
        } else if (step.type == CallType::AsyncCopy && startedInside) {
            if (isPageable(op) &&
                (slow || op.bytes > stagedAtOnce || op.kind == OperationKind::Download))
                step.cause = Cause::PageableMemory;
            else if (slow && outlasts)
                step.cause = Cause::BlockingCopy;
        }
        if (step.cause)
            step.awaited = step.work;
        else
            step.throttled = slow && !startedInside;
    }

    /// Reading one value back, as PyTorch's item() does, is a small download and then a sync. The
    /// wait falls in the download, yet pinning would only move it to the sync.
    void joinReadBack(const HostStep& sync)
    {
        if (sync.previous == none)
            return;
        HostStep& copy = m_steps[sync.previous];
        if (copy.cause == Cause::PageableMemory &&
            m_trace.operations[copy.work].bytes <= stagedAtOnce)
            copy.cause = Cause::HostSync;
    }

    /// Many files do not say which stream or event a sync is for, but the timing does.
    Index lastEndedBy(Index call, const Process& process) const
    {
        constexpr std::ptrdiff_t searched = 64;
        const Nanos returned = m_trace.calls[call].end + clockError;
        if (endOf(process.endsLast) <= returned)
            return process.endsLast;
        const auto& all = m_trace.operations;
        const auto last =
            std::ranges::upper_bound(all, returned, {}, &Operation::start) - all.begin();
        Index found = none;
        for (auto i = static_cast<Index>(last - std::min(last, searched)); i < last; ++i) {
            if (all[i].call < call && all[i].end <= returned && all[i].end >= endOf(found))
                found = i;
        }
        return found;
    }

    const Trace& m_trace;
    const Submissions& m_submissions;
    std::vector<HostStep> m_steps;
    std::vector<std::optional<CallType>> m_types; ///< by name
    std::vector<bool> m_launched;                 ///< by name
    std::map<std::uint32_t, Process> m_processes;
    std::vector<Runner> m_threads;
    bool m_launchesBlock = false;
};

} // namespace

bool isPageable(const Operation& op)
{
    return op.source == MemoryKind::Pageable || op.target == MemoryKind::Pageable;
}

std::vector<HostStep> readHostSteps(const Trace& trace, const Submissions& submissions, Nanos from)
{
    std::vector<HostStep> steps = StepReader(trace, submissions).read();
    excuseNeededSyncs(trace, submissions, steps);
    for (std::size_t i = 0; i < steps.size() && trace.calls[i].start < from; ++i) {
        if (trace.calls[i].end < from)
            steps[i].cause.reset();
    }
    // After the last submission, nothing that the host does can delay the GPU.
    for (std::size_t i = steps.size(); i > 0 && steps[i - 1].work == none; --i)
        steps[i - 1].cause.reset();
    return steps;
}

} // namespace core
