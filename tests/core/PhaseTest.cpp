#include "core/chart/model/Folds.h"
#include "core/diagnosis/Diagnosis.h"
#include "core/engine/SimulatedTrace.h"
#include "core/engine/Simulator.h"
#include "core/lift/Slice.h"
#include "tests/support/OwnPrograms.h"
#include "tests/support/Samples.h"

#include <random>

namespace {

using namespace core;
using test::oneMs;
using testing::ElementsAre;

std::vector<std::string> phaseNames(const Trace& trace)
{
    std::vector<std::string> names;
    for (const Phase& phase : findPhases(trace).all)
        names.push_back(phase.name);
    return names;
}

double inMs(Nanos time)
{
    return static_cast<double>(time) / oneMs;
}

/// Loops and single passes of any work, with or without ranges, joins and pauses between them.
Trace randomWholeProgram(std::mt19937& random)
{
    const auto below = [&](std::uint32_t end) {
        return static_cast<std::uint32_t>(random() % end);
    };
    test::ScriptedTrace script;
    for (std::uint32_t parts = 1 + below(40); parts > 0; --parts) {
        script.kernel = "kernel" + std::to_string(below(4));
        const std::uint32_t streams = 1 + below(4);
        const std::uint32_t stages = 1 + below(7);
        const Nanos pause = below(3) == 0 ? below(20) * oneMs : 0;
        const bool joins = below(2) == 0;
        const auto loop = [&] {
            for (std::uint32_t turn = below(8) + 1; turn > 0; --turn) {
                for (const auto kind :
                     {OperationKind::Upload, OperationKind::Kernel, OperationKind::Download}) {
                    if ((stages >> static_cast<std::uint32_t>(kind) % 3 & 1U) != 0)
                        script.submit(kind, turn % streams, 10'000 + below(900'000));
                }
                if (joins)
                    script.synchronise();
                script.pause(pause);
            }
        };
        if (below(4) == 0)
            script.inRange(std::array{"warm up", "init", "solve", "step 1"}[below(4)], loop);
        else
            loop();
        if (below(2) == 0)
            script.synchronise();
        script.pause(below(2) == 0 ? below(300) * oneMs : 0);
    }
    return std::move(script).finish();
}

TEST(Phases, SplitAnExerciseWhosePartsFollowEachOtherWithNoPause)
{
    const Trace trace = test::ownExercise();
    const Phases phases = findPhases(trace);
    ASSERT_THAT(phaseNames(trace),
                ElementsAre("Set-up", "Warm-up", "Serial part", "Streamed part"));
    EXPECT_EQ(phases.main, 3);
    EXPECT_NEAR(inMs(phases.all[2].part.span.length()), 12, 0.05);
    EXPECT_NEAR(inMs(phases.all[3].part.span.length()), 5, 0.05);
    EXPECT_EQ(phases.all[3].sameWorkAs, 2);
    EXPECT_THAT(comparePhases(phases),
                testing::ContainsRegex(
                    "Serial part 12.0 ms; streamed part 5.0. ms, 2.[34]. times as fast"));
}

TEST(Phases, EachHasItsOwnFindings)
{
    const Trace trace = test::ownExercise();
    const Phases phases = findPhases(trace);
    const Progress progress;
    const Diagnoser diagnoser(trace, phases, progress);
    EXPECT_EQ(diagnoser.diagnose(phaseFocus(phases, 0)).verdict, "Set-up is not judged.");
    EXPECT_THAT(diagnoser.diagnose(phaseFocus(phases, 1)).findings, testing::IsEmpty());
    EXPECT_EQ(diagnoser.diagnose(phaseFocus(phases, 3)).problemCount(), 0);
    const Finding serial = diagnoser.diagnose(phaseFocus(phases, 2)).findings.at(0);
    EXPECT_EQ(serial.cause, Cause::SingleStream);
    EXPECT_EQ(serial.spanAfter, gpuSpan(trace).length() - serial.lost);
}

TEST(Phases, TakeTheNamesOfRanges)
{
    EXPECT_THAT(phaseNames(test::ownExercise(true)),
                ElementsAre("Set-up", "Warm-up", "plain", "<b>fast</b>"));
}

TEST(Phases, ALoopWithAPauseInEveryTurnIsOneWithSteps)
{
    const Phases phases = findPhases(test::ownTraining());
    ASSERT_EQ(phases.all.size(), 1);
    const Steps& steps = phases.all[0].steps;
    EXPECT_EQ(steps.count, 12);
    EXPECT_NEAR(inMs(steps.median), 7.1, 0.05);
    EXPECT_NEAR(inMs(steps.slowest.length()), 17.1, 0.05);
    EXPECT_EQ(steps.typical.length(), steps.median);
}

