#include "core/engine/SimulatedTrace.h"
#include "core/formats/BundledProfiles.h"
#include "core/import/Open.h"
#include "core/whatif/WhatIf.h"
#include "tests/support/Fidelity.h"
#include "tests/support/RandomProgram.h"
#include "tests/support/ScriptedTrace.h"

#include <gmock/gmock.h>

namespace {

using namespace core;

Lifted liftedFrom(const Trace& trace)
{
    return lift(Schedule(trace, {}));
}

TEST(Lift, GivesAProgramThatSimulatesToTheSameTimeline)
{
    for (std::uint32_t seed = 0; seed < 400; ++seed) {
        SCOPED_TRACE(seed);
        test::RandomProgram random(seed);
        const Program program = random.make(60);
        const auto anyGpu = [&] {
            // The last is the ideal GPU, which the tests of scenarios lift.
            return random.vary(
                bundledProfiles()[random.below(bundledProfiles().size() - 1)].profile);
        };
        const std::vector<Profile> gpus{anyGpu(), anyGpu()};
        const Trace trace = traceOf(program, simulate(program, gpus), gpus);
        const Lifted lifted = liftedFrom(trace);
        const Timeline again = simulate(lifted.program, lifted.gpus);

        // A trace rounds to whole nanoseconds, which a kernel that others starve makes far more of.
        constexpr double rounding = 500;
        const auto expectSame = [&](const auto& records, const std::vector<Interval>& times,
                                    const char* what) {
            for (std::size_t i = 0; i < records.size() && !HasFailure(); ++i) {
                EXPECT_NEAR(times[i].start, static_cast<double>(records[i].start), rounding)
                    << what << i;
                EXPECT_NEAR(times[i].end, static_cast<double>(records[i].end), rounding)
                    << what << i;
            }
        };
        expectSame(trace.operations, again.tasks, "operation ");
        expectSame(trace.calls, again.steps, "call ");
        ASSERT_FALSE(HasFailure());
    }
}

/// In this recording, two threads wait 10 and 20 ms in a launch while a third fills their stream.
TEST(Lift, KeepsTheOrderOfThreadsThatPassEachOtherInACall)
{
    const auto trace =
        std::make_shared<const Trace>(openTrace(TEST_DATA "/programs/workers.sstrace.gz"));
    const auto again = whatIf(WhatIfBase(trace), {}).trace;
    const auto span = static_cast<double>(gpuSpan(*trace).length());
    EXPECT_NEAR(static_cast<double>(gpuSpan(*again).length()), span, span / 100);
    const auto longestLaunch = [](const Trace& of) {
        Nanos longest = 0;
        for (const Operation& op : of.operations)
            longest = std::max(longest, of.calls.at(op.call).end - of.calls.at(op.call).start);
        return static_cast<double>(longest);
    };
    EXPECT_NEAR(longestLaunch(*again), longestLaunch(*trace), span / 100);
}

TEST(Lift, GivesEachTaskItsTimeAlone)
{
    int slowed = 0;
    for (std::uint32_t seed = 0; seed < 100; ++seed) {
        SCOPED_TRACE(seed);
        test::RandomProgram random(seed);
        const Program program = random.make(60);
        const Profile gpu = random.vary(*findBundledProfile("h100"));
        const Trace trace = traceOf(program, simulate(program, gpu), {&gpu, 1});
        const Lifted lifted = liftedFrom(trace);
        for (Index i = 0; const Operation& op : trace.operations) {
            const double alone = lifted.program.tasks[i++].time;
            const Step& step = program.steps[op.correlation - 1];
            // The engine times a small upload itself, and a graph's nodes share one id.
            if (step.action == Action::GraphLaunch ||
                (op.kind == OperationKind::Upload && op.bytes <= 64 * KiB))
                continue;
            ASSERT_NEAR(alone, program.tasks[step.task].time, 10);
            slowed += static_cast<double>(op.end - op.start) > 1.1 * alone ? 1 : 0;
        }
    }
    EXPECT_GT(slowed, 100) << "or the test shows nothing";
}

/// Two streams' kernels with a sync between, where the GPU's work takes `length`.
Program liftedKernels(Nanos length)
{
    test::ScriptedTrace script;
    script.submit(OperationKind::Kernel, 1, length);
    script.submit(OperationKind::Kernel, 2, length);
    script.synchronise();
    script.pause(70'000);
    script.submit(OperationKind::Download, 1, length);
    script.synchronise("cudaFree");
    script.submit(OperationKind::Kernel, 0, length);
    return liftedFrom(std::move(script).finish()).program;
}

TEST(Lift, KeepsNoStartAndNoWait)
{
    Program quick = liftedKernels(1'000'000);
    for (Task& task : quick.tasks) {
        task.time *= 3;
        task.bytes *= 3;
    }
    EXPECT_EQ(quick, liftedKernels(3'000'000)) << "only the tasks' own sizes may differ";
}

TEST(Lift, TakesALoopOfQueriesAndAFullQueueForWaits)
{
    constexpr Nanos kernel = 100'000;
    constexpr std::uint32_t launches = 3000;
    constexpr std::uint32_t queued = 1000;
    TraceBuilder builder(TraceBuilder::Zero::IsATime);
    Nanos host = 0;
    std::uint32_t id = 0;
    const auto call = [&](const char* name, Nanos end) {
        builder.add(HostCall{std::exchange(host, end), end, builder.name(name),
                             builder.thread({1, 1}), ++id});
    };
    const auto launch = [&](Nanos start, Nanos returned) {
        call("cudaLaunchKernel", returned);
        builder.add(Operation{.start = start,
                              .end = start + kernel,
                              .stream = builder.stream({1, 0, 1, 7}),
                              .correlation = id});
    };
    for (std::uint32_t i = 0; i < launches; ++i)
        launch(5000 + i * kernel,
               i < queued ? host + 4000 : std::max(host + 4000, 9000 + (i - queued + 1) * kernel));
    while (host < 10'000 + launches * kernel)
        call("cudaStreamQuery", host + 20'000);
    launch(host + 5000, host + 4000);

    Lifted lifted = liftedFrom(std::move(builder).finish());
    for (Task& task : lifted.program.tasks)
        task.time /= 2;
    EXPECT_NEAR(simulate(lifted.program, lifted.gpus).span / (launches * kernel), 0.5, 0.01);
}

TEST(Lift, FindsTheSharedLinkInTheTraceItself)
{
    Profile gpu = *findBundledProfile("t4");
    gpu.link.uploadBeside = 0.6;
    gpu.link.downloadBeside = 0.8;
    Program program{.threads = {{1, 1}}};
    for (Index stream = 0; stream < 2; ++stream)
        program.streams.push_back({{1, 0, 1, stream}, StreamKind::NonBlocking});
    for (Index i = 0; i < 8; ++i) {
        // The downloads begin later and end later, so each direction also has a copy alone.
        const bool down = i >= 4;
        program.steps.push_back({.work = i == 4 ? 2e6 : 0,
                                 .name = program.name("cudaMemcpyAsync"),
                                 .stream = down,
                                 .task = i,
                                 .action = Action::AsyncCopy});
        program.tasks.push_back({.time = 1e6,
                                 .bytes = 10 * MiB,
                                 .stream = down,
                                 .kind = down ? TaskKind::Download : TaskKind::Upload});
    }
    Trace trace = traceOf(program, simulate(program, gpu), {&gpu, 1});
    trace.models.clear();
    trace.devices[0].rates = {};
    const Lifted lifted = liftedFrom(trace);
    EXPECT_NEAR(lifted.gpus[0].link.uploadBeside, 0.6, 0.01);
    EXPECT_NEAR(lifted.gpus[0].link.downloadBeside, 0.8, 0.01);
    for (const Task& task : lifted.program.tasks)
        EXPECT_NEAR(task.time, 1e6, 1e4);
}

TEST(Lift, InfersSubmissionsWhereATraceHasNoCallsAndSaysSo)
{
    test::ScriptedTrace script;
    for (int turn = 0; turn < 3; ++turn) {
        script.submit(OperationKind::Upload, 1, 1'000'000);
        script.submit(OperationKind::Kernel, 1, 1'000'000);
        script.synchronise();
        script.pause(500'000);
    }
    Trace trace = std::move(script).finish();
    trace.calls.clear();
    for (Operation& op : trace.operations)
        op.call = none;

    Lifted lifted = liftedFrom(trace);
    for (Task& task : lifted.program.tasks)
        task.time /= 2;
    EXPECT_NEAR(simulate(lifted.program, lifted.gpus).span, 4e6, 4e4) << "the two pauses stay";
    const Trace again = *whatIf(WhatIfBase(std::make_shared<const Trace>(trace)), {}).trace;
    EXPECT_THAT(again.warnings, testing::Contains(testing::HasSubstr("rougher")));
    EXPECT_THAT(again.calls, testing::IsEmpty());
}

void expectSpansBack(const char* folder, std::size_t fewest)
{
    std::vector<double> errors;
    test::forEachTrace(folder, [&](const auto&, const Trace& trace) {
        errors.push_back(std::abs(test::fidelityOf(trace).span));
    });
    ASSERT_GE(errors.size(), fewest);
    EXPECT_LE(test::percentile(errors, 0.5), 0.01);
    EXPECT_LE(test::percentile(errors, 0.9), 0.05);
}

TEST(Lift, GivesBackTheSpansOfTheRecordings)
{
    expectSpansBack(TEST_DATA "/../../resources/recordings", 53);
}

TEST(RealTraces, GetTheirSpansBack)
{
    if (!std::filesystem::is_directory(REAL_TRACES))
        GTEST_SKIP() << "no real traces at " REAL_TRACES;
    expectSpansBack(REAL_TRACES, 1);
}

} // namespace
