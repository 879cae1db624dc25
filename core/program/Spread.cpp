#include "core/program/Rewriter.h"
#include "core/program/StepEdits.h"

#include <deque>
#include <set>

namespace core::edit {
namespace {

/// Kernels in a row of one thread and one stream.
class KernelRun {
public:
    Index stream = none;

    /// False if the kernel needs the data of several lanes.
    bool add(Index step, std::span<const Access> accesses, Index lanes)
    {
        constexpr std::size_t mostCompared = 512;
        std::set<Index> needed;
        for (const auto& [earlier, lane] : m_latest) {
            if (needsOrder(earlier, accesses))
                needed.insert(lane);
        }
        if (needed.size() > 1)
            return false;
        const Index lane = needed.empty() ? m_independent++ % lanes : *needed.begin();
        m_kernels.push_back({step, lane});
        m_latest.emplace_back(accesses, lane);
        if (m_latest.size() > mostCompared)
            m_latest.pop_front();
        return true;
    }

    /// A chain gains nothing by a lane, so it stays where it is.
    void end(std::vector<InLane>& all)
    {
        if (m_independent > 1) {
            m_kernels.back().isLast = true;
            all.insert(all.end(), m_kernels.begin(), m_kernels.end());
        }
        *this = {};
    }

private:
    std::vector<InLane> m_kernels;
    std::deque<std::pair<std::span<const Access>, Index>> m_latest;
    Index m_independent = 0;
};

} // namespace

std::vector<InLane> lanesOf(const Spread& edit, const Program& program)
{
    const std::vector<bool> isSpread = marked(edit.tasks, program.tasks.size());
    std::vector<KernelRun> runs(program.threads.size());
    std::vector<InLane> all;
    for (const Index index : indicesOf(program.steps).all()) {
        const Step& step = program.steps[index];
        KernelRun& run = runs[step.thread];
        if (step.action == Action::Other)
            continue;
        const bool mayGo = step.action == Action::Launch && step.task != none &&
                           isSpread[step.task] && program.tasks[step.task].next == none;
        if (!mayGo || step.stream != run.stream)
            run.end(all);
        run.stream = step.stream;
        if (mayGo &&
            !run.add(index, program.accesses[program.tasks[step.task].accesses], edit.lanes))
            run.end(all);
    }
    for (KernelRun& run : runs)
        run.end(all);
    std::ranges::sort(all, {}, &InLane::step);
    return all;
}

void apply(const Spread& edit, Program& program)
{
    struct Fork {
        Index record = none;
        std::set<Index> streams{};
    };
    const std::vector<InLane> moved = lanesOf(edit, program);
    std::map<std::pair<Index, Index>, Index> lanes; // by thread and number
    std::vector<Fork> forks(program.threads.size());
    Rewriter rewriter(program, 0);
    auto next = moved.begin();
    for (const Index index : indicesOf(program.steps).all()) {
        if (next == moved.end() || next->step != index) {
            rewriter.add(rewriter.enter(index), index);
            continue;
        }
        const Index thread = program.steps[index].thread;
        const Index origin = program.steps[index].stream;
        const auto addEventStep = [&](Index stream, Index awaited) {
            const bool waits = awaited != none;
            return rewriter.add(
                {.name = program.name(waits ? "cudaStreamWaitEvent" : "cudaEventRecord"),
                 .thread = thread,
                 .stream = stream,
                 .waitsFor = awaited,
                 .action = waits ? Action::WaitEvent : Action::RecordEvent});
        };
        Index& lane = lanes.try_emplace({thread, next->lane}, none).first->second;
        lane = lane != none ? lane : program.addStream(origin, StreamKind::NonBlocking);
        Fork& fork = forks[thread];
        if (fork.record == none)
            fork.record = addEventStep(origin, none);
        if (fork.streams.insert(lane).second)
            addEventStep(lane, fork.record);
        Step step = rewriter.enter(index);
        moveTo(program.tasks[step.task], step.stream = lane);
        rewriter.add(step, index);
        if (!(next++)->isLast)
            continue;
        for (const Index stream : std::exchange(fork, {}).streams)
            addEventStep(origin, addEventStep(stream, none));
    }
    rewriter.finish();
}

} // namespace core::edit
