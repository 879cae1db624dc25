#include "core/whatif/WhatIf.h"
#include "core/diagnosis/Diagnosis.h"
#include "core/engine/SimulatedTrace.h"
#include "core/formats/BundledProfiles.h"
#include "core/formats/TraceReader.h"
#include "core/formats/TraceWriter.h"
#include "core/trace/Activity.h"
#include "core/whatif/ChangeText.h"
#include "core/whatif/Offers.h"
#include "core/whatif/Turns.h"
#include "tests/support/OwnPrograms.h"
#include "tests/support/RandomProgram.h"
#include "tests/support/Samples.h"
#include "tests/support/ScriptedTrace.h"

namespace {

using namespace core;
using test::oneMs;
using testing::ElementsAre;
using testing::HasSubstr;
using Words = std::vector<std::string>;

std::shared_ptr<const Trace> shared(Trace trace)
{
    return std::make_shared<const Trace>(std::move(trace));
}

std::shared_ptr<const Trace> edited(const Trace& trace, const Words& edits)
{
    return whatIf(WhatIfBase(shared(trace)), parseChanges(edits)).trace;
}

double msOf(const Trace& trace)
{
    return static_cast<double>(gpuSpan(trace).length()) / oneMs;
}

double msWith(const Trace& trace, const Words& edits)
{
    return msOf(*edited(trace, edits));
}

WhatIfInfo infoOf(const Trace& trace, const Words& edits)
{
    return edited(trace, edits)->whatIf.value_or(WhatIfInfo());
}

Trace reopened(const Trace& trace, const std::string& extraLine = {})
{
    TraceReader reader;
    writeTrace(trace, [&](std::string_view line) {
        if (line.starts_with(R"({"type":"end")"))
            reader.feed(extraLine);
        reader.feed(line);
    });
    return std::move(reader).finish();
}

TEST(WhatIfs, GiveTheTextbookTimeForAnyChunksAndStreams)
{
    // Three equal stages of 12 ms in N chunks take 12 + 24 / N ms, and 36 in one stream.
    for (const Trace& from : {test::ownPipeline(1, 1, 12 * oneMs, 12 * oneMs),
                              test::ownPipeline(3, 3, 12 * oneMs, 12 * oneMs),
                              test::ownPipeline(24, 4, 12 * oneMs, 12 * oneMs)}) {
        SCOPED_TRACE(from.operations.size());
        for (const int chunks : {2, 6, 12}) {
            const auto after = edited(from, {"chunks=" + std::to_string(chunks), "streams=3"});
            EXPECT_NEAR(msOf(*after), 12 + 24.0 / chunks, 0.2);
            EXPECT_EQ(after->operations.size(), 3 * chunks);
            EXPECT_EQ(analyse(*after).at(0).streams, std::min(chunks, 3));
        }
        EXPECT_NEAR(msWith(from, {"streams=1"}), 36, 0.4);
        EXPECT_NEAR(msWith(from, {"streams=2", "chunks=12"}), 19, 0.3);
    }
}

TEST(WhatIfs, CutAnewAPipelineThatIsIssuedStageByStage)
{
    test::ScriptedTrace script;
    for (const auto kind :
         {OperationKind::Upload, OperationKind::Kernel, OperationKind::Download}) {
        for (std::uint32_t chunk = 0; chunk < 4; ++chunk)
            script.submit(kind, 1 + chunk % 2, oneMs);
    }
    const auto after = edited(std::move(script).finish(), {"chunks=8", "streams=8"});
    ASSERT_EQ(after->operations.size(), 24);
    for (const Operation& op : after->operations)
        EXPECT_EQ(op.call / 8, static_cast<Index>(stageOf(taskKindOf(op.kind))));
}

TEST(WhatIfs, ScaleOneOperationItsLikeInEveryTurnOrAllOfItsName)
{
    const Trace loop = test::ownLoop();
    const double before = msOf(loop);
    EXPECT_NEAR(before - msWith(loop, {"kernel-time:op-5=0.5"}), 0.5, 0.02);
    EXPECT_NEAR(before - msWith(loop, {"kernel-time:like-op-5=0.5"}), 2, 0.02);
    EXPECT_NEAR(before - msWith(loop, {"kernel-time:step=0.5"}), 4, 0.02);
    EXPECT_NEAR(before - msWith(loop, {"copy-time:upload=0.25"}), 3, 0.02);
    EXPECT_NEAR(before - msWith(loop, {"host-time=0.5"}), 3, 0.02);
    EXPECT_NEAR(before - msWith(loop, {"sync:call-4=drop"}), 2, 0.05);
    EXPECT_NEAR(before - msWith(loop, {"sync:like-call-4"}), 6, 0.05);
    EXPECT_NEAR(before - msWith(loop, {"stream:upload=new"}), 4, 0.05);
    EXPECT_NEAR(before - msWith(loop, {"leave-out:like-op-3"}), 4, 0.05);
}

TEST(WhatIfs, ShortenTheHostsWorkBeforeACallThatAQuestionPrecedes)
{
    test::ScriptedTrace script;
    for (int turn = 0; turn < 5; ++turn) {
        script.pause(4 * oneMs);
        script.spend("cudaStreamIsCapturing", 500);
        script.submit(OperationKind::Upload, 1, 10'000);
    }
    EXPECT_NEAR(msWith(std::move(script).finish(), {"host-time:upload=0.5"}), 8, 0.1);
}

TEST(WhatIfs, FindTheSameRecordsAfterEditsThatMoveThem)
{
    const WhatIfBase base(shared(test::ownPipeline(1, 1, 8 * oneMs, 8 * oneMs)));
    const WhatIf result =
        whatIf(base, parseChanges(Words{"chunks=4", "order=breadth", "leave-out:op-3"}));
    ASSERT_EQ(result.trace->operations.size(), 8);
    for (std::size_t i = 0; const Operation& op : result.trace->operations) {
        const Operation& was = base.original()->operations.at(result.origins.operations[i++]);
        EXPECT_EQ(op.kind, was.kind);
        EXPECT_EQ(result.origins.calls.at(op.call), was.call);
    }
}

TEST(WhatIfs, GiveEachEditAGainAndTheGainsAddUp)
{
    std::vector<Change> changes = parseChanges(Words{"host-time=0.5", "sync", "kernel-time=3"});
    changes[1].isOn = false;
    const auto after = whatIf(WhatIfBase(shared(test::ownLoop())), changes).trace;
    const auto outcomes = after->whatIf.value_or(WhatIfInfo()).outcomes;
    EXPECT_NEAR(static_cast<double>(outcomes.at(0).gain), 3e6, 2e4);
    EXPECT_FALSE(outcomes.at(1).isApplied);
    EXPECT_NEAR(static_cast<double>(outcomes.at(2).gain), -16e6, 2e4);
    EXPECT_NEAR(static_cast<double>(outcomes[2].span), msOf(*after) * 1e6, 2);
    EXPECT_EQ(after->origin, Origin::Predicted);
}

TEST(WhatIfs, ThatMatchNothingGetASentenceAndChangeNothing)
{
    const Trace loop = test::ownLoop();
    const auto untouched = edited(loop, {});
    for (const char* edit :
         {"kernel-time:absent=0.5", "kernel-time:op-1=0.5", "copy-time:op-99=2", "memory=pinned",
          "copies=async", "wait=drop", "stream:step=77", "order=breadth", "leave-out:stream-1",
          "fix=allocation", "fix=gpu-saturated", "priority:stream-9"}) {
        SCOPED_TRACE(edit);
        const auto after = edited(loop, {edit});
        EXPECT_THAT(after->whatIf.value_or(WhatIfInfo()).outcomes.at(0).refusal,
                    HasSubstr("changes nothing."));
        EXPECT_EQ(after->operations, untouched->operations);
    }
}

TEST(WhatIfs, LimitTheOperationsThatChunksAddAndNotThoseThatStay)
{
    const auto refusalOf = [](std::uint32_t streams, int turns, int others) {
        test::ScriptedTrace script;
        for (int turn = 0; turn < turns; ++turn) {
            for (std::uint32_t stream = 1; stream <= streams; ++stream) {
                for (const auto kind : {OperationKind::Upload, OperationKind::Kernel})
                    script.submit(kind, stream, 100 * oneMs);
            }
            script.synchronise();
        }
        for (int other = 0; other < others; ++other)
            script.submit(OperationKind::Kernel, 9, 5000);
        return infoOf(std::move(script).finish(), {"chunks=1024"}).outcomes.at(0).refusal;
    };
    for (const std::uint32_t streams : {1U, 2U})
        EXPECT_THAT(refusalOf(streams, 300, 0), HasSubstr("limit of 500,000 operations"));
    EXPECT_EQ(refusalOf(1, 1, 1000), "");
}

TEST(WhatIfs, RefuseATimelineThatNoFileCouldHold)
{
    for (const std::size_t count : {4U, 100U}) {
        for (const char* edit : {"kernel-time=1000", "host-time=1000"})
            EXPECT_THAT([&] { edited(test::ownLoop(), Words(count, edit)); },
                        test::fails(Fault::BadInput, "100 days"));
    }
}

TEST(WhatIfs, RefuseToLeaveOutOneSideOfACollective)
{
    using enum OperationKind;
    const Trace ranks = test::traceOf({{Kernel, 100, 9000, 1, 0, "ncclAllReduce"},
                                       {Kernel, 200, 9000, 1, 1, "ncclAllReduce"},
                                       {Kernel, 9100, 9900, 1, 0}});
    EXPECT_THAT(infoOf(ranks, {"leave-out:op-1"}).outcomes.at(0).refusal, HasSubstr("for ever"));
    EXPECT_EQ(edited(ranks, {"leave-out:ncclAllReduce"})->operations.size(), 1);
}

TEST(WhatIfs, FixWhatOnlyAnEarlierEditBringsOut)
{
    const Trace pipeline = test::ownPipeline(4, 4, 8 * oneMs, 8 * oneMs);
    const auto serial = edited(pipeline, {"streams=1"});
    const Finding finding = diagnose(*serial).findings.at(0);
    ASSERT_EQ(finding.cause, Cause::SingleStream);
    EXPECT_NEAR(msWith(pipeline, {"streams=1", "fix=single-stream"}),
                static_cast<double>(finding.spanAfter) / oneMs, 0.01);
}

TEST(WhatIfs, FixTheSyncsOfAnInnerLoopAndKeepTheOuterOnes)
{
    test::ScriptedTrace script;
    for (int round = 0; round < 3; ++round) {
        for (std::uint32_t stream = 1; stream <= 4; ++stream) {
            script.submit(OperationKind::Upload, stream, oneMs);
            script.submit(OperationKind::Kernel, stream, oneMs);
            script.synchronise("cudaStreamSynchronize");
        }
        script.synchronise();
    }
    EXPECT_NEAR(msWith(std::move(script).finish(), {"fix=host-sync"}), 3 * 5, 0.1);
}

TEST(WhatIfs, TakeThePinnedRateFromTheBestSourceAndSayWhich)
{
    Trace trace = test::ownPipeline(1, 1, 10 * oneMs, oneMs, MemoryKind::Pageable); // 100 MB
    trace.devices.front().rates = {};
    trace.devices.front().computeCapability = "8.6";
    const auto check = [&](double rate, const char* source, bool hasRange) {
        SCOPED_TRACE(source);
        const auto after = edited(trace, {"memory=pinned"});
        const WhatIfInfo info = after->whatIf.value_or(WhatIfInfo());
        EXPECT_NEAR(msOf(*after), 1 + 200 / rate, 0.05);
        EXPECT_THAT(info.notes.at(0), HasSubstr(source));
        EXPECT_EQ(info.leastSpan < info.outcomes[0].span && info.outcomes[0].span < info.mostSpan,
                  hasRange);
    };
    check(25, "typical of PCIe 4", true);
    trace.references[0] = {
        std::make_shared<const Profile>(*findProfileOfGpu("NVIDIA GeForce RTX 5080"))};
    check(50, "bundled profile", true);
    trace.references[0].isCalibration = true;
    check(50, "calibrated on this computer", false);
    trace.devices.front().rates = {.upload = 20, .download = 20, .bothWays = 40};
    check(20, "as in the trace", false);
}

TEST(WhatIfs, MoveATraceToOtherHardware)
{
    const Trace pipeline = test::ownPipeline(4, 4, 8 * oneMs, 4 * oneMs);
    EXPECT_NEAR(msWith(pipeline, {"hardware:link=5"}), 21, 0.1);
    EXPECT_NEAR(msWith(pipeline, {"hardware:sms=1"}), 20, 0.2);
    EXPECT_EQ(analyse(*edited(pipeline, {"hardware:copy-engines=1"})).at(0).bothDirections, 0);

    Trace onT4 = pipeline;
    onT4.devices.front().multiprocessors = 40;
    onT4.references[0] = {std::make_shared<const Profile>(*findBundledProfile("t4"))};
    const auto moveTo = [&](const char* id) {
        const auto profile = std::make_shared<const Profile>(*findBundledProfile(id));
        return whatIf(WhatIfBase(shared(onT4)), {{.kind = ChangeKind::Profile, .profile = profile}})
            .trace;
    };
    const auto kernelTime = [](const Trace& trace) {
        return static_cast<double>(analyse(trace).at(0).kernelBusy);
    };
    EXPECT_NEAR(kernelTime(*moveTo("t4")), 4e6, 1e4);
    const double slower = findBundledProfile("t4")->device.rates.gpuSteps /
                          findBundledProfile("gtx750")->device.rates.gpuSteps;
    EXPECT_NEAR(kernelTime(*moveTo("gtx750")) / 4e6, slower, slower / 100);
    EXPECT_THAT(moveTo("gtx750")->whatIf.value_or(WhatIfInfo()).outcomes.at(0).assumes,
                HasSubstr("this is rough"));
}

TEST(WhatIfs, KeepNamedRangesRoundTheirCalls)
{
    Trace loop = test::ownLoop();
    loop.names.emplace_back("turn 3");
    loop.ranges = {
        {loop.calls[8].start, loop.calls[11].end, static_cast<Index>(loop.names.size() - 1)}};
    const auto after = edited(loop, {"kernel-time=0.5"});
    EXPECT_EQ(after->names.at(after->ranges.at(0).name), "turn 3");
    EXPECT_EQ(after->ranges[0].start, after->calls[8].start);
    EXPECT_EQ(after->ranges[0].end, after->calls[11].end);
}

TEST(WhatIfs, OfEveryOfferInAnyOrderRunToTheEnd)
{
    int applied = 0;
    for (std::uint32_t seed = 0; seed < 120; ++seed) {
        SCOPED_TRACE(seed);
        test::RandomProgram random(seed);
        const Program program = random.make(50);
        const Profile gpu =
            random.vary(bundledProfiles()[random.below(bundledProfiles().size())].profile);
        const WhatIfBase base(shared(traceOf(program, simulate(program, gpu), {&gpu, 1})));
        const Trace& trace = *base.original();
        std::vector<Change> changes =
            parseChanges(Words{"chunks=5", "fix=host-sync+single-stream"});
        while (changes.size() < 8) {
            const bool isCall = random.below(2) == 0;
            const auto index = static_cast<Index>(
                random.below(isCall ? trace.calls.size() : trace.operations.size()));
            const auto groups =
                offersFor(trace, {isCall ? Source::HostCall : Source::Operation, index}, index);
            const auto& offers = groups[random.below(groups.size())].offers;
            const Change& change = offers[random.below(offers.size())].change;
            ASSERT_THAT(parseChanges(argumentsOf(change)), ElementsAre(change));
            changes.insert(changes.begin() + random.below(changes.size() + 1), change);
        }
        const WhatIf result = whatIf(base, changes);
        ASSERT_EQ(result.trace->loss, Loss()) << "every task and call got its times";
        ASSERT_EQ(reopened(*result.trace).whatIf, result.trace->whatIf);
        for (const ChangeOutcome& one : result.trace->whatIf.value_or(WhatIfInfo()).outcomes)
            applied += one.isApplied ? 1 : 0;
    }
    EXPECT_GT(applied, 500);
}

TEST(Turns, AreFoundInAnyLoopWhateverComesBeforeAndAfter)
{
    for (std::uint32_t seed = 0; seed < 300; ++seed) {
        SCOPED_TRACE(seed);
        std::mt19937 random(seed);
        // One name comes once in a turn, so no shorter period fits the whole loop.
        std::vector<Index> turn(1 + random() % 8, 9);
        std::generate(turn.begin() + 1, turn.end(), [&] { return random() % 3; });
        const std::size_t turns = 3 + random() % 5;
        Program program;
        const auto call = [&](Index name) {
            program.steps.push_back({.name = name, .action = Action::Sync});
        };
        for (const Index name : {20U, 21U})
            call(name);
        const std::size_t place = random() % turn.size();
        std::vector<Index> expected;
        for (std::size_t i = 0; i < turns * turn.size(); ++i) {
            if (i % turn.size() == place)
                expected.push_back(static_cast<Index>(program.steps.size()));
            call(turn[i % turn.size()]);
            if (random() % 4 == 0)
                program.steps.push_back({.name = 30}); // a query
        }
        call(22);
        ASSERT_EQ(sameInEveryTurn(program, expected[random() % turns]), expected);
    }
}

TEST(ChangeText, NamesWhatIsWrongAndWhatIsValid)
{
    for (const auto& [text, words] : {std::pair("speed=2", "kernel-time, copy-time"),
                                      {"kernel-time=fast", "from 0 to 1000"},
                                      {"kernel-time=nan", "a factor"},
                                      {"kernel-time", "a factor"},
                                      {"host-time=-1", "a factor"},
                                      {"chunks=0", "1 to 1,024"},
                                      {"streams=65", "1 to 64"},
                                      {"order=random", "depth or"},
                                      {"memory=managed", "pinned"},
                                      {"leave-out", "Say what"},
                                      {"fix=a", "host-sync"},
                                      {"hardware:link=0", "link"},
                                      {"hardware=3", "copy-engines"},
                                      {"", "no edit"}}) {
        const Words arguments{text};
        EXPECT_THAT([&] { parseChanges(arguments); }, test::fails(Fault::BadInput, words)) << text;
    }
    EXPECT_EQ(parseChanges(Words{"kernel-time:ns::equal<a==b>=2"}).at(0).target.name,
              "ns::equal<a==b>");
}

TEST(Changes, AreSavedWithTheTraceAndAnUnknownOneIsLeftOutWithAWarning)
{
    Trace loop = test::ownLoop();
    loop.changes = parseChanges(Words{"kernel-time:like-op-2=0.35", "chunks:stream-1=8",
                                      "streams:stream-1=2", "hardware:link=12.5"});
    loop.changes[1].isOn = false;
    EXPECT_EQ(reopened(loop).changes, loop.changes);

    const Trace later = reopened(loop, R"({"type":"edit","arguments":["fuse=all"]})");
    EXPECT_EQ(later.changes, loop.changes);
    EXPECT_THAT(later.warnings, ElementsAre(HasSubstr("A saved edit was left out")));

    const Profile& t4 = *findBundledProfile("t4");
    loop.changes = {{.kind = ChangeKind::Profile, .profile = std::make_shared<const Profile>(t4)}};
    EXPECT_EQ(*reopened(loop).changes.at(0).profile, t4);
}

} // namespace
