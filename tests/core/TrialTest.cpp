#include "core/engine/Races.h"
#include "core/engine/Simulator.h"
#include "core/formats/TraceReader.h"
#include "core/formats/TraceWriter.h"
#include "core/import/Open.h"
#include "core/input/Lines.h"
#include "core/trace/Activity.h"
#include "core/trace/TraceBuilder.h"
#include "core/trial/Timing.h"
#include "tests/support/Scenarios.h"
#include "tests/support/ScriptedReruns.h"

#include <gmock/gmock.h>

namespace {

using test::ScriptedReruns;
using testing::HasSubstr;

core::Trace recordingAt(const std::string& path)
{
    return core::openTrace(TEST_DATA "/" + path + ".sstrace.gz");
}

core::Tried firstOf(const core::Reruns& reruns)
{
    return reruns.cures.value_or(std::vector<core::Tried>()).at(0);
}

/// Of needless syncs, with this done to each altered run.
core::Tried
triedWith(const std::function<void(const ScriptedReruns::Plan&, ScriptedReruns::Run&)>& change)
{
    ScriptedReruns reruns(recordingAt("buffers/apart"));
    reruns.change = [&](const ScriptedReruns::Plan& plan, ScriptedReruns::Run& run) {
        if (ScriptedReruns::isAltered(plan))
            change(plan, run);
    };
    return firstOf(reruns.tried(core::Cause::HostSync));
}

core::rerun::Work& firstResultOf(ScriptedReruns::Run& run)
{
    return *std::ranges::find(run.log.work, true, &core::rerun::Work::hasResult);
}

TEST(Trial, DropsOnlyTheSyncsAndTimesInTurnWithTheOriginalLast)
{
    const core::Trace trace = recordingAt("buffers/apart");
    ScriptedReruns reruns(trace);
    const core::Tried tried = firstOf(reruns.tried());
    EXPECT_EQ(tried.cause, "host-sync");
    EXPECT_THAT(tried.title, testing::StartsWith("Drop the sync"));
    EXPECT_EQ(tried.isSame, true) << tried.reason;
    EXPECT_TRUE(tried.isFaster());
    EXPECT_LT(tried.predicted, tried.before.median);
    std::string timed;
    for (const ScriptedReruns::Plan& plan : reruns.plans) {
        timed += !plan.rules.isTimed ? "" : ScriptedReruns::isAltered(plan) ? "a" : "o";
        EXPECT_FALSE(plan.rules.isTimed && (plan.rules.guards || holdsWork(plan.rules.order)));
        for (const core::rerun::Alteration& one : plan.alterations)
            EXPECT_THAT(trace.names[trace.calls[ScriptedReruns::callOf(one.call)].name],
                        HasSubstr("Synchronize"));
    }
    EXPECT_EQ(timed, "aoaoao");
}

TEST(Trial, CallsNoDifferenceWithinTheSpreadAGain)
{
    ScriptedReruns reruns(recordingAt("buffers/apart"));
    reruns.speedUp = 1;
    const core::Tried tried = firstOf(reruns.tried());
    EXPECT_FALSE(tried.isFaster());
    EXPECT_THAT(describeOutcome(tried), HasSubstr("no gain beyond the spread"));
}

TEST(Trial, GivesAChangedResultNoTime)
{
    using core::rerun::TouchKind;
    const auto touch = [](TouchKind kind) {
        return triedWith([kind](const auto& plan, auto& run) {
            if (plan.rules.guards)
                run.log.touches = {{firstResultOf(run).name, firstResultOf(run).name, 0, kind}};
        });
    };
    for (const auto& [tried, reason] :
         {std::pair(triedWith([](auto&, auto& run) { firstResultOf(run).result.hash = 1; }),
                    "other data"),
          {triedWith([](auto& plan, auto& run) {
               firstResultOf(run).result.hash =
                   plan.rules.order == core::rerun::Order::Together ? 1 : 0;
           }),
           "at once"},
          {triedWith([](auto& plan, auto& run) { run.exitCode = plan.rules.isTimed ? 1 : 0; }),
           "exit code 1"},
          {touch(TouchKind::Read), "the host reads from"},
          {touch(TouchKind::Poll), "the host reads from"}}) {
        EXPECT_EQ(tried.isSame, false) << reason;
        EXPECT_THAT(tried.reason, HasSubstr(reason));
        EXPECT_FALSE(tried.after);
    }
}

TEST(Trial, SaysWhenItCannotTell)
{
    ScriptedReruns noisy(recordingAt("buffers/apart"));
    noisy.change = [noise = 0U](auto&, auto& run) mutable {
        firstResultOf(run).result.hash = ++noise;
    };
    for (const auto& [tried, reason] :
         {std::pair(firstOf(noisy.tried()), "differs between two runs in the same order"),
          {triedWith([](auto&, auto& run) { run.output = "WRONG\n"; }), "line 1 of the output"},
          {triedWith([](auto&, auto& run) { run.log.work.pop_back(); }), "another path"},
          {triedWith([](auto&, auto& run) { run.log.work[0].lacksGuard = true; }),
           "not all its uses"}}) {
        EXPECT_FALSE(tried.isSame.has_value()) << reason;
        EXPECT_THAT(tried.reason, HasSubstr(reason));
    }
}

TEST(Trial, RefusesWhatNeedsTheSourceAndKeepsItsPrediction)
{
    ScriptedReruns reruns(recordingAt("programs/torch-generate"));
    const core::Tried tried = firstOf(reruns.tried(core::Cause::LaunchBound));
    EXPECT_FALSE(tried.isApplied);
    EXPECT_EQ(tried.refusal, "A graph cannot be built from outside.");
    EXPECT_LT(tried.predicted.value_or(INT64_MAX), tried.before.median);
    EXPECT_THAT(reruns.plans, testing::IsEmpty());
    EXPECT_THAT(
        firstOf(ScriptedReruns(recordingAt("buffers/scratch-race")).tried(core::Cause::Priority))
            .refusal,
        HasSubstr("no sign"));
}

TEST(Trial, IsSavedWithItsTimelines)
{
    ScriptedReruns reruns(recordingAt("buffers/apart"));
    const core::Reruns before = reruns.tried();
    core::TraceReader reader;
    core::LineSplitter lines;
    writeTrace(reruns.result, [&](std::string_view text) {
        lines.feed(text, [&](std::string_view line) { reader.feed(line); });
    });
    const core::Reruns after = *std::move(reader).finish().reruns;
    EXPECT_EQ(after.cures, before.cures);
    ASSERT_EQ(after.timelines.size(), 3U);
    EXPECT_EQ(after.timelines[1]->origin, core::Origin::Predicted);
    EXPECT_EQ(after.timelines[2]->title, "Measured with host-sync cured");
    EXPECT_EQ(gpuSpan(*after.timelines[2]).length(),
              firstOf(after).after.value_or(core::Times()).median);
}

TEST(Trial, LeavesOutOnlyTheIdleTimeOfSetUp)
{
    core::TraceBuilder builder(core::TraceBuilder::Zero::IsATime);
    core::rerun::Log log;
    for (const std::uint32_t id : {1U, 2U}) {
        const core::Nanos start = core::Nanos{id - 1} * 1000;
        builder.add(core::HostCall{start, start + 1, builder.name("call"), builder.thread({}), id});
        builder.add(core::Operation{
            .start = start, .end = start + 100, .stream = builder.stream({}), .correlation = id});
        log.calls.push_back({.name = id, .correlation = id});
    }
    log.calls[1].setUp = {50, 900};
    core::Trace trace = std::move(builder).finish();
    core::rerun::Stopwatch stopwatch(trace, wholeOf(trace), {trace, log});
    stopwatch.add({log, true, [&] { return trace; }});
    EXPECT_EQ(stopwatch.setUp(), 800);
    EXPECT_EQ(stopwatch.times(), core::Times(300, 300, 300));
    log.calls.pop_back();
    stopwatch.add({log, true, [&] { return trace; }});
    EXPECT_FALSE(stopwatch.times()) << "a run that lacks the phase's end has no time";
}

TEST(Spread, NeverMakesARaceAndRunsIndependentKernelsAtOnce)
{
    std::mt19937 random(32);
    int faster = 0;
    for (int round = 0; round < 60; ++round) {
        std::string text = "a: upload 1MiB writes x0\n";
        for (int kernel = 0; kernel < 12; ++kernel)
            text += random() % 8 == 0
                        ? "host: sync a\n"
                        : fmt::format("a: kernel k 1ms share 5% reads x{} writes x{}\n",
                                      random() % 12, random() % 12);
        const core::WhatIfBase base(std::make_shared<const core::Trace>(
            test::predicted(text + "a: download 1MiB reads x1\n")));
        core::Program program = base.lifted().program;
        core::edit::Spread spread{{}, 3};
        std::ranges::copy(indicesOf(program.tasks).all(), std::back_inserter(spread.tasks));
        core::edit::apply(spread, program);
        ASSERT_THAT(findRaces(program, 1), testing::IsEmpty()) << text;
        faster += simulateSpan(program, base.lifted().gpus, {}) <
                          0.8 * simulateSpan(base.lifted().program, base.lifted().gpus, {})
                      ? 1
                      : 0;
    }
    EXPECT_GT(faster, 20);
}

} // namespace
