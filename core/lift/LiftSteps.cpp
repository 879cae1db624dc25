#include "core/lift/LiftSteps.h"

#include <ranges>
#include <utility>

namespace core {
namespace {

/// How far rounding to whole nanoseconds can move one time against another, at the very most.
constexpr double roundingError = 20;

Action actionOf(const CallFacts& facts)
{
    switch (facts.type) {
    case CallType::Launch: return Action::Launch;
    case CallType::GraphLaunch: return Action::GraphLaunch;
    case CallType::AsyncCopy: return Action::AsyncCopy;
    case CallType::BlockingCopy: return Action::BlockingCopy;
    case CallType::Memset: return Action::Memset;
    case CallType::HostFunction: return Action::HostFunction;
    case CallType::DeviceSync:
    case CallType::Sync: return Action::Sync;
    case CallType::Poll: return facts.awaits == Await::Nothing ? Action::Other : Action::Sync;
    case CallType::EventRecord: return Action::RecordEvent;
    case CallType::EventWait: return Action::WaitEvent;
    case CallType::Allocation:
    case CallType::Free: return Action::Allocation;
    case CallType::Other:
    case CallType::ThreadJoin:
    case CallType::Load: break;
    }
    return Action::Other;
}

double real(Nanos time)
{
    return static_cast<double>(time);
}

class CallLifter {
public:
    CallLifter(const Schedule& schedule, const std::vector<Profile>& gpus, Program& program)
        : m_schedule(schedule),
          m_trace(schedule.trace),
          m_gpus(gpus),
          m_program(program),
          m_threads(m_trace.threads.size())
    {
    }

    void add(Index index)
    {
        const HostCall& call = m_trace.calls[index];
        const CallFacts& facts = m_schedule.calls[index];
        Step& step = m_program.steps[index];
        step.cost = 0;
        step.thread = call.thread;
        ThreadState& thread = m_threads[call.thread];
        if (!facts.isNested) {
            const Index before = std::exchange(thread, {index}).outerCall;
            step.name = call.name;
            step.action = actionOf(facts);
            step.stream = facts.mayHaveWaited ? none : facts.stream;
            step.waitsFor = facts.mayHaveWaited ? none : facts.waitsFor;
            step.awaits = facts.awaits;
            step.waitKind = facts.waitKind;
            step.awaitsFirst = facts.awaitsFirst;
            addHostFunction(index, step);
            timeCall(index, step, letOthersPass(index, step, enter(index, step)));
            if (facts.signal != none)
                followThread(index, before, step);
        }
        addTasks(index, thread);
    }

private:
    struct ThreadState {
        Index outerCall = none; ///< the last that was not nested
        Index lastTask = none;  ///< that it submitted
        double issued = 0;      ///< when it had spent its cost
    };

    const Costs& costsOf(Index stream) const
    {
        return m_gpus[stream == none ? 0 : m_schedule.gpuOf[stream]].traced;
    }

    /// Sets the host's work before the call, and returns when the step is entered. A query that
    /// ends a loop of them stands for the whole loop, which was one wait.
    double enter(Index index, Step& step)
    {
        const auto previous = [&] { return m_schedule.calls[index].previous; };
        const Nanos last = m_trace.calls[index].start;
        Nanos turns = 0;
        while (m_schedule.calls[index].type == CallType::Poll && step.awaits != Await::Nothing &&
               previous() != none && m_schedule.calls[previous()].type == CallType::Poll &&
               m_program.steps[previous()].thread == step.thread &&
               m_program.steps[previous()].awaits == Await::Nothing &&
               !m_schedule.calls[previous()].mayHaveWaited) {
            index = previous();
            ++turns;
            m_program.steps[index] = {.cost = 0, .thread = step.thread};
        }
        const Nanos start = m_trace.calls[index].start;
        if (turns > 0 && last - start > turns * slowCall)
            step.period = static_cast<float>(real(last - start) / real(turns));
        step.work = real(
            std::max<Nanos>(0, start - (previous() == none ? 0 : m_trace.calls[previous()].end)));
        if (previous() != none && m_trace.calls[previous()].thread != step.thread)
            step.follows = previous();
        return real(start);
    }

