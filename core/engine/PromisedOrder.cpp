#include "core/engine/PromisedOrder.h"

#include "core/engine/EventRecords.h"

namespace core {
namespace {

/// Gives each task a place in a chain. A stream's tasks mostly make one chain, but not those of two
/// threads, nor a graph's nodes.
class Chains {
public:
    /// The first chains are the threads'.
    explicit Chains(const Program& program)
        : m_counts(program.threads.size()),
          m_ofStream(program.streams.size()),
          m_stamps(program.tasks.size())
    {
    }

    /// A task keeps its place in later walks, in which `before` can only hold more.
    Stamp place(Index task, Index stream, const Clock& before)
    {
        if (m_stamps[task].chain != none)
            return m_stamps[task];
        std::vector<Index>& chains = m_ofStream[stream];
        const auto ended = std::ranges::find_if(
            chains, [&](Index chain) { return before.has({chain, m_counts[chain]}); });
        const Index chain = ended != chains.end() ? *ended : static_cast<Index>(m_counts.size());
        if (ended == chains.end()) {
            chains.push_back(chain);
            m_counts.push_back(0);
        }
        return m_stamps[task] = {chain, ++m_counts[chain]};
    }

private:
    std::vector<Index> m_counts;
    std::vector<std::vector<Index>> m_ofStream;
    std::vector<Stamp> m_stamps; ///< by task
};

class Walk {
public:
    /// With no listener, it only teaches `events`.
    Walk(const Program& program, Chains& chains, EventRecords& events, OrderListener* listener,
         Vague vague)
        : m_program(program),
          m_chains(chains),
          m_events(events),
          m_listener(listener),
          m_vague(vague),
          m_threads(program.threads.size()),
          m_nextStep(program.steps.size(), none)
    {
        for (auto step = static_cast<Index>(program.steps.size()); step-- > 0;)
            m_nextStep[step] = std::exchange(m_threads[threadOf(step)].step, step);
        for (const HostWork& work : program.hostWork) {
            if (work.after != none)
                m_handOffs[work.after];
        }
        // A clock is large, so only those that something waits for are kept.
        for (const Task& task : program.tasks) {
            for (const Edge& edge : program.edges[task.edges])
                m_ends[edge.task];
        }
        for (const Step& step : program.steps) {
            if (m_isRecorded && step.awaits == Await::Task)
                m_ends[step.waitsFor];
        }
    }

    void run()
    {
        // A thread that another starts begins by waiting for that.
        for (const Index thread : indicesOf(m_threads).all()) {
            enterStep(m_threads[thread]);
            isHeld(thread);
        }
        for (const Index step : indicesOf(m_program.steps).all()) {
            const Index thread = threadOf(step);
            while (m_threads[thread].step <= step && goOn(thread)) {
                while (!m_released.empty()) {
                    if (const std::size_t top = m_released.size() - 1; !goOn(m_released[top]))
                        m_released.erase(m_released.begin() + static_cast<std::ptrdiff_t>(top));
                }
            }
        }
    }

private:
    /// What one thread is sure of.
    struct View {
        Clock host{};
        std::optional<Ordering<Clocks>> streams{};
    };
    struct ThreadState {
        Index step = none;
        Index work = none; ///< the next before that step's call
        Index count = 0;
        bool isWaiting = false;
        View view{};
    };
    struct HandOff {
        std::optional<View> view{};
        std::vector<Index> waiters{};
    };
    struct End {
        Stamp issued{};
        Clock clock{};
    };

    Index threadOf(Index step) const { return m_isRecorded ? 0 : m_program.steps[step].thread; }

    void enterStep(ThreadState& thread) const
    {
        thread.work = thread.step == none ? none : m_program.steps[thread.step].hostWork;
    }

    Ordering<Clocks>& streamsOf(View& view)
    {
        return view.streams ? *view.streams : view.streams.emplace(m_program.streams, m_clocks);
    }

    Stamp advance(Index index)
    {
        ThreadState& thread = m_threads[index];
        const Stamp stamp{index, ++thread.count};
        thread.view.host = thread.view.host.with(stamp);
        return stamp;
    }

