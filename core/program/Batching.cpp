// The edits that make one call of many: Capture and Gather.

#include "core/program/Edit.h"
#include "core/program/StepEdits.h"

#include <algorithm>
#include <utility>

namespace core::edit {
namespace {

/// Passes `use` each run of chosen steps that one thread makes with no other step between.
template <typename Use>
void forEachRun(const Program& program, const std::vector<Index>& chosen, std::size_t longest,
                const Use& use)
{
    const std::vector<bool> isChosen = marked(chosen, program.steps.size());
    std::vector<std::vector<Index>> runs(program.threads.size());
    std::vector<Index> lastThreads(program.streams.size(), none); // by stream
    const auto close = [&](std::vector<Index>& run) {
        if (run.size() > 1)
            use(run);
        run.clear();
    };
    for (Index index = 0; index < program.steps.size(); ++index) {
        const Step& step = program.steps[index];
        std::vector<Index>& run = runs[step.thread];
        // Its work must not pass what another thread has put in the same stream since.
        const bool wasOvertaken = step.task != none &&
                                  std::exchange(lastThreads[program.tasks[step.task].stream],
                                                step.thread) != step.thread &&
                                  std::ranges::any_of(run, [&](Index earlier) {
                                      return program.steps[earlier].stream == step.stream;
                                  });
        const bool isIdle = step.name == none && step.task == none && step.awaits == Await::Nothing;
        if (wasOvertaken || step.follows != none || step.hostWork != none ||
            run.size() == longest || (!isChosen[index] && !isIdle))
            close(run);
        if (isChosen[index])
            run.push_back(index);
    }
    std::ranges::for_each(runs, close);
}

/// The call goes, and so does the host's work that prepared it.
void absorb(Step& step)
{
    leaveOut(step);
    step.work = 0;
}

} // namespace

void apply(const Capture& edit, Program& program)
{
    // The GPU gets a graph only once the driver has written all of it out. With several smaller
    // ones, it works meanwhile.
    constexpr std::size_t mostCalls = 1000;
    const Index name = program.name("cudaGraphLaunch");
    forEachRun(program, edit.steps, mostCalls, [&](const std::vector<Index>& run) {
        Step* launch = nullptr;
        Index last = none;
        for (const Index index : run) {
            Step& step = program.steps[index];
            if (launch == nullptr && step.task == none)
                continue;
            if (step.task != none && last != none)
                program.tasks[last].next = step.task;
            for (Index task = step.task; task != none; task = program.tasks[task].next)
                last = task;
            if (launch == nullptr)
                launch = &step;
            else
                absorb(step);
        }
        if (launch == nullptr)
            return;
        launch->action = Action::GraphLaunch;
        launch->name = name;
        makeAsynchronous(*launch, program, name);
    });
}

void apply(const Gather& edit, Program& program)
{
    forEachRun(program, edit.steps, program.steps.size(), [&](const std::vector<Index>& run) {
        // Each stream keeps a copy of its own, since its later work may need the data.
        std::map<std::pair<Index, TaskKind>, Task*> gathered;
        std::map<Task*, std::vector<Access>> joined;
        for (const Index index : run) {
            Step& step = program.steps[index];
            if (step.task == none || program.tasks[step.task].next != none)
                continue;
            Task& copy = program.tasks[step.task];
            Task*& whole = gathered[{copy.stream, copy.kind}];
            if (whole == nullptr) {
                whole = &copy;
                joined[whole] = program.accesses.copyOf(copy.accesses);
                continue;
            }
            std::ranges::copy(program.accesses[copy.accesses], std::back_inserter(joined[whole]));
            whole->bytes += copy.bytes;
            whole->time += static_cast<double>(copy.bytes) / edit.rate;
            absorb(step);
        }
        for (const auto& [whole, accesses] : joined)
            whole->accesses = program.accesses.add(accesses);
    });
}

} // namespace core::edit