    /// The call comes just after a thread's start, or after the call `join`, whose wait goes.
    void followThread(Index index, Index join, Step& step)
    {
        step.follows = m_schedule.calls[index].signal;
        step.followsSurely = true;
        Nanos free = m_trace.calls[step.follows].end;
        if (join != none && m_schedule.calls[join].type == CallType::ThreadJoin) {
            m_program.steps[join].cost = 0;
            free = std::max(free, m_trace.calls[join].start);
        }
        step.work = real(std::max<Nanos>(0, m_trace.calls[index].start - free));
    }

    /// Threads wait for the driver's lock inside their calls, so a later call can get its work into
    /// a stream first. Returns when this call got the lock.
    double letOthersPass(Index index, Step& step, double entered) const
    {
        constexpr Index searched = 64;
        const HostCall& call = m_trace.calls[index];
        const Index own = m_schedule.calls[index].submitted;
        if (own == none || m_threads.size() == 1 || step.action == Action::GraphLaunch)
            return entered;
        for (Index other = own; other-- > own - std::min(own, searched);) {
            const Operation& before = m_trace.operations[other];
            if (before.stream != m_trace.operations[own].stream)
                continue;
            if (before.call == none || before.call <= index ||
                m_trace.calls[before.call].thread == call.thread ||
                m_trace.calls[before.call].start >= call.end)
                break;
            const Nanos late = std::max(m_trace.calls[before.call].start + 1,
                                        step.awaits == Await::OwnTask ? 0 : call.end - usualCall);
            step.awaits = step.awaitsFirst ? Await::Nothing : step.awaits;
            step.awaitsFirst = false;
            step.isLockedOut = true;
            step.staging = static_cast<float>(real(late) - entered);
            return real(late);
        }
        return entered;
    }

    /// When the call could go on, as far as what it awaited is concerned.
    double awaitedEnd(Index call, const Costs& costs) const
    {
        const auto function = m_schedule.functionsAwaited.find(call);
        if (function != m_schedule.functionsAwaited.end())
            return real(function->second) + costs.wake;
        const Index op = m_schedule.calls[call].awaited;
        return op == none ? 0 : real(m_trace.operations[op].end) + costs.wake;
    }

    /// Divides the call's time into its cost, its wait and its epilogue, and drops the wait.
    void timeCall(Index index, Step& step, double entered)
    {
        const Index submitted = m_schedule.calls[index].submitted;
        const Costs& costs =
            costsOf(submitted == none ? step.stream : m_trace.operations[submitted].stream);
        const double returned = real(m_trace.calls[index].end);
        const double freed = step.notices(entered, awaitedEnd(index, costs));
        const double begun = step.awaitsFirst ? std::max(entered, freed) : entered;
        double cost = std::max(0.0, returned - begun);
        bool isKnown = true;
        const Index awaited = m_schedule.calls[index].awaited;
        if (step.awaits == Await::OwnTask ||
            (step.awaits == Await::Task && m_trace.operations[awaited].call == index)) {
            cost = std::clamp(submittedBy(submitted) - begun, 0.0, cost);
            // Where the GPU kept the task waiting, the trace does not show when the call gave it
            // over. The call then gets the usual cost of its kind.
            if (wasHeld(submitted, begun)) {
                isKnown = cost < longestHandOver;
                cost = std::max(0.0, cost - marginOf(submitted, costs));
            }
        } else if (!step.awaitsFirst && freed > entered) {
            cost = std::min(cost, costs.syncCall);
        }
        step.cost = isKnown ? std::optional(static_cast<float>(cost)) : std::nullopt;
        m_threads[step.thread].issued = begun + cost;
        step.epilogue = static_cast<float>(returned - std::max(begun + cost, freed));
    }

