#include "core/lift/Dependencies.h"

#include "core/lift/Awaits.h"
#include "core/lift/GraphEdges.h"

#include <utility>

namespace core {
namespace {

class DependencyFinder {
public:
    explicit DependencyFinder(Schedule& schedule)
        : m_schedule(schedule),
          m_trace(schedule.trace),
          m_backlog(schedule),
          m_awaits(schedule, m_backlog),
          m_graphs(m_trace),
          m_events(schedule.rules.eventCount),
          m_streams(schedule.rules.streams.size()),
          m_mayAwaitEvent(m_trace.operations.size())
    {
        for (const Thread& thread : m_trace.threads)
            m_threads.push_back({.process = &m_processes[thread.process]});
    }

    std::vector<bool> find() &&
    {
        const auto calls = static_cast<Index>(m_trace.calls.size());
        for (Index call = 0; call < calls; ++call)
            visitCall(call);
        for (const Index op : m_schedule.submissions.at(calls))
            visitOperation(op);
        m_schedule.hasUnknownEvents = m_unknownWaits > 0;
        return std::move(m_mayAwaitEvent);
    }

private:
    struct Process {
        Index lastActive = none; ///< the last call that submitted or waited
        /// For its latest records of unnamed events, the operation that came just before each.
        std::vector<Index> marked{};
    };
    struct ThreadState {
        Process* process = nullptr;
        Index lastCall = none;
        Index lastOperation = none;
        Index graphStream = none;
        std::vector<Index> mayAwait{}; ///< as for a stream, after a wait that names no stream
    };
    struct StreamState {
        Index unknownWaitsSeen = 0;
        std::vector<Index> mayAwait{}; ///< what an unnamed event that it waits for may have marked
    };
    struct Event {
        Ending ending{};
        Index record = none; ///< the call
    };

    void visitCall(Index index)
    {
        const HostCall& call = m_trace.calls[index];
        CallFacts& facts = m_schedule.calls[index];
        ThreadState& thread = m_threads[call.thread];
        facts.type = m_schedule.types[call.name];
        // Operations that lack a call were submitted before this one was made.
        const auto submitted = m_schedule.submissions.at(index);
        const auto own = std::ranges::find(submitted, index,
                                           [&](Index op) { return m_trace.operations[op].call; });
        std::for_each(submitted.begin(), own, [&](Index op) { visitOperation(op); });
        facts.submitted = own == submitted.end() ? none : *own;

        const SyncUse* use = passEvents(index, thread);
        facts.isNested = thread.lastCall != none &&
                         m_trace.calls[thread.lastCall].end > call.start &&
                         m_trace.calls[thread.lastCall].end >= call.end;
        if (facts.isNested) {
            facts.previous = m_schedule.calls[thread.lastCall].previous;
        } else {
            facts.previous = leadingTo(call, facts, thread);
            m_awaits.read(index, use);
            thread.lastCall = index;
        }
        const bool isGraph = facts.type == CallType::GraphLaunch;
        if (isGraph && use != nullptr && use->stream != none)
            facts.stream = use->stream;
        else if (isGraph && facts.submitted != none)
            facts.stream = launchStream({own, submitted.end()}, thread);
        std::for_each(own, submitted.end(), [&](Index op) {
            if (isGraph)
                m_backlog.ordering().enterGraph(facts.stream, m_trace.operations[op].stream,
                                                handleOf(index));
            visitOperation(op);
        });
        m_backlog.ordering().endGraph();
        passHostFunction(index);
        if (facts.submitted != none || facts.awaited != none)
            thread.process->lastActive = index;
    }

    Index handleOf(Index call) const
    {
        return m_trace.flow && m_trace.flow->handles.contains(call) ? m_trace.flow->handles.at(call)
                                                                    : none;
    }

