#include "core/chart/summary/IdealBeside.h"

#include "core/engine/Ideal.h"
#include "core/engine/SimulatedTrace.h"
#include "core/lift/Lift.h"
#include "core/trace/Activity.h"

#include <cmath>
#include <fmt/format.h>
#include <utility>

namespace core {
namespace {

/// A built-in workload's host does nothing between its calls, so that time is theirs too.
void dropCallCosts(Program& program, bool isBuiltIn)
{
    for (Step& step : program.steps) {
        step.work = isBuiltIn ? 0 : step.work;
        step.cost = 0;
        step.staging = step.epilogue = 0;
    }
    for (Task& task : program.tasks)
        task.lead = 0;
}

/// Copies run at top speed from their first byte. Kernels have no start, and no tail for the next
/// one to start in.
void dropTails(Program& program, std::span<const Profile> gpus)
{
    const std::vector<Index> gpuOf = numberGpus(program.streams);
    Occupancy occupancy(gpus.front(), program.grids);
    std::vector<Grid> grids = program.grids;
    for (const Index grid : indicesOf(grids).all())
        grids[grid].demand = holding(occupancy.demandOf(TaskKind::Kernel, grid).share);
    grids.push_back({.demand = holding(1)});
    for (Task& task : program.tasks) {
        const Link& link = gpus[std::min<std::size_t>(gpuOf[task.stream], gpus.size() - 1)].link;
        if (task.kind == TaskKind::Kernel) {
            task.time -= std::min(task.time / 2, KernelRate().start);
            task.grid = task.grid == none ? static_cast<Index>(grids.size() - 1) : task.grid;
        } else if (stageOf(task.kind) != Stage::Compute && task.bytes > 0 && !task.isPageable()) {
            task.time = (task.kind == TaskKind::Upload ? link.upload : link.download)
                            .timeFor(static_cast<double>(task.bytes));
        }
    }
    program.grids = std::move(grids);
}

} // namespace

std::string IdealAccount::describe(const std::string& baselineName) const
{
    std::string text = "An ideal GPU of the same speeds would take " + formatDuration(span);
    if (baseline > 0 && span > 0)
        text += fmt::format(", {} as fast as {}",
                            formatRatio(static_cast<double>(baseline) / static_cast<double>(span)),
                            baselineName);
    const auto amount = [](Nanos time) {
        return time == 0 ? "nothing" : (time < 0 ? "−" : "") + formatDuration(std::abs(time));
    };
    text += fmt::format(
        ". Here the shared link adds {}, calls and hand-overs {}, and starts, tails and queues {}",
        amount(link), amount(calls), amount(tails));
    return text + (std::abs(unexplained) * 100 > span
                       ? fmt::format("; {} is unexplained.", amount(unexplained))
                       : ".");
}

bool hasIdealAccount(const Trace& trace)
{
    return !trace.operations.empty() && std::ranges::none_of(trace.models, [](const auto& model) {
        return model.second->hardware.isIdeal;
    });
}

IdealAccount idealAccount(const Trace& trace, const Progress& progress)
{
    const bool isBuiltIn = trace.run && trace.run->scenario.empty();
    Lifted lifted = lift(Schedule(trace, progress), progress);
    Nanos before = gpuSpan(trace).length();
    const auto gain = [&] {
        const Nanos now = std::llround(simulateSpan(lifted.program, lifted.gpus, progress));
        return std::exchange(before, now) - now;
    };

    IdealAccount account;
    account.unexplained = gain();
    for (Profile& gpu : lifted.gpus)
        gpu.link.uploadBeside = gpu.link.downloadBeside = 1;
    account.link = gain();
    dropCallCosts(lifted.program, isBuiltIn);
    for (Profile& gpu : lifted.gpus)
        gpu.traced = noCosts();
    account.calls = gain();

    for (Profile& gpu : lifted.gpus) {
        gpu.device.name = "Ideal " + gpu.device.name;
        gpu = idealised(std::move(gpu));
    }
    dropTails(lifted.program, lifted.gpus);
    const Timeline timeline = simulate(lifted.program, lifted.gpus, Tracing::On, progress);
    account.span = std::llround(timeline.span);
    account.tails = before - account.span;
    account.trace = std::make_shared<const Trace>(traceOf(lifted.program, timeline, lifted.gpus));

    if (trace.run && trace.baseline && !trace.baseline->operations.empty()) {
        Program plain = lift(Schedule(*trace.baseline, progress), progress).program;
        dropCallCosts(plain, isBuiltIn);
        dropTails(plain, lifted.gpus);
        account.baseline = std::llround(simulateSpan(plain, lifted.gpus, progress));
    }
    return account;
}

} // namespace core