    /// How much sooner than `submittedBy` a task that was held must arrive, to keep its turn. One
    /// that started just as its engine came free was surely waiting. It gets more, since the copies
    /// before it may each come early by their own margins.
    double marginOf(Index index, const Costs& costs) const
    {
        const Wait& wait = m_schedule.waits[index];
        const bool wasWaiting =
            wait.hold == Hold::CopyEngine &&
            real(m_trace.operations[index].start - m_trace.operations[wait.rival].end) <
                costs.copyGap + roundingError;
        return wasWaiting ? 4 * roundingError : roundingError;
    }

    /// The latest time at which the GPU can have been given the operation.
    double submittedBy(Index index) const
    {
        const Operation& op = m_trace.operations[index];
        return real(op.start) - costsOf(op.stream).submission;
    }

    /// Whether it started just as other work, which ran after `since`, ended or left its queue.
    bool wasHeld(Index index, double since) const
    {
        constexpr Index searched = 16;
        const Operation& op = m_trace.operations[index];
        const auto letGo = [&](Index other) {
            if (other == none ||
                m_schedule.gpuOf[m_trace.operations[other].stream] != m_schedule.gpuOf[op.stream])
                return false;
            const Operation& holder = m_trace.operations[other];
            const bool sharesQueue =
                holder.end > op.start && holder.channel == op.channel &&
                (op.channel != none || m_schedule.hardwareOf(op).queueing == Queueing::InOrder);
            const Nanos time = sharesQueue ? holder.start : holder.end;
            return real(time) > since && op.start - time < longestHandOver &&
                   time <= op.start + clockError;
        };
        const Wait& wait = m_schedule.waits[index];
        return wait.followsFunction || letGo(wait.after) || letGo(wait.rival) ||
               std::ranges::any_of(std::views::iota(index - std::min(index, searched), index),
                                   letGo);
    }

    void addHostFunction(Index call, Step& step)
    {
        const std::vector<HostFunction>& functions = m_schedule.hostFunctions;
        const auto function =
            step.action == Action::HostFunction
                ? std::ranges::lower_bound(functions, call, {}, &HostFunction::call)
                : functions.end();
        if (function == functions.end() || function->call != call)
            return;
        step.stream = function->stream;
        step.task = m_threads[step.thread].lastTask =
            m_schedule.taskOfFunction(static_cast<Index>(function - functions.begin()));
    }

    /// What a nested call submits counts as the outer call's.
    void addTasks(Index call, ThreadState& thread)
    {
        const double entered = real(m_trace.calls[thread.outerCall].start);
        for (const Index op : m_schedule.submissions.at(call)) {
            if (m_trace.operations[op].call != call)
                continue;
            // A task that started before its call had done its work was handed over midway. A later
            // one of a graph that merely followed it came at the same time.
            const double early = std::min(thread.issued - submittedBy(op), thread.issued - entered);
            float& lead = m_program.tasks[op].lead;
            lead = early > roundingError ? static_cast<float>(early) : 0;
            if (lead > 0 && thread.lastTask != none && wasHeld(op, entered))
                lead = std::max(lead, m_program.tasks[thread.lastTask].lead);
            if (m_schedule.waits[op].followsBacklog)
                lead = static_cast<float>(early);
            (thread.lastTask == none ? m_program.steps[thread.outerCall].task
                                     : m_program.tasks[thread.lastTask].next) = op;
            thread.lastTask = op;
            if (Index& stream = m_program.steps[thread.outerCall].stream; stream == none)
                stream = m_trace.operations[op].stream;
        }
    }

    const Schedule& m_schedule;
    const Trace& m_trace;
    const std::vector<Profile>& m_gpus;
    Program& m_program;
    std::vector<ThreadState> m_threads;
};

class SubmissionGuesser {
public:
    SubmissionGuesser(const Schedule& schedule, const std::vector<Profile>& gpus, Program& program)
        : m_schedule(schedule), m_trace(schedule.trace), m_gpus(gpus), m_program(program)
    {
    }