    /// Whether the thread's next work must wait for another thread. That one then releases it.
    bool isHeld(Index index)
    {
        ThreadState& thread = m_threads[index];
        const Index after = thread.work == none ? none : m_program.hostWork[thread.work].after;
        const bool isHeld = after != none && !m_handOffs[after].view;
        if (!std::exchange(thread.isWaiting, isHeld) && isHeld)
            m_handOffs[after].waiters.push_back(index);
        return isHeld;
    }

    /// Takes the thread through one stretch of work or one call. False if it cannot.
    bool goOn(Index index)
    {
        ThreadState& thread = m_threads[index];
        if (thread.step == none || isHeld(index))
            return false;
        if (thread.work != none) {
            work(index, std::exchange(thread.work, m_program.hostWork[thread.work].next));
        } else {
            call(index, thread.step);
            thread.step = m_nextStep[thread.step];
            enterStep(thread);
        }
        return true;
    }

    Clock begin(const Turn& turn, Index accesses) const
    {
        return m_listener == nullptr || accesses == none
                   ? turn.before
                   : turn.before | m_listener->begin(turn, m_program.accesses[accesses]);
    }

    void finish(const Done& done, const Access& access, const Clock& end) const
    {
        if (m_listener != nullptr)
            m_listener->finish(done, access, end);
    }

    void work(Index thread, Index index)
    {
        const HostWork& work = m_program.hostWork[index];
        const Index step = m_threads[thread].step;
        View& view = m_threads[thread].view;
        if (std::optional<View> other =
                work.after == none ? std::nullopt : m_handOffs[work.after].view) {
            view.host = view.host | other->host;
            streamsOf(view).absorb(streamsOf(*other));
        }
        view.host = begin({{.hostWork = index}, step, view.host, view.host}, work.accesses);
        const Stamp stamp = advance(thread);
        for (const Access& access : m_program.accesses[work.accesses])
            finish({{.hostWork = index}, step, stamp, stamp}, access, view.host);
        if (const auto handOff = m_handOffs.find(index); handOff != m_handOffs.end()) {
            handOff->second.view.emplace(view);
            std::ranges::copy(handOff->second.waiters, std::back_inserter(m_released));
        }
    }

    void call(Index thread, Index index)
    {
        const Step& step = m_program.steps[index];
        View& view = m_threads[thread].view;
        Ordering<Clocks>& streams = streamsOf(view);
        const Stamp issued = advance(thread);
        const bool isPromised = step.waitKind == WaitKind::Promised || m_isRecorded;
        if (step.isVague && m_vague == Vague::OrdersAll)
            view.host = view.host | m_all;
        if (m_isRecorded)
            view.host = view.host | syncedBy(index, issued, view);
        if (step.task != none) {
            submit(index, issued, view);
        } else if (step.action == Action::RecordEvent && step.stream != none && isPromised) {
            m_events.record(index, issued, view.host, streams);
        } else if (step.action == Action::WaitEvent && step.stream != none) {
            if (const std::optional<Clock> event = m_events.awaitedBy(index, issued, view.host))
                streams.waitFor(step.stream, *event);
        } else if (step.action == Action::Sync && isPromised && !m_isRecorded) {
            view.host = view.host | syncedBy(index, issued, view);
        }
    }

    Clock syncedBy(Index index, Stamp issued, View& view)
    {
        const Step& step = m_program.steps[index];
        const Await queried = step.waitsFor != none ? Await::Event : Await::Stream;
        switch (step.hasFoundEnded ? queried : step.awaits) {
        case Await::Stream: return streamsOf(view).before(step.stream);
        // A trace does not say which GPU a device sync was for.
        case Await::Device: return m_isRecorded ? m_all : streamsOf(view).endOfContext(step.stream);
        case Await::Event: return m_events.awaitedBy(index, issued, view.host).value_or(Clock());
        case Await::Task: return m_isRecorded ? m_ends[step.waitsFor].clock : Clock();
        case Await::Nothing:
        case Await::OwnTask: break;
        }
        return {};
    }

