#include "core/program/Edit.h"

#include "core/program/StepEdits.h"

#include <algorithm>
#include <climits>
#include <numeric>
#include <set>
#include <utility>

namespace core {
namespace edit {
namespace {

/// Where a trace does not name the event that a stream waits for, the stream's next task holds the
/// wait. If it does not name the stream either, the thread's next task does.
void forgetUnnamedEvents(const std::vector<Index>& dropped, Program& program)
{
    if (std::ranges::none_of(
            dropped, [&](Index step) { return program.steps[step].action == Action::WaitEvent; }))
        return;
    const std::vector<bool> isDropped = marked(dropped, program.steps.size());
    std::vector<char> inStream(program.streams.size());
    std::vector<char> inThread(program.threads.size());
    for (Index index = 0; const Step& step : program.steps) {
        if (isDropped[index++] && step.action == Action::WaitEvent)
            (step.stream == none ? inThread[step.thread] : inStream[step.stream]) = 1;
        if (step.task == none)
            continue;
        Task& task = program.tasks[step.task];
        if (std::exchange(inStream[task.stream], 0) + std::exchange(inThread[step.thread], 0) > 0)
            changeEdges(task, program, [](std::vector<Edge>& edges) {
                std::erase_if(edges, [](Edge edge) { return edge.kind == WaitKind::Guessed; });
            });
    }
}

} // namespace

void apply(const Pin& edit, Program& program)
{
    for (const Index index : edit.tasks)
        pin(program.tasks[index], edit.rates);
    const std::vector<bool> pinned = marked(edit.tasks, program.tasks.size());
    for (Step& step : program.steps) {
        if (step.task == none || !pinned[step.task])
            continue;
        if (step.action == Action::AsyncCopy) {
            makeAsynchronous(step, program, step.name);
        } else if (step.action == Action::BlockingCopy) {
            makeAsynchronous(step, program, step.name);
            step.action = Action::BlockingCopy;
            step.awaits = Await::OwnTask;
            step.waitKind = WaitKind::Promised;
        }
    }
}

void apply(const Unblock& edit, Program& program)
{
    forgetUnnamedEvents(edit.steps, program);
    const Index asyncCopy = program.name("cudaMemcpyAsync");
    for (const Index index : edit.steps) {
        Step& step = program.steps[index];
        if (step.task == none)
            leaveOut(step);
        else
            makeAsynchronous(step, program, asyncCopy);
    }
}

void apply(const UsualCost& edit, Program& program)
{
    for (const Index index : edit.steps) {
        Step& step = program.steps[index];
        if (step.name != none)
            step.cost.reset();
        step.epilogue = 0;
        step.staging = step.isLockedOut ? 0 : step.staging;
        dropLeads(step, program);
    }
}

void apply(const Move& edit, Program& program)
{
    for (const auto& [task, stream] : edit.tasks)
        moveTo(program.tasks[task], stream);
    for (const auto& [step, stream] : edit.eventSteps)
        program.steps[step].stream = stream;
    for (Step& step : program.steps) {
        if (step.task != none && step.action != Action::GraphLaunch)
            step.stream = program.tasks[step.task].stream;
    }
}

void apply(const StreamPerThread& edit, Program& program)
{
    std::vector<Index> own(program.threads.size(), none);
    UsualCost unhindered;
    for (const Index index : indicesOf(program.steps).all()) {
        Step& step = program.steps[index];
        // A call with no task goes where its thread's work has gone.
        const bool isMoved =
            step.task != none ? edit.within.has(step.task, program) : own[step.thread] != none;
        if (step.stream != edit.stream || !isMoved)
            continue;
        if (own[step.thread] == none)
            own[step.thread] = program.addStream(edit.stream, StreamKind::Blocking);
        step.stream = own[step.thread];
        for (Index task = step.task; task != none; task = program.tasks[task].next) {
            if (program.tasks[task].stream == edit.stream)
                moveTo(program.tasks[task], step.stream);
        }
        // What looked like waits for other threads were waits for the stream that they shared.
        step.follows = step.followsSurely || program.knowsAllWaits ? step.follows : none;
        unhindered.steps.push_back(index);
    }
    apply(unhindered, program);
}

void apply(const Detach& edit, Program& program)
{
    const std::vector<bool> isDetached = marked(edit.tasks, program.tasks.size());
    std::vector<Index> lastTasks(program.streams.size(), none);
    Index thread = none; // a stream stands for it
    for (Step& step : program.steps) {
        for (Index index = step.task; index != none; index = program.tasks[index].next) {
            Task& task = program.tasks[index];
            // One that uses no data that is known needs no place in any order.
            if (!isDetached[index] || task.accesses == none) {
                task.time = isDetached[index] ? 0 : task.time;
                lastTasks[task.stream] = index;
            } else if (!task.isNode) {
                if (const Index before = lastTasks[task.stream]; before != none)
                    task.edges = program.edges.add({{before}});
                if (thread == none)
                    thread = program.addStream(task.stream, StreamKind::NonBlocking);
                moveTo(task, step.stream = thread);
                task.hasOwnThread = true;
            }
        }
    }
}

void apply(const ShortenWork& edit, Program& program)
{
    for (const Index step : edit.steps)
        program.steps[step].work = std::min(program.steps[step].work, edit.longest);
}

void apply(const ScaleWork& edit, Program& program)
{
    for (const Index step : edit.steps)
        program.steps[step].work *= edit.factor;
}

void apply(const Remove& edit, Program& program)
{
    const std::vector<bool> isRemoved = marked(edit.tasks, program.tasks.size());
    std::vector<Index> standIn(program.tasks.size());
    std::iota(standIn.begin(), standIn.end(), 0);
    const auto bypass = [&](std::vector<Edge>& edges) {
        std::set<std::pair<Index, WaitKind>> kept;
        for (const Edge& edge : edges) {
            const Task& awaited = program.tasks[edge.task];
            if (!isRemoved[edge.task] || !awaited.isNode)
                kept.emplace(standIn[edge.task], edge.kind);
            for (const Edge& further : program.edges[isRemoved[edge.task] ? awaited.edges : none])
                kept.emplace(further.task, std::max(edge.kind, further.kind));
        }
        edges.clear();
        for (const auto& [task, kind] : kept) {
            if (task != none)
                edges.push_back({task, kind});
        }
    };
    std::vector<Index> lastKept(program.streams.size(), none);
    for (Step& step : program.steps) {
        const bool submitted = step.task != none;
        for (Index* link = &step.task; *link != none;) {
            Task& task = program.tasks[*link];
            changeEdges(task, program, bypass);
            if (isRemoved[*link]) {
                standIn[*link] = lastKept[task.stream];
                *link = task.next;
                continue;
            }
            lastKept[task.stream] = *link;
            link = &task.next;
        }
        if (submitted && step.task == none)
            leaveOut(step);
        else if (step.awaits == Await::Task && step.waitsFor != none)
            step.waitsFor = standIn[step.waitsFor];
    }
}

void apply(const DoOnHost& edit, Program& program)
{
    const std::vector<bool> isMoved = marked(edit.tasks, program.tasks.size());
    for (Step& step : program.steps) {
        if (step.task != none && isMoved[step.task])
            step.work += program.tasks[step.task].time;
    }
    apply(Remove{edit.tasks}, program);
}

void apply(const CopyBySms& edit, Program& program)
{
    const Index name = program.name("copyMappedMemory");
    const Index launch = program.name("cudaLaunchKernel");
    program.grids.push_back({{{1, 1, 1}, {256, 1, 1}}});
    for (const Index index : edit.tasks) {
        Task& task = program.tasks[index];
        task = {.time = task.time,
                .stream = task.stream,
                .name = name,
                .grid = static_cast<Index>(program.grids.size() - 1),
                .next = task.next,
                .edges = task.edges,
                .accesses = task.accesses,
                .isNode = task.isNode};
    }
    const std::vector<bool> isMoved = marked(edit.tasks, program.tasks.size());
    for (Step& step : program.steps) {
        if (step.action == Action::AsyncCopy && step.task != none && isMoved[step.task]) {
            makeAsynchronous(step, program, step.name);
            step.action = Action::Launch;
            step.name = launch;
        }
    }
}

void apply(const Prioritise& edit, Program& program)
{
    const int highest = std::ranges::min(program.streams, {}, &Stream::priority).priority;
    for (const Index stream : edit.streams)
        program.streams[stream].priority = std::max(highest, INT_MIN + 1) - 1;
}

void apply(const ScaleTasks& edit, Program& program)
{
    for (const Index task : edit.tasks)
        program.tasks[task].time *= edit.factor;
}

void apply(const Retime& edit, Program& program)
{
    for (const auto& [task, time] : edit.tasks)
        program.tasks[task].time = time;
}

void apply(const SetQueues& edit, Program& program)
{
    program.queues = edit.queues;
    for (Task& task : program.tasks)
        task.queue = none;
}

} // namespace edit

namespace {

template <typename... Kinds>
bool isOneOf(const Edit& edit)
{
    return (std::holds_alternative<Kinds>(edit) || ...);
}

} // namespace

bool needsNoSource(const Edit& edit)
{
    return isOneOf<edit::Pin, edit::Unblock, edit::UsualCost, edit::Move, edit::StreamPerThread,
                   edit::Spread, edit::Prioritise, edit::SetQueues>(edit);
}

void applyEdits(std::span<const Edit> edits, Program& program)
{
    for (const bool late : {false, true}) {
        for (const Edit& one : edits) {
            if (isOneOf<edit::Reorder, edit::Split, edit::Rechunk, edit::Spread>(one) == late)
                std::visit([&](const auto& held) { edit::apply(held, program); }, one);
        }
    }
}

} // namespace core