    /// The operation was submitted before the call `place` was made.
    void add(Index index, Index place)
    {
        const Operation& op = m_trace.operations[index];
        const Wait& wait = m_schedule.waits[index];
        Submitter& submitter = submitterOf(op);
        const double due = real(op.start) - m_gpus[m_schedule.gpuOf[op.stream]].traced.submission;
        const bool cameLate = wait.hold == Hold::Unknown || isMigration(m_trace, op);
        Step step{.cost = 0, .thread = submitter.thread, .stream = op.stream, .task = index};
        if (!m_trace.calls.empty()) {
            // It must be in its stream before the next call, even if the GPU gets it only later.
            step.follows = lastReturned(place, due);
            if (step.follows != none)
                submitter.clock = std::max(submitter.clock, real(m_trace.calls[step.follows].end));
            if (cameLate)
                m_program.tasks[index].lead =
                    static_cast<float>(std::min(0.0, submitter.clock - due));
        } else if (cameLate) {
            const Index before = wait.rival;
            if (before != none && m_trace.operations[before].end <= op.start) {
                m_program.steps.push_back({.cost = 0,
                                           .thread = submitter.thread,
                                           .waitsFor = before,
                                           .action = Action::Sync,
                                           .awaits = Await::Task,
                                           .waitKind = WaitKind::Guessed});
                submitter.clock = std::max(submitter.clock, real(m_trace.operations[before].end));
            }
            step.work = std::max(0.0, due - submitter.clock);
            submitter.clock += step.work;
        }
        m_program.steps.push_back(step);
    }

private:
    struct Submitter {
        Index thread = none;
        double clock = 0; ///< when its last step was made, on the trace's clock
    };

    /// With no calls at all, one thread submits everything, in the order of the starts.
    Submitter& submitterOf(const Operation& op)
    {
        const std::uint32_t process = m_trace.streams[op.stream].key.process;
        Submitter& submitter = m_submitters[m_trace.calls.empty() ? 0 : process];
        if (submitter.thread == none) {
            submitter.thread = static_cast<Index>(m_program.threads.size());
            m_program.threads.push_back({process, 0});
        }
        return submitter;
    }

    /// One of the last calls before `place` that had returned by `time`, or `none`.
    Index lastReturned(Index place, double time)
    {
        constexpr std::size_t searched = 64;
        for (; m_callsSeen < place; ++m_callsSeen) {
            if (m_program.steps[m_callsSeen].name != none)
                m_keptCalls.push_back(m_callsSeen);
        }
        for (std::size_t back = 1; back <= std::min(searched, m_keptCalls.size()); ++back) {
            const Index call = m_keptCalls[m_keptCalls.size() - back];
            if (real(m_trace.calls[call].end) <= time)
                return call;
        }
        return none;
    }

    const Schedule& m_schedule;
    const Trace& m_trace;
    const std::vector<Profile>& m_gpus;
    Program& m_program;
    std::map<std::uint32_t, Submitter> m_submitters; ///< by process
    std::vector<Index> m_keptCalls; ///< those that are neither nested nor part of a loop of queries
    Index m_callsSeen = 0;
};

} // namespace

void liftCalls(const Schedule& schedule, const std::vector<Profile>& gpus, Program& program)
{
    CallLifter lifter(schedule, gpus, program);
    for (Index call = 0; call < schedule.calls.size(); ++call)
        lifter.add(call);
}

void inferSubmissions(const Schedule& schedule, const std::vector<Profile>& gpus, Program& program)
{
    SubmissionGuesser guesser(schedule, gpus, program);
    for (Index place = 0; place <= schedule.calls.size(); ++place) {
        for (const Index op : schedule.submissions.at(place)) {
            if (schedule.trace.operations[op].call == none)
                guesser.add(op, place);
        }
    }
}

} // namespace core
