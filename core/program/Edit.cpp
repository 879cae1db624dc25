#include "core/program/Edit.h"

#include "core/program/StepEdits.h"

#include <algorithm>

namespace core {
namespace edit {

void apply(const Pin& edit, Program& program)
{
    for (const Index index : edit.tasks) {
        Task& copy = program.tasks[index];
        pin(copy);
        const double rate = copy.kind == TaskKind::Download ? edit.downloadRate : edit.uploadRate;
        if (rate > 0 && copy.bytes > 0)
            copy.time = std::min(copy.time, copyOverhead + static_cast<double>(copy.bytes) / rate);
    }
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
        }
    }
}

void apply(const Unblock& edit, Program& program)
{
    const Index asyncCopy = program.name("cudaMemcpyAsync");
    for (const Index index : edit.steps) {
        Step& step = program.steps[index];
        if (step.task == none)
            leaveOut(step);
        else
            makeAsynchronous(step, program, asyncCopy);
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

void apply(const ShortenWork& edit, Program& program)
{
    for (const Index step : edit.steps)
        program.steps[step].work = std::min(program.steps[step].work, edit.longest);
}

void apply(const ScaleTasks& edit, Program& program)
{
    for (const Index task : edit.tasks)
        program.tasks[task].time *= edit.factor;
}

void apply(const SetQueues& edit, Program& program)
{
    program.queues = edit.queues;
    for (Task& task : program.tasks)
        task.queue = none;
}

} // namespace edit

void applyEdits(std::span<const Edit> edits, Program& program)
{
    for (const bool late : {false, true}) {
        for (const Edit& one : edits) {
            const bool movesSteps = std::holds_alternative<edit::Reorder>(one) ||
                                    std::holds_alternative<edit::Split>(one);
            if (movesSteps == late)
                std::visit([&](const auto& held) { edit::apply(held, program); }, one);
        }
    }
}

} // namespace core
