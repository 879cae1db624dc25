#include "core/program/Edit.h"

#include <algorithm>
#include <map>

namespace core::edit {
namespace {

/// Where a call stands in its stream's work. A chunk is uploads, then kernels, then downloads.
struct Place {
    Index chunk = 0;
    int stage = 0;
    Index inStage = 0;
    Index streamRank = 0; ///< by the stream's first call in the run
};

/// Whether the call can change places with another stream's and mean the same.
bool canMove(const Step& step, const Program& program)
{
    if (step.task == none || step.awaits != Await::Nothing || step.follows != none)
        return false;
    const Task& task = program.tasks[step.task];
    return task.after == none && step.action != Action::GraphLaunch &&
           program.streams[task.stream].kind != StreamKind::Default;
}

void sortRun(const std::vector<Index>& run, IssueOrder order, Program& program)
{
    std::map<Index, Place> latest; // by stream
    std::vector<std::pair<Place, Step>> calls;
    for (const Index index : run) {
        const Task& task = program.tasks[program.steps[index].task];
        const int stage = task.kind == TaskKind::Upload     ? 0
                          : task.kind == TaskKind::Download ? 2
                                                            : 1;
        const auto rank = static_cast<Index>(latest.size());
        const auto [found, isFirst] = latest.try_emplace(task.stream, Place{0, stage, 0, rank});
        Place& place = found->second;
        if (!isFirst) {
            place.chunk += stage < place.stage ? 1 : 0;
            place.inStage = stage == place.stage ? place.inStage + 1 : 0;
            place.stage = stage;
        }
        calls.emplace_back(place, program.steps[index]);
    }
    std::ranges::sort(calls, {}, [order](const auto& call) {
        const auto& [chunk, stage, inStage, rank] = call.first;
        return std::tuple(chunk, order == IssueOrder::ChunkByChunk ? rank : 0, stage, inStage,
                          rank);
    });
    for (std::size_t i = 0; i < run.size(); ++i) {
        Step& slot = program.steps[run[i]];
        calls[i].second.work = slot.work;
        slot = calls[i].second;
    }
}

} // namespace

void apply(const Reorder& edit, Program& program)
{
    // An event that nothing waits for only measures time, so calls can move past it.
    std::vector<bool> isAwaited(program.steps.size());
    for (const Step& step : program.steps) {
        if (step.target != none &&
            (step.action == Action::WaitEvent || step.awaits == Await::Event))
            isAwaited[step.target] = true;
    }
    std::vector<std::vector<Index>> runs(program.threads.size());
    for (Index index = 0; index < program.steps.size(); ++index) {
        const Step& step = program.steps[index];
        std::vector<Index>& run = runs[step.thread];
        if (canMove(step, program)) {
            run.push_back(index);
        } else if (step.task != none || step.awaits != Await::Nothing ||
                   step.action == Action::WaitEvent || isAwaited[index]) {
            sortRun(run, edit.order, program);
            run.clear();
        }
    }
    for (const std::vector<Index>& run : runs)
        sortRun(run, edit.order, program);
}

} // namespace core::edit
