#pragma once
// Small changes to one step or task, which several edits share.

#include "core/program/Edit.h"
#include <tuple>

namespace core::edit {

/// The step stays in its place with the host's work before it, and does nothing.
inline void leaveOut(Step& step)
{
    // Field by field, since copying a whole Step that was just put together stalls the CPU.
    static constexpr Step idle{.cost = 0};
    const auto kept = std::tuple(step.work, step.thread, step.follows, step.hostWork);
    const bool followsSurely = step.followsSurely;
    step = idle;
    step.followsSurely = followsSurely;
    std::tie(step.work, step.thread, step.follows, step.hostWork) = kept;
}

/// A call's task that comes late stands behind work from before the trace, which no edit changes.
inline void dropLeads(const Step& step, Program& program)
{
    for (Index task = step.task; task != none; task = program.tasks[task].next)
        program.tasks[task].lead = step.name == none ? 0 : std::min(program.tasks[task].lead, 0.0F);
}

/// The call submits its tasks at the usual cost, and returns.
inline void makeAsynchronous(Step& step, Program& program, Index asyncCopyName)
{
    if (step.action == Action::BlockingCopy) {
        step.action = Action::AsyncCopy;
        step.name = asyncCopyName;
    }
    if (step.name != none)
        step.cost.reset();
    step.staging = step.epilogue = 0;
    step.awaits = Await::Nothing;
    step.awaitsFirst = step.hasReadSource = false;
    dropLeads(step, program);
}

inline void pin(Task& copy, const PinnedRates& rates)
{
    const double rate = copy.kind == TaskKind::Download ? rates.download : rates.upload;
    if (copy.isPageable() && rate > 0 && copy.bytes > 0)
        copy.time = std::min(copy.time, taskOverhead + static_cast<double>(copy.bytes) / rate);
    for (MemoryKind* side : {&copy.source, &copy.target}) {
        if (*side == MemoryKind::Pageable)
            *side = MemoryKind::Pinned;
    }
}

/// The queue that the driver chose was the old stream's.
inline void moveTo(Task& task, Index stream)
{
    task.stream = stream;
    task.queue = none;
}

/// The stream of what a step awaits, or `none`.
inline Index awaitedStream(const Step& step, const Program& program)
{
    if (step.awaits != Await::Task && step.awaits != Await::Event)
        return step.stream;
    return step.waitsFor == none        ? none
           : step.awaits == Await::Task ? program.tasks[step.waitsFor].stream
                                        : program.steps[step.waitsFor].stream;
}

/// Makes the step a sync of all the work in the stream's context. `name` is that call's.
inline void awaitDevice(Step& step, Index stream, Index name)
{
    step.name = name;
    step.stream = stream;
    step.waitsFor = step.handle = none;
    step.waitKind = WaitKind::Promised;
    step.action = Action::Sync;
    step.awaits = Await::Device;
}

/// Gives the task the edges that `change` leaves in a copy of its own.
template <typename Change>
void changeEdges(Task& task, Program& program, const Change& change)
{
    if (task.edges == none)
        return;
    std::vector<Edge> edges = program.edges.copyOf(task.edges);
    change(edges);
    task.edges = program.edges.add(edges);
}

inline std::vector<bool> marked(const std::vector<Index>& indices, std::size_t count)
{
    std::vector<bool> marks(count);
    for (const Index index : indices)
        marks[index] = true;
    return marks;
}

} // namespace core::edit