    /// An edge from another call's task binds only if that call is sure to have been made.
    Clock edgesOf(const Task& task, const Clock& host)
    {
        Clock awaited;
        for (const Edge& edge : m_program.edges[task.edges]) {
            const End& end = m_ends[edge.task];
            if ((edge.kind == WaitKind::Promised || m_isRecorded) && host.has(end.issued))
                awaited = awaited | end.clock;
        }
        return awaited;
    }

    void submit(Index index, Stamp issued, View& view)
    {
        const Step& step = m_program.steps[index];
        Ordering<Clocks>& streams = streamsOf(view);
        const bool isGraph = step.action == Action::GraphLaunch;
        std::optional<Clock> nodesEnded;
        for (Index number = step.task; number != none; number = m_program.tasks[number].next) {
            const Task& task = m_program.tasks[number];
            const Index stream = isGraph && task.isNode ? step.stream : task.stream;
            if (isGraph)
                streams.enterGraph(step.stream, stream, step.handle);
            const Clock ready = streams.before(stream) | view.host | edgesOf(task, view.host);
            const Clock before = begin({{number}, index, view.host, ready}, task.accesses);
            const Clock end = run({{number}, index, issued}, before, view);
            if (isGraph && task.isNode)
                nodesEnded = nodesEnded.value_or(Clock()) | end;
            else
                streams.add(stream, end);
        }
        if (nodesEnded)
            streams.add(step.stream, *nodesEnded | streams.before(step.stream));
        streams.endGraph();
    }

    /// Returns the task's end. Of all calls that submit work, only cudaMemcpy promises the host
    /// anything, and nothing for a copy within the GPU. From pageable memory it promises to wait
    /// for the stream and to read the source, but may return before the data has arrived.
    Clock run(Done done, const Clock& before, View& view)
    {
        const Step& step = m_program.steps[done.step];
        const Task& task = m_program.tasks[done.user.task];
        const bool blocks =
            (step.action == Action::BlockingCopy && stageOf(task.kind) != Stage::Compute) ||
            (m_isRecorded && step.awaits == Await::OwnTask);
        const bool isStaged = m_isRecorded
                                  ? step.hasReadSource && !blocks
                                  : blocks && task.kind == TaskKind::Upload && task.isPageable();
        done.ended = m_chains.place(done.user.task, task.stream, before);
        Clock end = before.with(done.ended);
        if (const auto kept = m_ends.find(done.user.task); kept != m_ends.end())
            kept->second = {done.issued, end};
        if (m_isRecorded)
            m_all = m_all | end;
        if (blocks)
            view.host = view.host | (isStaged ? before : end);
        for (const Access& access : m_program.accesses[task.accesses]) {
            const bool isReadByCall = isStaged && !access.writes;
            finish({done.user, done.step, done.issued, isReadByCall ? done.issued : done.ended},
                   access, isReadByCall ? view.host : end);
        }
        return end;
    }

    const Program& m_program;
    Chains& m_chains;
    EventRecords& m_events;
    OrderListener* m_listener;
    Vague m_vague;
    bool m_isRecorded = !m_program.knowsAllWaits;
    Clock m_all; ///< the end of all tasks so far; kept only for a recording
    Clocks m_clocks;
    std::vector<ThreadState> m_threads;
    std::vector<Index> m_nextStep;       ///< by step: the same thread's next
    std::vector<Index> m_released;       ///< threads that run as far as they can, the last first
    std::map<Index, HandOff> m_handOffs; ///< by the host work that another thread waits for
    std::map<Index, End> m_ends;         ///< by task
};

} // namespace

void followPromisedOrder(const Program& program, OrderListener& listener, Vague vague)
{
    // Each walk follows one more wait for a record that comes later. Stopping only promises less.
    constexpr int mostWalks = 4;
    Chains chains(program);
    EventRecords events(program);
    for (int walks = 0; events.isAnyShared() && walks < mostWalks; ++walks) {
        Walk(program, chains, events, nullptr, vague).run();
        if (!events.hasLearnt())
            break;
    }
    Walk(program, chains, events, &listener, vague).run();
}

} // namespace core
