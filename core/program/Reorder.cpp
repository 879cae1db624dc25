#include "core/program/Edit.h"

#include <algorithm>
#include <map>

namespace core::edit {
namespace {

/// Where a call stands in its stream's work. A chunk is uploads, then kernels, then downloads.
struct Place {
    Index chunk = 0;
    Stage stage = Stage::Upload;
    Index inStage = 0;
    Index streamRank = 0; ///< by the stream's first call in the run
};

void sortRun(const std::vector<Index>& run, IssueOrder order, Program& program)
{
    std::map<Index, Place> latest; // by stream
    struct Call {
        Place place;
        Step step;
        Index origin;
    };
    std::vector<Call> calls;
    std::vector<Index>& origins = program.origins.calls;
    for (const Index index : run) {
        const Task& task = program.tasks[program.steps[index].task];
        const Stage stage = stageOf(task.kind);
        const auto rank = static_cast<Index>(latest.size());
        const auto [found, isFirst] = latest.try_emplace(task.stream, Place{0, stage, 0, rank});
        Place& place = found->second;
        if (!isFirst) {
            place.chunk += stage < place.stage ? 1 : 0;
            place.inStage = stage == place.stage ? place.inStage + 1 : 0;
            place.stage = stage;
        }
        calls.push_back({place, program.steps[index], origins.empty() ? none : origins[index]});
    }
    std::ranges::sort(calls, {}, [order](const Call& call) {
        const auto& [chunk, stage, inStage, rank] = call.place;
        return std::tuple(chunk, order == IssueOrder::ChunkByChunk ? rank : 0, stage, inStage,
                          rank);
    });
    for (std::size_t i = 0; i < run.size(); ++i) {
        Step& slot = program.steps[run[i]];
        calls[i].step.work = slot.work;
        calls[i].step.hostWork = slot.hostWork;
        slot = calls[i].step;
        if (!origins.empty())
            origins[run[i]] = calls[i].origin;
    }
}

} // namespace

void apply(const Reorder& edit, Program& program)
{
    // These must keep their places: what others wait for, and what fences the streams.
    std::vector<bool> isFixed(program.steps.size());
    for (Index index = 0; const Step& step : program.steps) {
        if (step.waitsFor != none &&
            (step.action == Action::WaitEvent || step.awaits == Await::Event))
            isFixed[step.waitsFor] = true;
        if (step.follows != none)
            isFixed[step.follows] = true;
        // A launch that loads its kernel waits for whatever is ahead of it, wherever it stands.
        const bool loads = step.action == Action::Launch && step.awaits == Await::Device;
        if (step.follows != none || (step.awaits != Await::Nothing && !loads) ||
            step.action == Action::WaitEvent ||
            (step.task != none && !edit.within.has(step.task, program)) ||
            (step.stream != none && program.streams[step.stream].kind == StreamKind::Default))
            isFixed[index] = true;
        ++index;
    }
    std::vector<std::vector<Index>> runs(program.threads.size());
    for (Index index = 0; index < program.steps.size(); ++index) {
        const Step& step = program.steps[index];
        std::vector<Index>& run = runs[step.thread];
        const bool submits = step.task != none;
        if (submits && !isFixed[index] && step.action != Action::GraphLaunch &&
            program.tasks[step.task].edges == none) {
            run.push_back(index);
        } else if (submits || isFixed[index]) {
            sortRun(run, edit.order, program);
            run.clear();
        }
    }
    for (const std::vector<Index>& run : runs)
        sortRun(run, edit.order, program);
}

} // namespace core::edit