    /// Few traces name the stream that a graph was launched in. Where its nodes ran in
    /// several, it is that of the thread's last such graph if the timing allows. Else it is the
    /// first node's.
    Index launchStream(std::span<const Index> nodes, ThreadState& thread)
    {
        const Operation& first = m_trace.operations[nodes.front()];
        if (std::ranges::all_of(
                nodes, [&](Index op) { return m_trace.operations[op].stream == first.stream; }))
            return first.stream;
        Index& last = thread.graphStream;
        if (last == none ||
            m_schedule.rules.contexts[last] != m_schedule.rules.contexts[first.stream] ||
            m_backlog.ordering().before(last).time > first.start)
            last = first.stream;
        return last;
    }

    /// A thread that wakes after a pause was most likely woken by the one that worked meanwhile.
    Index leadingTo(const HostCall& call, const CallFacts& facts, const ThreadState& thread) const
    {
        const Index other = thread.process->lastActive;
        const Index own = thread.lastCall;
        if (facts.signal != none)
            return own == none || m_trace.calls[facts.signal].end > m_trace.calls[own].start
                       ? facts.signal
                       : own;
        if (other == none || facts.type == CallType::ThreadJoin ||
            m_trace.calls[other].end > call.start || m_trace.calls[other].thread == call.thread)
            return own;
        const bool woken = own == none || (m_trace.calls[other].end > m_trace.calls[own].end &&
                                           call.start - m_trace.calls[own].end > hostPause);
        return woken ? other : own;
    }

    /// Applies what the call does with events. Returns what the trace says of it, or null.
    const SyncUse* passEvents(Index call, ThreadState& thread)
    {
        const std::vector<SyncUse>& uses = m_schedule.rules.uses;
        const SyncUse* use = nullptr;
        for (; m_nextUse < uses.size() && uses[m_nextUse].call <= call; ++m_nextUse)
            use = &uses[m_nextUse];
        const Index stream = use == nullptr ? none : use->stream;
        Event* event = use == nullptr || use->event == none ? nullptr : &m_events[use->event];
        const bool isKnown = event != nullptr && event->record != none;
        // A trace with a flow names every event, so one with no record had none.
        const bool isUnrecorded = !isKnown && m_trace.flow;

        CallFacts& facts = m_schedule.calls[call];
        const SyncKind kind = use == nullptr ? SyncKind::Unknown : use->kind;
        if (kind == SyncKind::Captured) {
            facts.type = CallType::Other;
        } else if (kind == SyncKind::ThreadSignal && event != nullptr) {
            event->record = call;
        } else if (kind == SyncKind::ThreadWait && isKnown) {
            facts.signal = event->record;
        } else if (facts.type == CallType::Poll && isKnown) {
            m_awaits.noteQueried(event->record, event->ending);
        } else if (facts.type == CallType::EventRecord) {
            facts.stream = stream;
            facts.waitKind =
                use != nullptr && use->inferred ? WaitKind::Guessed : WaitKind::Promised;
            const Ending ending = stream == none ? Ending() : m_backlog.ordering().record(stream);
            if (event != nullptr && stream != none)
                *event = {ending, call};
            else
                markUnnamed(stream == none ? thread.lastOperation : ending.op, *thread.process);
        } else if (facts.type == CallType::EventWait) {
            facts.stream = stream;
            facts.waitsFor = isKnown ? event->record : none;
            if (stream != none && !isUnrecorded)
                m_backlog.ordering().waitFor(stream, isKnown ? event->ending : Ending());
            if (!isUnrecorded && (!isKnown || stream == none)) {
                facts.waitKind = WaitKind::Guessed;
                ++m_unknownWaits;
                (stream == none ? thread.mayAwait : m_streams[stream].mayAwait) =
                    thread.process->marked;
            }
        } else if (facts.type == CallType::Sync && isKnown) {
            m_awaits.awaitEvent(call, event->record, event->ending);
        } else if (isUnrecorded && kind == SyncKind::EventSync) {
            m_awaits.awaitEvent(call, none, {});
        }
        return use;
    }

