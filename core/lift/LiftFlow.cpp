#include "core/lift/LiftFlow.h"

#include <utility>

namespace core {
namespace {

class FlowLifter {
public:
    FlowLifter(const Schedule& schedule, const DataFlow& flow, Program& program)
        : m_schedule(schedule), m_trace(schedule.trace), m_flow(flow), m_program(program)
    {
    }

    void addStreamWork()
    {
        std::map<Index, Index> functions; // by range: the task
        for (const Index index : indicesOf(m_schedule.hostFunctions).all())
            functions[m_schedule.hostFunctions[index].range] = m_schedule.taskOfFunction(index);
        std::vector<Index> tasks;  // by entry
        std::vector<Nanos> starts; // likewise, but never before those that it waits for
        std::map<Index, std::vector<Index>> graphs; // by call: the entries of its nodes
        for (const DataFlow::StreamWork& work : m_flow.streamWork) {
            const bool isFunction = work.bar.source == Source::Range;
            const Index index = isFunction
                                    ? functions.try_emplace(work.bar.index, none).first->second
                                    : work.bar.index;
            Nanos start =
                isFunction ? m_trace.ranges[work.bar.index].start : m_trace.operations[index].start;
            std::vector<Edge> edges;
            for (const Index entry : work.edges) {
                start = std::max(start, starts[entry]);
                if (tasks[entry] != none)
                    edges.push_back({tasks[entry]});
            }
            if (work.isNode && index != none &&
                m_program.steps[work.call].action == Action::GraphLaunch)
                graphs[work.call].push_back(static_cast<Index>(tasks.size()));
            tasks.push_back(index);
            starts.push_back(start);
            if (index == none)
                continue;
            Task& task = m_program.tasks[index];
            task.accesses = numbered(work.accesses);
            task.edges = m_program.edges.add(edges);
            task.isNode = work.isNode;
        }
        // A task can wait only for those that were submitted before it.
        for (auto& [call, nodes] : graphs) {
            std::ranges::sort(nodes, {}, [&](Index node) { return std::pair(starts[node], node); });
            Index* link = &m_program.steps[call].task;
            for (const Index node : nodes)
                link = &m_program.tasks[*link = tasks[node]].next;
            *link = none;
        }
    }

    /// The time between two calls of a thread is its work, less what it waited for other threads.
    void addThreadWork()
    {
        std::vector<std::map<Index, std::vector<Index>>> byCall(m_trace.threads.size());
        for (const Index index : indicesOf(m_flow.threadWork).all())
            byCall[m_flow.threadWork[index].thread][m_flow.threadWork[index].before].push_back(
                index);
        std::vector<Nanos> returned(m_trace.threads.size());
        std::map<std::pair<Index, Index>, Gap> gaps; // by thread, and the call that ends each
        for (const Index index : indicesOf(m_trace.calls).all()) {
            const HostCall& call = m_trace.calls[index];
            if (m_schedule.calls[index].isNested)
                continue;
            const Nanos since = std::exchange(returned[call.thread], call.end);
            Step& step = m_program.steps[index];
            if (std::exchange(step.follows, none) != none || step.work > 0)
                step.work = static_cast<double>(std::max<Nanos>(0, call.start - since));
            if (byCall[call.thread].contains(index))
                gaps[{call.thread, index}] = {since};
        }
        std::vector<Nanos> ends;
        for (const DataFlow::ThreadWork& work : m_flow.threadWork) {
            Gap& gap = gaps.try_emplace({work.thread, work.before}, Gap{returned[work.thread]})
                           .first->second;
            HostWork& lifted = m_program.hostWork.emplace_back();
            lifted.after = work.after;
            lifted.accesses = numbered(work.accesses);
            gap.clock = std::max(gap.clock, work.after == none ? 0 : ends[work.after]);
            const HostCall* range = work.range == none ? nullptr : &m_trace.ranges[work.range];
            lifted.start = gap.workUntil(range == nullptr ? 0 : range->start);
            lifted.end = gap.workUntil(range == nullptr ? 0 : range->end);
            lifted.name = range == nullptr ? none : range->name;
            ends.push_back(gap.clock);
        }
        for (auto& [key, gap] : gaps) {
            const auto [thread, call] = key;
            Step& step = call != none
                             ? m_program.steps[call]
                             : m_program.steps.emplace_back(Step{.cost = 0, .thread = thread});
            step.work = gap.workUntil(call == none ? 0 : m_trace.calls[call].start);
            Index* link = &step.hostWork;
            for (const Index index : byCall[thread][call]) {
                HostWork& work = m_program.hostWork[*link = index];
                work.start = step.work > 0 ? work.start / step.work : 0;
                work.end = step.work > 0 ? work.end / step.work : 0;
                link = &work.next;
            }
        }
    }

private:
    struct Gap {
        Nanos clock = 0;
        Nanos worked = 0;

        /// Returns all its work so far.
        double workUntil(Nanos time)
        {
            worked += std::max<Nanos>(0, time - clock);
            clock = std::max(clock, time);
            return static_cast<double>(worked);
        }
    };

    Index numbered(std::vector<Access> accesses)
    {
        for (Access& access : accesses)
            access.id = m_accessCount++;
        return m_program.accesses.add(accesses);
    }

    const Schedule& m_schedule;
    const Trace& m_trace;
    const DataFlow& m_flow;
    Program& m_program;
    Index m_accessCount = 0;
};

} // namespace

void liftFlow(const Schedule& schedule, const DataFlow& flow, Program& program)
{
    program.buffers = flow.buffers;
    program.knowsAllWaits = true;
    for (const auto& [call, handle] : flow.handles)
        program.steps[call].handle = handle;
    FlowLifter lifter(schedule, flow, program);
    lifter.addStreamWork();
    lifter.addThreadWork();
}

Record barOf(User user, const Schedule& schedule)
{
    const Trace& trace = schedule.trace;
    if (user.task == none)
        return {Source::Range, trace.flow && user.hostWork < trace.flow->threadWork.size()
                                   ? trace.flow->threadWork[user.hostWork].range
                                   : none};
    if (user.task < trace.operations.size())
        return {Source::Operation, user.task};
    const std::size_t function = user.task - trace.operations.size();
    return {Source::Range, function < schedule.hostFunctions.size()
                               ? schedule.hostFunctions[function].range
                               : none};
}

} // namespace core
