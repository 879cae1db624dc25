#include "core/lift/HostAccesses.h"

#include <utility>

namespace core {
namespace {

/// A download of up to this size is a value that the host has asked for.
constexpr std::int64_t fewValues = 64 * KiB;
/// Between two calls, a host in C++ takes less unless it does work of its own.
constexpr Nanos ownWork = 20'000;

class HostFinder {
public:
    HostFinder(const Schedule& schedule, OperationAccesses& found)
        : m_schedule(schedule),
          m_trace(schedule.trace),
          m_found(found),
          m_threads(m_trace.threads.size())
    {
    }

    void find()
    {
        for (const Index call : indicesOf(m_trace.calls).all())
            visitCall(call);
        for (const auto& [call, freed] : m_found.byCalls)
            m_accesses[call].push_back(freed);
        for (const auto& [call, accesses] : m_accesses)
            m_found.data.hostWork.emplace_back(call, m_found.data.accesses.add(accesses));
    }

private:
    /// Memory of the host's that an operation has written, or that a kernel was given.
    struct Result {
        Index op = none;
        Access access{};
        bool isSynced = false; ///< else the host knows of its end only since its copy is pageable
    };
    struct ThreadState {
        Index lastCall = none;
        Index lastPause = none; ///< the latest call that came after a wait or after work
        std::vector<Result> arrived{};
        Index lastRead = none; ///< the call before which it read values, until it next submits
    };
    struct Use {
        std::int64_t to = 0;
        Index call = none;
        Index unreadAt = none; ///< for a large download: the call before which it may be read
    };

    void visitCall(Index index)
    {
        const CallFacts& facts = m_schedule.calls[index];
        const HostCall& call = m_trace.calls[index];
        ThreadState& thread = m_threads[call.thread];
        if (!facts.isNested) {
            const Index before = std::exchange(thread.lastCall, index);
            const bool hasWorked =
                before == none || call.start - m_trace.calls[before].end > ownWork;
            if (hasWorked || hasWaited(m_schedule.calls[before]))
                thread.lastPause = index;
            readArrived(index, hasWorked, thread);
        }
        for (const Index op : m_schedule.submissions.at(index))
            visitOperation(op, thread);
        if (!facts.isNested && hasWaited(facts))
            noteArrivals(index, thread);
    }

    static bool hasWaited(const CallFacts& facts)
    {
        return (facts.awaits != Await::Nothing && !facts.isThrottled) || facts.mayHaveWaited;
    }

    void visitOperation(Index index, ThreadState& thread)
    {
        constexpr std::size_t mostUnderWay = 256;
        const Operation& op = m_trace.operations[index];
        // A value that changes the next launch's arguments, or comes before an upload, goes back.
        if (const Index read = std::exchange(thread.lastRead, none);
            read != none && (std::ranges::any_of(m_found.data.of(index), &Access::hasNewNumbers) ||
                             op.kind == OperationKind::Upload)) {
            for (Access& access : m_accesses[read])
                access.isReport = false;
        }
        for (Access access : m_found.data.of(index)) {
            const MemoryKind kind = m_found.kinds[access.buffer];
            const bool isGiven =
                access.isInferred && (kind == MemoryKind::Pinned || kind == MemoryKind::Managed);
            const bool isSource =
                !access.isInferred && !access.writes && op.kind == OperationKind::Upload;
            const bool isTarget =
                !access.isInferred && access.writes && op.kind == OperationKind::Download;
            if (isSource || isTarget)
                reuse(access, thread);
            if ((isTarget || isGiven) && m_underWay.size() < mostUnderWay)
                m_underWay.push_back({index, access});
        }
    }

