// The causes in which one stream's work holds up another's. Each Program runs on the engine, so its
// trace is what the model says a GPU would do.

#include "core/diagnosis/Diagnosis.h"
#include "core/engine/SimulatedTrace.h"
#include "core/formats/BundledProfiles.h"
#include "tests/support/Mistakes.h"

#include <gmock/gmock.h>

namespace {

using namespace core;

class BlockedWork : public testing::Test {
protected:
    BlockedWork()
    {
        for (std::uint32_t id = 1; id <= 4; ++id)
            program.streams.push_back({{1, 0, 1, id}, StreamKind::NonBlocking});
    }

    void copy(TaskKind kind, Index stream, std::int64_t bytes)
    {
        submit({.time = 2000 + static_cast<double>(bytes) / 50,
                .bytes = bytes,
                .stream = stream,
                .kind = kind,
                .source = MemoryKind::Pinned},
               Action::AsyncCopy, "cudaMemcpyAsync");
    }

    void launch(Index stream, std::uint32_t blocks, double time)
    {
        program.grids.push_back({{{blocks, 1, 1}, {256, 1, 1}}});
        submit({.time = time,
                .stream = stream,
                .name = program.name("step"),
                .grid = static_cast<Index>(program.grids.size() - 1)},
               Action::Launch, "cudaLaunchKernel");
    }

    void submit(const Task& task, Action action, const char* call)
    {
        program.steps.push_back({.name = program.name(call),
                                 .stream = task.stream,
                                 .task = static_cast<Index>(program.tasks.size()),
                                 .action = action});
        program.tasks.push_back(task);
    }

    Index record(Index stream)
    {
        program.steps.push_back({.name = program.name("cudaEventRecord"),
                                 .stream = stream,
                                 .action = Action::RecordEvent});
        return static_cast<Index>(program.steps.size() - 1);
    }

    void wait(Index stream, Index event)
    {
        program.steps.push_back({.name = program.name("cudaStreamWaitEvent"),
                                 .stream = stream,
                                 .waitsFor = event,
                                 .action = Action::WaitEvent});
    }

    /// Each chunk waits for the one so many before it.
    void chunks(std::size_t distance)
    {
        std::vector<Index> ends;
        for (Index chunk = 0; chunk < 8; ++chunk) {
            if (chunk >= distance)
                wait(chunk % 4, ends[chunk - distance]);
            copy(TaskKind::Upload, chunk % 4, 32 * MiB);
            launch(chunk % 4, 8192, 2e6);
            ends.push_back(record(chunk % 4));
        }
    }

    Diagnosis judged() const
    {
        const Profile& gpu = *findBundledProfile("rtx5080");
        return diagnose(traceOf(program, simulate(program, gpu), {&gpu, 1}));
    }
    double msAfterTheFix() const
    {
        return static_cast<double>(judged().findings.at(0).spanAfter) / 1e6;
    }

    Program program{.threads = {{1, 1}}};
};

TEST_F(BlockedWork, StreamsThatEachWaitForTheOneBeforeAreAChain)
{
    chunks(1);
    EXPECT_EQ(test::mainProblem(judged()), "event-chain");
    EXPECT_NEAR(msAfterTheFix(), 16.7, 0.2);
}

TEST_F(BlockedWork, WaitingToReuseOneOfTwoBuffersIsNoChain)
{
    chunks(2);
    EXPECT_EQ(test::mainProblem(judged()), "");
}

TEST_F(BlockedWork, CallsThatWaitedForAnotherThreadsAllocationGoWithIt)
{
    program.threads.push_back({1, 2});
    launch(0, 8, 1e4);
    program.steps.push_back({.cost = 5e6, .name = program.name("cudaMallocHost")});
    launch(0, 8, 1e5);
    launch(1, 8, 1e5);
    program.steps.back().thread = 1;
    program.steps.back().work = 2e4;
    program.steps.back().cost = 5e6;
    EXPECT_EQ(test::mainProblem(judged()), "allocation");
    EXPECT_LT(msAfterTheFix(), 0.2);
}

TEST_F(BlockedWork, ASmallKernelBehindManyWavesNeedsAPriority)
{
    launch(0, 100'000, 4e6);
    launch(1, 4, 1e4);
    copy(TaskKind::Download, 1, 150'000'000);
    EXPECT_EQ(test::mainProblem(judged()), "priority");
    EXPECT_NEAR(msAfterTheFix(), 4, 0.1);
    program.streams[1].priority = -1;
    EXPECT_EQ(test::mainProblem(judged()), "");
}

TEST_F(BlockedWork, ASmallCopyBehindALargeOneIsAtTheHeadOfTheLine)
{
    copy(TaskKind::Upload, 0, 200'000'000);
    copy(TaskKind::Upload, 1, 100'000);
    launch(1, 8192, 3e6);
    EXPECT_EQ(test::mainProblem(judged()), "head-of-line");
    EXPECT_NEAR(msAfterTheFix(), 4, 0.1);
    program.tasks[1].bytes = 100'000'000;
    EXPECT_EQ(test::mainProblem(judged()), "");
}

} // namespace
