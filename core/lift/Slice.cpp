#include "core/lift/Slice.h"

#include <utility>

namespace core {
namespace {

template <typename Item>
void renumber(std::vector<Item>& items, const std::vector<Index>& numbers)
{
    const auto indexIn = [](auto& item) -> auto& {
        if constexpr (std::is_same_v<Item, Index>)
            return item;
        else
            return item.index;
    };
    for (Item& item : items)
        indexIn(item) = numbers[indexIn(item)];
    std::erase_if(items, [&](const Item& item) { return indexIn(item) == none; });
}

} // namespace

Slice::Slice(const Trace& trace, const Program& whole, const Part& part)
    : m_program{whole.names, whole.grids, whole.threads, whole.streams, {}, {}, whole.queues},
      m_steps(whole.steps.size(), none),
      m_tasks(whole.tasks.size(), none)
{
    m_program.hostWork = whole.hostWork;
    m_program.meetings = whole.meetings;
    number(trace, whole, part);
    const Nanos origin = part.calls.empty()
                             ? part.span.start
                             : std::min(part.span.start, trace.calls[part.calls.first].start);
    std::vector<bool> hasBegun(whole.threads.size());
    for (const Index index : indicesOf(whole.steps).all()) {
        if (m_steps[index] == none)
            continue;
        Step step = whole.steps[index];
        const bool isCall = index < trace.calls.size();
        // Its work is counted from a call that is left out.
        const bool isAdrift =
            stepOf(step.follows) == none && (!hasBegun[step.thread] || step.follows != none);
        if (isAdrift)
            step.work = isCall && !hasBegun[step.thread]
                            ? static_cast<double>(trace.calls[index].start - origin)
                            : 0;
        hasBegun[step.thread] = hasBegun[step.thread] || !isCall || step.name != none;
        addStep(step, whole);
        if (const Index own = taskOf(step.task); isAdrift && !isCall && own != none)
            m_program.tasks[own].lead =
                std::max(m_program.tasks[own].lead,
                         static_cast<float>(origin - trace.operations[step.task].start));
    }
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

void Slice::number(const Trace& trace, const Program& whole, const Part& part)
{
    const auto keepTask = [&](Index task) {
        m_tasks[task] = static_cast<Index>(m_program.tasks.size());
        m_program.tasks.push_back(whole.tasks[task]);
    };
    m_program.tasks.reserve(part.operations.size());
    std::ranges::for_each(part.operations.all(), keepTask);
    Index count = 0;
    std::vector<bool> hasCalls(whole.threads.size());
    for (const Index call : part.calls.all()) {
        m_steps[call] = count++;
        hasCalls[whole.steps[call].thread] = true;
        for (Index task = whole.steps[call].task; task != none; task = whole.tasks[task].next) {
            if (task >= trace.operations.size())
                keepTask(task);
        }
    }
    // An inferred step submits one operation, or is a sync before the step that does, or ends a
    // thread.
    for (auto step = static_cast<Index>(trace.calls.size()); step < whole.steps.size(); ++step) {
        const Step& added = whole.steps[step];
        if (added.hostWork != none
                ? hasCalls[added.thread]
                : part.operations.has(whole.steps[step + (added.task == none ? 1 : 0)].task))
            m_steps[step] = count++;
    }
    m_program.steps.reserve(count);
}

void Slice::addStep(Step step, const Program& whole)
{
    const Index first = std::exchange(step.task, none);
    Index* link = &step.task;
    for (Index task = first; task != none; task = whole.tasks[task].next) {
        if (m_tasks[task] == none)
            continue;
        Task& kept = m_program.tasks[*link = m_tasks[task]];
        std::vector<Edge> edges;
        for (const Edge& edge : whole.edges[kept.edges]) {
            if (taskOf(edge.task) != none)
                edges.push_back({taskOf(edge.task), edge.kind});
        }
        kept.edges = m_program.edges.add(edges);
        kept.accesses = none;
        kept.next = none;
        link = &kept.next;
    }
    step.follows = stepOf(step.follows);
    step.waitsFor = step.awaits == Await::Task ? taskOf(step.waitsFor) : stepOf(step.waitsFor);
    m_program.steps.push_back(step);
}

Edit Slice::renumbered(Edit edit) const
{
    std::visit(
        [this](auto& held) {
            if constexpr (requires { held.tasks; })
                renumber(held.tasks, m_tasks);
            if constexpr (requires { held.steps; })
                renumber(held.steps, m_steps);
            if constexpr (requires { held.eventSteps; })
                renumber(held.eventSteps, m_steps);
        },
        edit);
    return edit;
}

} // namespace core
