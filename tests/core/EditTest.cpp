#include "core/program/Edit.h"
#include "core/engine/Simulator.h"
#include "core/formats/BundledProfiles.h"
#include "tests/support/RandomProgram.h"

#include <gmock/gmock.h>

#include <utility>

namespace {

using namespace core;

/// Streams 0 and 1 are on one GPU, and stream 2 on another.
class Edits : public testing::Test {
protected:
    Index submit(TaskKind kind, Index stream, double time)
    {
        const auto task = static_cast<Index>(program.tasks.size());
        program.tasks.push_back({.time = time, .bytes = MiB, .stream = stream, .kind = kind});
        program.steps.push_back(
            {.stream = stream,
             .task = task,
             .action = kind == TaskKind::Kernel ? Action::Launch : Action::AsyncCopy});
        return task;
    }

    void follow(Index stream, Index leader)
    {
        const auto record = static_cast<Index>(program.steps.size());
        program.steps.push_back({.stream = leader, .action = Action::RecordEvent});
        program.steps.push_back(
            {.stream = stream, .waitsFor = record, .action = Action::WaitEvent});
    }

    Timeline after(const Edit& edit)
    {
        applyEdits({&edit, 1}, program);
        return simulate(program, *findBundledProfile("h100"));
    }

    Program program{.threads = {{1, 1}},
                    .streams = {{{1, 0, 1, 1}, StreamKind::NonBlocking},
                                {{1, 0, 1, 2}, StreamKind::NonBlocking},
                                {{1, 1, 2, 3}, StreamKind::NonBlocking}}};
};

TEST_F(Edits, SplitKeepsTheStreamsEventsBothWays)
{
    const Index before = submit(TaskKind::Kernel, 1, 5e6);
    follow(0, 1);
    const Index upload = submit(TaskKind::Upload, 0, 4e6);
    submit(TaskKind::Kernel, 0, 4e6);
    follow(1, 0);
    const Index later = submit(TaskKind::Download, 1, 1e4);
    const Timeline timeline = after(edit::Split{.stream = 0});
    EXPECT_GE(timeline.tasks[upload].start, timeline.tasks[before].end);
    ASSERT_EQ(program.tasks.back().kind, TaskKind::Kernel);
    EXPECT_GE(timeline.tasks[later].start, timeline.tasks.back().end);
}

TEST_F(Edits, SplitLeavesAnotherGpusSyncsAlone)
{
    const Index elsewhere = submit(TaskKind::Kernel, 2, 9e6);
    submit(TaskKind::Upload, 0, 1e6);
    program.steps.push_back({.stream = 2, .action = Action::Sync, .awaits = Await::Device});
    const Index kernel = submit(TaskKind::Kernel, 0, 1e6);
    const Timeline timeline = after(edit::Split{.stream = 0});
    EXPECT_GE(timeline.tasks[kernel].start, timeline.tasks[elsewhere].end);
}

TEST_F(Edits, GatherKeepsEachStreamsDataInThatStream)
{
    for (Index i = 0; i < 6; ++i)
        submit(TaskKind::Upload, i % 2, 1e5);
    const Index kernel = submit(TaskKind::Kernel, 1, 1e5);
    const Timeline timeline = after(edit::Gather{{0, 1, 2, 3, 4, 5}, 10});
    EXPECT_EQ(program.tasks[1].bytes, 3 * MiB);
    EXPECT_EQ(timeline.tasks[3].start, never);
    EXPECT_GE(timeline.tasks[kernel].start, timeline.tasks[1].end);
}

TEST(Reorder, KeepsEachStreamsOrderAndAllThatIsWaitedFor)
{
    int moved = 0;
    for (std::uint32_t seed = 0; seed < 200; ++seed) {
        SCOPED_TRACE(seed);
        const Program before = test::RandomProgram(seed).make(80);
        Program reordered = before;
        edit::apply(edit::Reorder{static_cast<edit::IssueOrder>(seed % 2)}, reordered);
        std::map<std::pair<Index, Index>, Index> lastTasks; // by thread and stream
        for (std::size_t i = 0; const Step& step : reordered.steps) {
            const Step& was = before.steps[i++];
            moved += step.task != was.task ? 1 : 0;
            if (was.task == none || was.awaits != Await::Nothing ||
                before.streams[was.stream].kind == StreamKind::Default) {
                ASSERT_EQ(step, was);
            }
            if (step.task != none) {
                ASSERT_LE(std::exchange(lastTasks[{step.thread, step.stream}], step.task),
                          step.task);
            }
        }
    }
    EXPECT_GT(moved, 200);
}

TEST(Engine, GivesTheSameTimelineWhetherOrNotALoneThreadRunsAhead)
{
    for (std::uint32_t seed = 0; seed < 200; ++seed) {
        SCOPED_TRACE(seed);
        test::RandomProgram random(seed);
        Program program = random.make(80);
        for (Step& step : program.steps)
            step.thread = 0;
        Profile gpu =
            random.vary(bundledProfiles()[random.below(bundledProfiles().size())].profile);
        gpu.traced.crowdingGap = 0;
        program.threads.resize(2); // an idle second thread makes the first keep in step
        const Timeline inStep = simulate(program, gpu);
        program.threads.resize(1);
        const Timeline ahead = simulate(program, gpu);
        for (std::size_t i = 0; i < program.tasks.size(); ++i)
            ASSERT_NEAR(ahead.tasks[i].end, inStep.tasks[i].end, 1) << i;
        ASSERT_EQ(simulateSpan(program, {&gpu, 1}, {}), ahead.span);
    }
}

} // namespace