    static void markUnnamed(Index op, Process& process)
    {
        constexpr std::size_t remembered = 8;
        if (op == none)
            return;
        if (process.marked.size() == remembered)
            process.marked.erase(process.marked.begin());
        process.marked.push_back(op);
    }

    void passHostFunction(Index call)
    {
        const std::vector<HostFunction>& functions = m_schedule.hostFunctions;
        while (m_nextFunction < functions.size() && functions[m_nextFunction].call == call) {
            const HostFunction& function = functions[m_nextFunction++];
            const Ending before = m_backlog.ordering().before(function.stream);
            m_backlog.ordering().add(function.stream,
                                     {std::max(function.end, before.time), before.op});
        }
    }

    /// Programs mostly wait for the event that they recorded last. It must be in another stream,
    /// and the operation cannot have started before it.
    Index likeliestEvent(const Operation& op, std::vector<Index>& candidates) const
    {
        const auto fits = [&](Index index) {
            const Operation& marked = m_trace.operations[index];
            return marked.stream != op.stream && marked.end <= op.start + m_trace.resolution;
        };
        const auto found = std::ranges::find_if(candidates.rbegin(), candidates.rend(), fits);
        const Index event = found == candidates.rend() ? none : *found;
        candidates.clear();
        return event;
    }

    void visitOperation(Index index)
    {
        constexpr std::array holds{Hold::Stream, Hold::Event, Hold::DefaultStream};
        const Operation& op = m_trace.operations[index];
        StreamState& stream = m_streams[op.stream];
        Wait& wait = m_schedule.waits[index];
        const std::optional<std::vector<Index>> edges = m_graphs.add(index);
        wait.hasEdges = edges.has_value();
        if (edges)
            m_schedule.nodes.emplace_back(index, m_schedule.nodeEdges.add(*edges));
        Ending ending = m_backlog.add(index, edges ? *edges : std::span<const Index>());
        wait.followsFunction =
            ending.time > (ending.op == none ? 0 : m_trace.operations[ending.op].end);

        if (op.call != none) {
            const CallFacts& facts = m_schedule.calls[op.call];
            ThreadState& thread = m_threads[m_trace.calls[op.call].thread];
            thread.lastOperation = index;
            wait.inBlockingCall = facts.submitted == index && !facts.isThrottled &&
                                  facts.awaits != Await::Nothing &&
                                  op.start <= m_trace.calls[op.call].end;
            if (!stream.mayAwait.empty() || !thread.mayAwait.empty())
                wait.event =
                    likeliestEvent(op, stream.mayAwait.empty() ? thread.mayAwait : stream.mayAwait);
        }
        if (wait.event != none && m_trace.operations[wait.event].end > ending.time) {
            ending = {m_trace.operations[wait.event].end, wait.event, Tie::Event};
            wait.inferred = true;
        }
        wait.after = ending.op < index ? ending.op : none;
        wait.dependency = holds[static_cast<std::size_t>(ending.tie)];
        const bool sawUnknownWait =
            std::exchange(stream.unknownWaitsSeen, m_unknownWaits) != m_unknownWaits;
        m_mayAwaitEvent[index] = sawUnknownWait && !wait.followsFunction;
    }

    Schedule& m_schedule;
    const Trace& m_trace;
    Backlog m_backlog;
    AwaitReader m_awaits;
    GraphEdges m_graphs;
    std::map<std::uint32_t, Process> m_processes;
    std::vector<ThreadState> m_threads;
    std::vector<Event> m_events;
    std::vector<StreamState> m_streams;
    std::vector<bool> m_mayAwaitEvent;
    std::size_t m_nextUse = 0;
    std::size_t m_nextFunction = 0;
    Index m_unknownWaits = 0;
};

} // namespace

std::vector<bool> findDependencies(Schedule& schedule)
{
    return DependencyFinder(schedule).find();
}

} // namespace core