TEST(Phases, ASlowFirstTurnIsWarmUp)
{
    test::ScriptedTrace script;
    for (int turn = 0; turn < 20; ++turn) {
        script.kernel = "forward";
        script.submit(OperationKind::Kernel, 1, oneMs);
        if (turn == 0)
            script.spend("cuModuleLoadData", 60 * oneMs);
        script.kernel = "backward";
        script.submit(OperationKind::Kernel, 1, oneMs);
        script.synchronise();
    }
    const Trace trace = std::move(script).finish();
    EXPECT_THAT(phaseNames(trace), ElementsAre("Warm-up", "Loop"));
    EXPECT_EQ(diagnose(trace).problemCount(), 0);
}

void launchAndWait(test::ScriptedTrace& script, const std::string& kernel, int count, Nanos length,
                   Nanos pause = 0)
{
    script.kernel = kernel;
    for (; count > 0; --count) {
        script.pause(pause);
        script.submit(OperationKind::Kernel, 1, length);
        script.synchronise();
    }
}

Phase mainOf(test::ScriptedTrace& script)
{
    const Phases phases = findPhases(std::move(script).finish());
    return phases.all.at(phases.main);
}

TEST(Phases, ANameCountsByWholeWordsAndCannotHideAllTheWork)
{
    for (const auto& [name, after] :
         {std::pair("swarm_initiative", 10 * oneMs), {"WarmUp", oneMs}, {"init", oneMs}}) {
        test::ScriptedTrace script;
        script.inRange(name, [&] { launchAndWait(script, "move", 10, 10 * oneMs); });
        launchAndWait(script, "sum", 1, after);
        EXPECT_EQ(mainOf(script).name, name);
    }
    test::ScriptedTrace script;
    script.inRange("do_warm_up", [&] { launchAndWait(script, "move", 10, 10 * oneMs); });
    launchAndWait(script, "sum", 1, 10 * oneMs);
    EXPECT_EQ(mainOf(script).part.operations.size(), 1);
}

TEST(Phases, ATunersTrialsAreAWarmUpButABenchmarksPartsAreNot)
{
    for (const bool usesWinner : {true, false}) {
        test::ScriptedTrace script;
        for (const char* candidate : {"tiles", "rows", "columns"}) {
            launchAndWait(script, candidate, 50, oneMs);
            script.spend("cudaEventElapsedTime", 1000);
        }
        launchAndWait(script, "rows", usesWinner ? 30 : 1, oneMs);
        const Phases phases = findPhases(std::move(script).finish());
        EXPECT_EQ(phases.all[0].name, usesWinner ? "Tuning" : "tiles");
        EXPECT_EQ(phases.all[phases.main].part.operations.size(), usesWinner ? 30 : 50);
        EXPECT_EQ(comparePhases(phases).find("was close") == std::string::npos, usesWinner);
    }
}