    /// Bytes that are uploaded after an earlier copy of them have been refilled. Those of a
    /// download that another replaces may have been read.
    void reuse(const Access& range, const ThreadState& thread)
    {
        Index lastCall = none;
        auto earlier = m_uses.lower_bound({range.buffer, range.from});
        if (earlier != m_uses.begin() && std::prev(earlier)->first.first == range.buffer &&
            std::prev(earlier)->second.to > range.from)
            --earlier;
        for (; earlier != m_uses.end() && earlier->first < std::pair(range.buffer, range.to);
             earlier = m_uses.erase(earlier)) {
            const auto& [to, call, unreadAt] = earlier->second;
            if (unreadAt != none)
                m_accesses[unreadAt].push_back(possible({earlier->first.second, to, range.buffer}));
            // The rows of one copy do not reuse each other.
            if (call != thread.lastCall)
                lastCall = lastCall == none ? call : std::max(lastCall, call);
        }
        m_uses[{range.buffer, range.from}] = {range.to, thread.lastCall};
        if (lastCall != none && !range.writes)
            m_accesses[thread.lastPause > lastCall ? thread.lastPause : thread.lastCall].push_back(
                {.from = range.from,
                 .to = range.to,
                 .buffer = range.buffer,
                 .writes = true,
                 .isInferred = true});
    }

    static Access possible(const Access& range)
    {
        return {.from = range.from,
                .to = range.from,
                .buffer = range.buffer,
                .reach = range.widest().to,
                .mayWrite = range.isInferred,
                .isInferred = true};
    }

    /// Whether the call's wait was for the operation, and did not merely outlast it.
    bool covers(const CallFacts& facts, const Operation& op) const
    {
        const bool namesEvent = facts.waitsFor != none && facts.awaits != Await::Task;
        const Index stream = namesEvent              ? m_schedule.calls[facts.waitsFor].stream
                             : facts.awaited != none ? m_trace.operations[facts.awaited].stream
                                                     : facts.stream;
        return facts.awaits == Await::Device || facts.stream == op.stream ||
               (stream == op.stream && (!namesEvent || facts.waitsFor > op.call));
    }

    void noteArrivals(Index call, ThreadState& thread)
    {
        const CallFacts& facts = m_schedule.calls[call];
        const bool isSync = facts.type != CallType::AsyncCopy;
        for (Result& result : thread.arrived)
            result.isSynced |= isSync;
        std::erase_if(m_underWay, [&](const Result& result) {
            const Operation& op = m_trace.operations[result.op];
            const bool isOwn =
                op.call != none && m_trace.calls[op.call].thread == m_trace.calls[call].thread;
            const bool isOthers = m_trace.streams[op.stream].key.process !=
                                  m_trace.threads[m_trace.calls[call].thread].process;
            if (op.end > m_trace.calls[call].end + longestHandOver || isOthers ||
                (!isOwn && !covers(facts, op)))
                return false;
            // A wait for another stream can cover it by an event, so it may be read after either.
            thread.arrived.push_back({result.op, result.access, isSync});
            return covers(facts, op);
        });
    }

    /// Programs fetch all their results, and sync if they mean to, before they read any.
    void readArrived(Index call, bool hasWorked, ThreadState& thread)
    {
        const CallFacts& facts = m_schedule.calls[call];
        const bool fetches = facts.submitted != none &&
                             m_trace.operations[facts.submitted].kind == OperationKind::Download;
        const bool submits = facts.submitted != none || facts.type == CallType::Free;
        std::erase_if(thread.arrived, [&](const Result& result) {
            if (!hasWorked && (fetches || (!result.isSynced && !submits)))
                return false;
            const Access& range = result.access;
            if (!range.isInferred && m_trace.operations[result.op].bytes <= fewValues) {
                m_accesses[thread.lastRead = call].push_back({.from = range.from,
                                                              .to = range.to,
                                                              .buffer = range.buffer,
                                                              .isInferred = true,
                                                              .isReport = true});
            } else if (range.isInferred || hasWorked) {
                m_accesses[call].push_back(possible(range));
            } else if (const auto use = m_uses.find({range.buffer, range.from});
                       use != m_uses.end()) {
                use->second.unreadAt = call;
            }
            return true;
        });
    }

    const Schedule& m_schedule;
    const Trace& m_trace;
    OperationAccesses& m_found;
    std::vector<ThreadState> m_threads;
    std::vector<Result> m_underWay; ///< any thread may be the one that waits for these
    std::map<std::pair<Index, std::int64_t>, Use>
        m_uses;                                      ///< the latest copies, by buffer and offset
    std::map<Index, std::vector<Access>> m_accesses; ///< by the call that they come before
};

} // namespace

void addHostAccesses(const Schedule& schedule, OperationAccesses& found)
{
    HostFinder(schedule, found).find();
}

} // namespace core
