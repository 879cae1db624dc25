#include "core/lift/Slice.h"

#include <utility>

namespace core {

Slice::Slice(const Trace& trace, const Program& whole, const Part& part,
             std::optional<Indices> inferred)
    : m_steps{part.calls,
              inferred.value_or(Indices{indicesOf(trace.calls).last, indicesOf(whole.steps).last})},
      m_tasks{part.operations, {indicesOf(trace.operations).last, indicesOf(whole.tasks).last}},
      m_program{whole.names, whole.grids, whole.threads, whole.streams, {}, {}, whole.queues}
{
    m_program.hostWork = whole.hostWork;
    m_program.meetings = whole.meetings;
    number(whole);
    const Nanos origin = part.calls.empty()
                             ? part.span.start
                             : std::min(part.span.start, trace.calls[part.calls.first].start);
    std::vector<bool> hasBegun(whole.threads.size());
    const auto keep = [&](Index index) {
        if (m_steps(index) == none)
            return;
        Step step = whole.steps[index];
        const bool isCall = index < trace.calls.size();
        // Its work is counted from a call that is left out.
        const bool isAdrift =
            m_steps(step.follows) == none && (!hasBegun[step.thread] || step.follows != none);
        if (isAdrift)
            step.work = isCall && !hasBegun[step.thread]
                            ? static_cast<double>(trace.calls[index].start - origin)
                            : 0;
        hasBegun[step.thread] = hasBegun[step.thread] || !isCall || step.name != none;
        addStep(step, whole);
        if (const Index own = m_tasks(step.task); isAdrift && !isCall && own != none)
            m_program.tasks[own].lead =
                std::max(m_program.tasks[own].lead,
                         static_cast<float>(origin - trace.operations[step.task].start));
    };
    std::ranges::for_each(m_steps.recorded.all(), keep);
    std::ranges::for_each(m_steps.added.all(), keep);
    std::vector<bool> isKept(whole.hostWork.size());
    for (const Step& step : m_program.steps) {
        for (Index work = step.hostWork; work != none; work = whole.hostWork[work].next)
            isKept[work] = true;
    }
    for (HostWork& work : m_program.hostWork) {
        work.after = work.after != none && isKept[work.after] ? work.after : none;
        work.accesses = none;
    }
}

void Slice::number(const Program& whole)
{
    const auto operations = m_tasks.recorded.of(whole.tasks);
    m_program.tasks.assign(operations.begin(), operations.end());
    std::vector<bool> hasCalls(whole.threads.size());
    for (const Step& call : m_steps.recorded.of(whole.steps)) {
        hasCalls[call.thread] = true;
        for (Index task = call.task; task != none; task = whole.tasks[task].next) {
            if (!m_tasks.added.has(task))
                continue;
            m_tasks.ofAdded[task - m_tasks.added.first] = indicesOf(m_program.tasks).last;
            m_program.tasks.push_back(whole.tasks[task]);
        }
    }
    Index count = m_steps.recorded.size();
    // An inferred step submits one operation, or is a sync before the step that does, or ends a
    // thread.
    for (const Index step : m_steps.added.all()) {
        const Step& added = whole.steps[step];
        if (added.hostWork != none
                ? hasCalls[added.thread]
                : m_tasks.recorded.has(whole.steps[step + (added.task == none ? 1 : 0)].task))
            m_steps.ofAdded[step - m_steps.added.first] = count++;
    }
    m_program.steps.reserve(count);
}

void Slice::addStep(Step step, const Program& whole)
{
    const Index first = std::exchange(step.task, none);
    Index* link = &step.task;
    for (Index task = first; task != none; task = whole.tasks[task].next) {
        if (m_tasks(task) == none)
            continue;
        Task& kept = m_program.tasks[*link = m_tasks(task)];
        std::vector<Edge> edges;
        for (const Edge& edge : whole.edges[kept.edges]) {
            if (m_tasks(edge.task) != none)
                edges.push_back({m_tasks(edge.task), edge.kind});
        }
        kept.edges = m_program.edges.add(edges);
        kept.accesses = none;
        kept.next = none;
        link = &kept.next;
    }
    step.follows = m_steps(step.follows);
    step.waitsFor = step.awaits == Await::Task ? m_tasks(step.waitsFor) : m_steps(step.waitsFor);
    m_program.steps.push_back(step);
}

Edit Slice::renumbered(Edit edit) const
{
    renumber(edit, m_steps, m_tasks);
    return edit;
}

} // namespace core