TEST(Phases, CompilingAndAllocatingDoNotMakeWorkTheMainWork)
{
    test::ScriptedTrace script;
    for (int turn = 0; turn < 5; ++turn) {
        script.spend("cudaHostAlloc", 40 * oneMs);
        script.spend("cuModuleLoadData", 40 * oneMs);
        launchAndWait(script, "fill", 1, 100'000);
    }
    launchAndWait(script, "solve", 20, oneMs);
    EXPECT_EQ(mainOf(script).steps.count, 20);
}

TEST(Phases, ALoopHasItsLastTurnAndNotALaterChecksum)
{
    test::ScriptedTrace script;
    for (int turn = 0; turn < 8; ++turn) {
        launchAndWait(script, "backward", 1, oneMs, 20 * oneMs);
        launchAndWait(script, "update", 1, oneMs, 20 * oneMs);
    }
    script.pause(60 * oneMs);
    script.submit(OperationKind::Download, 1, oneMs);
    EXPECT_EQ(mainOf(script).part.operations.size(), 16);
}

TEST(Phases, TheSameKernelWithMoreTurnsIsNoVersionOfTheJob)
{
    test::ScriptedTrace script;
    for (const int turns : {10, 100})
        script.inRange(turns == 10 ? "short" : "long", [&] {
            script.submit(OperationKind::Upload, 1, oneMs);
            launchAndWait(script, "relax", turns, oneMs);
            script.submit(OperationKind::Download, 1, oneMs);
            script.synchronise();
        });
    EXPECT_EQ(mainOf(script).sameWorkAs, none);
}

TEST(Phases, KernelsSideBySideAreNoSteps)
{
    TraceBuilder builder;
    for (std::uint32_t stream = 0; stream < 8; ++stream)
        builder.add(Operation{.start = 1 + 5000 * Nanos{stream},
                              .end = 5 * oneMs,
                              .stream = builder.stream({0, 0, 0, stream}),
                              .name = builder.name("small")});
    EXPECT_EQ(findPhases(std::move(builder).finish()).all.at(0).steps.count, 0);
}

TEST(Phases, HoldEveryOperationOnceAndInOrder)
{
    std::mt19937 random(16);
    for (int round = 0; round < 150; ++round) {
        SCOPED_TRACE(round);
        const Trace trace = randomWholeProgram(random);
        const Phases phases = findPhases(trace);
        ASSERT_LE(phases.all.size(), mostPhases);
        ASSERT_EQ(phases.all.at(phases.main).kind, PhaseKind::Work);
        Index next = 0;
        Nanos until = 0;
        for (const Phase& phase : phases.all) {
            ASSERT_EQ(phase.part.operations.first, next);
            ASSERT_GE(phase.part.span.start, until);
            next = phase.part.operations.last;
            until = phase.part.span.end;
            for (const Operation& op : phase.part.operations.of(trace.operations))
                ASSERT_TRUE(op.start >= phase.part.span.start && op.end <= until);
        }
        ASSERT_EQ(next, trace.operations.size());
    }
}

TEST(Phases, EachSimulatesAloneToItsOwnSpan)
{
    std::mt19937 random(17);
    int checked = 0;
    for (int round = 0; round < 30; ++round) {
        // A script's times are not all ones that a GPU could give. Its simulation's are.
        const Lifted scripted = lift(Schedule(randomWholeProgram(random), {}), {});
        const Trace trace =
            traceOf(scripted.program, simulate(scripted.program, scripted.gpus, Tracing::On, {}),
                    scripted.gpus);
        const Lifted lifted = lift(Schedule(trace, {}), {});
        for (Nanos drained = 0; const Phase& phase : findPhases(trace).all) {
            // Work that queued up behind the phase before is all ready at once, in any order.
            if (std::exchange(drained, phase.part.span.end) >
                trace.calls[phase.part.calls.first].start)
                continue;
            ++checked;
            const auto span = static_cast<double>(phase.part.span.length());
            const Slice slice(trace, lifted.program, phase.part);
            ASSERT_NEAR(simulateSpan(slice.program(), lifted.gpus, {}), span, span / 20 + 20'000)
                << round << ' ' << phase.name;
        }
    }
    EXPECT_GT(checked, 200);
}

TEST(Folds, KeepAllWorkAtItsLengthAndMapBack)
{
    std::mt19937 random(18);
    std::size_t folded = 0;
    for (int round = 0; round < 100; ++round) {
        const Trace trace = randomWholeProgram(random);
        const Folds folds(trace, findPhases(trace), gpuSpan(trace), {});
        folded += folds.pauses().size();
        Nanos before = 0;
        for (const Operation& op : trace.operations) {
            const Span shown = folds.fold(Span{op.start, op.end});
            ASSERT_EQ(shown.length(), op.end - op.start);
            ASSERT_EQ(folds.unfold(shown), (Span{op.start, op.end}));
            ASSERT_LE(std::exchange(before, shown.start), shown.start);
        }
        for (const Span pause : folds.pauses())
            ASSERT_LT(folds.fold(pause).length(), pause.length());
    }
    EXPECT_GT(folded, 50);
}

TEST(Focus, FollowsARangeOrAStretchOfTime)
{
    const Trace exercise = test::ownExercise(true);
    EXPECT_EQ(rangeFocus(exercise, "plain").part.operations, (Indices{1, 4}));
    EXPECT_THAT([&] { rangeFocus(exercise, "slow"); },
                test::fails(Fault::BadInput, "It has: <b>fast</b>, plain."));
    const Nanos upload = exercise.operations[1].start;
    const Focus window = windowFocus(exercise, {upload + oneMs, upload + 2 * oneMs}, "Selection");
    EXPECT_EQ(analyse(exercise, window).at(0).copyBusy, oneMs) << "figures are cut to it";
    EXPECT_EQ(rangeFocus(test::ownTraining(), "aten::conv2d").part.operations.size(), 1);
}

} // namespace
