// What a real driver does with scenarios, and the blackboard's GPU does not. Each was seen on an
// H200.

#include "core/engine/SimulatedTrace.h"
#include "core/formats/BundledProfiles.h"
#include "core/whatif/WhatIf.h"

#include "tests/support/Scenarios.h"

#include <gmock/gmock.h>

namespace {

core::Trace onH100(const std::string& text)
{
    return test::predicted(text, *core::findBundledProfile("h100"));
}

/// In milliseconds, of the operation on this line of the text.
core::Interval barAt(const core::Trace& trace, core::Index line)
{
    const auto& written = trace.scenario.operations;
    const core::Operation& op = trace.operations.at(static_cast<std::size_t>(
        std::ranges::find(written, line - 1, &core::Written::line) - written.begin()));
    return {static_cast<double>(op.start) / 1e6, static_cast<double>(op.end) / 1e6};
}

double replayedOverOriginal(const core::Trace& trace)
{
    const core::WhatIfBase base(std::make_shared<const core::Trace>(trace));
    return static_cast<double>(gpuSpan(*whatIf(base, {}).trace).length()) /
           static_cast<double>(gpuSpan(trace).length());
}

TEST(Habits, APinnedCopyGetsInBetweenThePiecesOfAPageableOne)
{
    const core::Trace inTurn = onH100("A: upload 100MB pageable\nB: upload 100MB");
    const core::Trace both = onH100("B: kernel 1ms\nB: upload 100MB\nA: upload 100MB pageable");
    const core::Interval pinned = barAt(inTurn, 2);
    EXPECT_NEAR(barAt(both, 2).start, 1, 0.05);
    EXPECT_NEAR(barAt(both, 2).end, 1 + pinned.end - pinned.start, 0.05);
    EXPECT_NEAR(barAt(both, 3).end, pinned.end, 0.1);
    EXPECT_NEAR(replayedOverOriginal(both), 1, 0.001);
}

TEST(Habits, ACopyWithinTheGpuWaitsWhileAKernelHasBlocksToPlace)
{
    EXPECT_LT(barAt(onH100("A: kernel 2ms\nB: copy 100MB"), 2).start, 0.1);

    const core::Trace trace = onH100("A: kernel 2ms share=60%\nB: kernel 3ms\nC: copy 100MB");
    EXPECT_NEAR(barAt(trace, 3).start, 2, 0.05);
    EXPECT_EQ(core::Schedule(trace, {}).waits.at(2).hold, core::Hold::FullGpu);
    EXPECT_NEAR(replayedOverOriginal(trace), 1, 0.001);
}

TEST(Habits, AGraphsReadyKernelsStartInTheOrderOfItsNodes)
{
    const core::Trace trace = onH100("graph g\n a: kernel 1ms\n a: record e\n b: wait e\n"
                                     " b: kernel 2ms\n a: kernel 1ms share=50%\nend\nA: launch g");
    EXPECT_NEAR(barAt(trace, 5).end, 3, 0.05);
    EXPECT_NEAR(barAt(trace, 6).end, 4, 0.05);
}

TEST(Habits, EveryBranchOfAGraphHasThePriorityOfItsLaunch)
{
    const core::Trace trace = onH100("stream H high-priority\ngraph g\n a: kernel 1ms share=50%\n"
                                     " b: kernel 1ms share=50%\nend\nA: kernel 8ms\nH: launch g");
    EXPECT_LT(barAt(trace, 4).end, 1.1);
}

TEST(Habits, AMemsetTakesTheTimeOfTheCardsMemory)
{
    core::Profile gpu = *core::findBundledProfile("h100");
    gpu.device.rates.memory = 4000;
    EXPECT_NEAR(barAt(test::predicted("A: memset 8GB", gpu), 1).end, 2, 0.05);
    EXPECT_NEAR(barAt(test::predicted("A: copy 8GB", gpu), 1).end, 4, 0.05);
}

TEST(Habits, AMeasuredHostFunctionIsPutInItsOwnStream)
{
    const core::Workload workload =
        core::scenarioWorkload("A: kernel 1ms\nB: function 2ms\nB: kernel 1ms", "x");
    const core::Profile& gpu = *core::findBundledProfile("h100");
    const core::Variant run = prepareExperiment(workload, {}, gpu).run;
    core::Lowered lowered = lower(run.script, gpu);
    core::Trace bare = traceOf(lowered.program, play(lowered, gpu), {&gpu, 1});
    ASSERT_EQ(bare.ranges.size(), 1);
    const core::scenario::Spell function{lowered.ofTask.at(1),
                                         {bare.ranges[0].start, bare.ranges[0].end}};
    bare.flow.reset();
    bare.origin = core::Origin::Measured;
    std::erase_if(bare.syncs,
                  [](const core::Sync& sync) { return sync.kind == core::SyncKind::Unknown; });
    labelMeasured(bare, run, {{lowered.program.threads.at(0).id}, {function}});
    EXPECT_EQ(core::Schedule(bare, {}).hostFunctions.at(0).stream, bare.operations.at(1).stream);
}

} // namespace
