#include "core/chart/summary/Summary.h"
#include "core/diagnosis/Diagnosis.h"
#include "core/engine/SimulatedTrace.h"
#include "core/formats/Admission.h"
#include "core/formats/BundledProfiles.h"
#include "core/import/Open.h"
#include "core/trace/Cupti.h"
#include "core/trace/Merge.h"
#include "core/whatif/BestPlan.h"
#include "core/whatif/ChangeText.h"
#include "core/whatif/Worth.h"
#include "tests/support/RandomProgram.h"
#include "tests/support/RecordedWaits.h"
#include "tests/support/Scenarios.h"

#include <gmock/gmock.h>
#include <numeric>
#include <regex>

namespace waitTests {
namespace {

using namespace core;
using testing::HasSubstr;
using Words = std::vector<std::string>;

constexpr Nanos micro = 1000;

std::shared_ptr<const Trace> edited(const Trace& trace, const Words& edits)
{
    return whatIf(WhatIfBase(std::make_shared<const Trace>(trace)), parseChanges(edits)).trace;
}

double microsOf(const Trace& trace)
{
    return static_cast<double>(gpuSpan(trace).length()) / micro;
}

/// One thread's trace, with all times given in microseconds.
class Writer {
public:
    Writer() { builder.describe(Device{.name = "Test GPU", .multiprocessors = 100}); }

    void call(const char* name, Nanos start, Nanos end, SyncKind kind = SyncKind::Unknown,
              std::uint32_t stream = 0, std::int64_t event = 0)
    {
        builder.add(HostCall{start * micro, end * micro, builder.name(name), builder.thread({1, 1}),
                             ++m_id});
        if (kind != SyncKind::Unknown)
            builder.add(Sync{kind, 1, m_id, stream == 0 ? none : streamOf(stream), none, event});
    }
    /// Of the last call.
    void kernel(const char* name, std::uint32_t stream, Nanos start, Nanos end,
                std::int64_t node = 0)
    {
        builder.add(Operation{.start = start * micro,
                              .end = end * micro,
                              .stream = streamOf(stream),
                              .name = builder.name(name),
                              .shape = builder.shape({{blocks, 1, 1}, {256, 1, 1}}),
                              .correlation = m_id,
                              .node = node});
    }
    void launch(const char* name, std::uint32_t stream, Nanos at, Nanos start, Nanos end)
    {
        call("cudaLaunchKernel", at, at + 4);
        kernel(name, stream, start, end);
    }
    Trace finish() && { return std::move(builder).finish(); }

    TraceBuilder builder{TraceBuilder::Zero::IsATime};
    std::uint32_t blocks = 1;

private:
    /// A stream's hundreds are its context.
    Index streamOf(std::uint32_t id) { return builder.stream({1, 0, 1 + id / 100, id}); }

    std::uint32_t m_id = 0;
};

TEST(RecordedWaits, GiveWhatIfsThatTheChangedProgramsBearOut)
{
    test::expectWhatIfsWithinATenth([](const char* mode, int length) {
        return openTrace(fmt::format(TEST_DATA "/waits/{}-{}.sstrace.gz", mode, length));
    });
}

TEST(Polls, SeeTheEndOnlyWhenTheyNextAsk)
{
    Writer made;
    made.launch("long", 1, 0, 5, 9505);
    made.call("cudaEventRecord", 5, 8, SyncKind::EventRecord, 1, 1);
    for (Nanos at = 10; at < 10'000; at += 2000)
        made.call("cudaEventQuery", at, at + 2);
    made.call("cudaEventQuery", 10'010, 10'012, SyncKind::EventSync, 0, 1);
    made.launch("next", 2, 10'015, 10'020, 11'020);
    const Trace trace = std::move(made).finish();
    EXPECT_NEAR(microsOf(*edited(trace, {"kernel-time:long=0.9"})), 11'015, 5);
    EXPECT_NEAR(microsOf(*edited(trace, {"kernel-time:long=0.5"})), 7015, 5);
    EXPECT_NEAR(microsOf(*edited(trace, {"kernel-time:long=2"})), 21'015, 5);
}

TEST(Polls, ThatFindTheWorkDoneAtOnceGiveARange)
{
    Writer made;
    made.launch("short", 1, 0, 5, 1005);
    made.call("cudaStreamQuery", 3000, 3002, SyncKind::StreamSync, 1);
    made.launch("next", 2, 3005, 3010, 8010);
    const WhatIfInfo info =
        edited(std::move(made).finish(), {"kernel-time:short=6"})->whatIf.value_or(WhatIfInfo());
    EXPECT_TRUE(info.guessesWaits);
    EXPECT_NEAR(static_cast<double>(info.leastSpan), 8005e3, 20e3);
    EXPECT_NEAR(static_cast<double>(info.mostSpan), 11'010e3, 20e3);
}

TEST(Graphs, KeepARecordedEdgeWithSlackAndGiveARangeWithoutIt)
{
    for (const bool isRecorded : {true, false}) {
        Writer made;
        made.call("cudaGraphLaunch", 0, 4);
        made.kernel("long", 1, 5, 5005, 1);
        made.kernel("short", 2, 5, 1005, 2);
        made.kernel("join", 1, 5006, 8006, 3);
        if (isRecorded) // through node 4, which is no operation
            made.builder.trace().edges = {{1, 1, 0}, {1, 2, 0}, {1, 3, 1}, {1, 3, 4}, {1, 4, 2}};
        const auto after = edited(std::move(made).finish(), {"kernel-time:short=9"});
        const WhatIfInfo info = after->whatIf.value_or(WhatIfInfo());
        EXPECT_EQ(info.guessesWaits, !isRecorded);
        EXPECT_NEAR(isRecorded ? microsOf(*after) : static_cast<double>(info.mostSpan) / micro,
                    12'000, 20);
        if (isRecorded) {
            EXPECT_NEAR(microsOf(*edited(*after, {"kernel-time:long=2"})), 13'000, 20)
                << "a what-if's own trace keeps the edges";
        }
    }
}

TEST(GreenContexts, KeepToTheirSmsAndAreAwaitedWithTheirParent)
{
    Writer made;
    made.builder.describe(Stream{.key = {1, 0, 2, 100}, .parent = 1, .multiprocessors = 40});
    made.builder.describe(Stream{.key = {1, 0, 3, 200}, .parent = 1, .multiprocessors = 40});
    made.blocks = 50'000;
    made.launch("first", 101, 0, 5, 8005);
    made.launch("second", 201, 5, 10, 6010);
    made.call("cudaDeviceSynchronize", 10, 8010);
    made.launch("last", 1, 8010, 8015, 9015);
    EXPECT_NEAR(microsOf(*edited(std::move(made).finish(), {"kernel-time:first=0.25"})), 7015, 20);
}

TEST(Backlogs, AreNoGainForAnyEdit)
{
    Writer made;
    made.blocks = 1000;
    for (Nanos turn = 0; turn < 20; ++turn)
        made.launch("step", 1, 400 * turn, 9000 + 51 * turn, 9050 + 51 * turn);
    const Trace trace = std::move(made).finish();
    for (const Words& edits : {Words{}, Words{"host-time=0.1"}, Words{"graph"}})
        EXPECT_NEAR(microsOf(*edited(trace, edits)), microsOf(trace), 25);
    EXPECT_THAT(diagnose(trace).findings, testing::IsEmpty());
}

TEST(Replays, KeepTheModelsErrorOutOfTheSpeedUpAndTellOfIt)
{
    Writer made;
    made.launch("first", 1, 0, 5, 1005);
    made.launch("stalled", 1, 5, 5005, 6005);
    const auto after = edited(std::move(made).finish(), {"kernel-time=2"});
    const Summary summary = summarise(*after, analyse(*after));
    EXPECT_NEAR(summary.speedUp.value_or(0), 0.5, 0.01);
    EXPECT_THAT(summary.warnings, testing::Contains(HasSubstr("67% too short")));
}

TEST(Splits, KeepADownloadAfterEarlierKernelsEvenOnceTheSyncsGo)
{
    const Trace solver = test::predicted("for i in 6\nA: kernel 1ms\nA: download 8B\nhost: sync "
                                         "A\nend\nA: kernel 1ms\nA: download 20MB");
    const auto after = edited(solver, {"chunks=2", "sync=drop"});
    const auto isResult = [](const Operation& op) { return op.bytes > MiB; };
    EXPECT_GT(std::ranges::find_if(after->operations, isResult)->start, 6000 * micro);
}

TEST(Worths, AreWhatTheirOwnArgumentsGain)
{
    const WhatIfBase base(
        std::make_shared<const Trace>(openTrace(TEST_DATA "/programs/stages.sstrace.gz")));
    for (const Worth& part : rankWorth(base, {})) {
        const WhatIfInfo info = whatIf(base, parseChanges(argumentsOf(part.change)))
                                    .trace->whatIf.value_or(WhatIfInfo());
        EXPECT_NEAR(static_cast<double>(info.outcomes.at(0).gain), static_cast<double>(part.gain),
                    5)
            << part.name;
    }
}

/// Each rank computes, and then all reduce for 300 us. `work` is by turn and by rank.
std::vector<Trace> ranksWith(const std::vector<std::vector<Nanos>>& work, bool isOnHost = false)
{
    std::vector<Trace> ranks;
    for (std::uint32_t rank = 0; rank < work[0].size(); ++rank) {
        Writer made;
        made.builder.trace().ranks[1] = rank;
        for (std::uint32_t idle = 10; idle < 42; ++idle)
            made.builder.describe(Stream{{1, 0, 1, idle}, StreamKind::NonBlocking});
        for (Nanos now = 0; const std::vector<Nanos>& turn : work) {
            const Nanos end = now + 10 + std::ranges::max(turn) + 300;
            const Nanos at = isOnHost ? now + turn[rank] - 100 : now;
            made.launch(rank == 1 ? "own" : "usual", 1, at, at + 5, now + 9 + turn[rank]);
            made.launch("ncclDevKernel_AllReduce", 1, at + 5, now + 10 + turn[rank], end);
            made.call("cudaDeviceSynchronize", at + 10, end + 2);
            now = end + 2;
        }
        ranks.push_back(std::move(made).finish());
    }
    return ranks;
}

TEST(Ranks, EachTurnTakesAsLongAsItsLastRankWhateverTheirClocks)
{
    for (std::uint32_t seed = 0; seed < 30; ++seed) {
        test::RandomProgram random(seed);
        std::vector<std::vector<Nanos>> work(4 + random.below(5),
                                             std::vector<Nanos>(2 + random.below(5)));
        const double factor = random.between(0.1, 4);
        double expected = 0;
        for (std::vector<Nanos>& turn : work) {
            std::ranges::generate(turn, [&] { return 500 + random.below(5000); });
            std::vector<double> changed(turn.begin(), turn.end());
            changed[1] *= factor;
            expected += std::ranges::max(changed) + 312;
        }
        std::vector<Trace> ranks = ranksWith(work);
        for (Trace& rank : ranks)
            rank.epoch += seed % 2 == 0 ? 0 : Nanos{random.below(1'000'000)} * 1'000'000;
        const Trace job = mergeTraces(std::move(ranks));
        EXPECT_EQ(job.warnings.size(), seed % 2) << seed;
        EXPECT_NEAR(microsOf(*edited(job, {fmt::format("kernel-time:own={}", factor)})) / expected,
                    1, 0.01)
            << seed;
    }
}

TEST(Ranks, TheLateOneIsNamedWithWhatItDidAndIsOnTheCriticalPath)
{
    const std::vector<std::vector<Nanos>> work(6, {1000, 4000, 1000});
    for (const bool isOnHost : {false, true}) {
        const Trace job = mergeTraces(ranksWith(work, isOnHost));
        const Diagnosis diagnosis = diagnose(job);
        const auto late = std::ranges::find(diagnosis.findings, Cause::LateRank, &Finding::cause);
        ASSERT_NE(late, diagnosis.findings.end());
        EXPECT_THAT(late->summary,
                    testing::AllOf(HasSubstr("rank 1"),
                                   HasSubstr(isOnHost ? "its host was behind" : "kernel own")));
        EXPECT_NEAR(static_cast<double>(late->lost), 18e6, 0.3e6);
        EXPECT_GT(diagnosis.path[isOnHost ? PathPart::HostCode : PathPart::Kernels],
                  19'000 * micro);
    }
    const Diagnosis even = diagnose(mergeTraces(ranksWith({6, {1000, 1000}})));
    EXPECT_EQ(std::ranges::count(even.findings, Cause::LateRank, &Finding::cause), 0);
}

TEST(Ranks, ByTheThousandOpenAndMeet)
{
    std::vector<Nanos> turn(1024, 1000);
    turn[1] = 3000;
    const Trace job = admitted(mergeTraces(ranksWith({3, turn})));
    EXPECT_EQ(job.streams.size(), 1024);
    EXPECT_NEAR(microsOf(*edited(job, {"kernel-time:own=0.1"})), 3 * 1312, 30);
}

/// A random trace with what only files have: migrations, collectives, overlaps, lost calls, odd
/// ids.
Trace oddTrace(test::RandomProgram& random)
{
    const Program program = random.make(40);
    const Profile gpu =
        random.vary(bundledProfiles()[random.below(bundledProfiles().size())].profile);
    const Trace plain = traceOf(program, simulate(program, gpu), {&gpu, 1});
    TraceBuilder builder(TraceBuilder::Zero::IsATime);
    builder.absorb(plain);
    Trace& trace = builder.trace();
    const Index collective = builder.name("ncclKernel");
    for (Operation& op : trace.operations) {
        const std::uint32_t oddity = random.below(12);
        if (oddity < 2 && crossesLink(op)) {
            op.stream = migrationStream(builder, 0);
            op.correlation = 0;
        }
        op.start -= oddity == 2 ? std::min<Nanos>(op.start, random.below(300'000)) : 0;
        op.end += oddity > 8 && op.name != none ? 999'999 - op.end % 1'000'000 : 0;
        op.name = oddity > 8 && op.name != none ? collective : op.name;
        op.node = random.below(5);
        trace.edges.push_back({1, random.below(6), random.below(6)});
    }
    std::erase_if(trace.calls,
                  [&, lost = random.below(4)](auto&) { return random.below(9) < lost * lost; });
    for (Sync& sync : trace.syncs)
        sync.kind = random.below(6) == 0
                        ? static_cast<SyncKind>(random.below(syncNames.names.size()))
                        : sync.kind;
    trace.streams[0].key.id = UINT32_MAX - 1;
    return std::move(builder).finish();
}

TEST(EditLists, OfAnyKindOnAnyTraceRunToTheEnd)
{
    const Words edits{"chunks=2",
                      "chunks=7",
                      "streams=3",
                      "order=depth",
                      "order=breadth",
                      "graph",
                      "memory",
                      "copies",
                      "sync",
                      "wait",
                      "stream:kernel=new",
                      "stream:upload=default",
                      "stream:download=new",
                      "priority:upload",
                      "kernel-time=0",
                      "copy-time=3",
                      "host-time=0",
                      "hardware:copy-engines=0",
                      "hardware:queueing=in-order",
                      "fix=host-sync+single-stream+default-stream",
                      "fix=late-rank+unexplained+page-faults+host-callback"};
    for (std::uint32_t seed = 0; seed < 200; ++seed) {
        test::RandomProgram random(seed);
        const WhatIfBase base(std::make_shared<const Trace>(oddTrace(random)));
        Words list(1 + random.below(5));
        std::ranges::generate(list, [&] { return edits[random.below(edits.size())]; });
        SCOPED_TRACE(fmt::format("{} {}", seed, testing::PrintToString(list)));
        std::vector<Change> changes = parseChanges(list);
        if (seed % 20 == 0)
            std::ranges::copy(bestPlan(base, changes, {}, {.assumesIndependence = true}).changes,
                              std::back_inserter(changes));
        const auto after = whatIf(base, changes).trace;
        ASSERT_EQ(after->loss, Loss()) << "every task and call got its times";
        ASSERT_GE(after->operations.size(), 1);
        for (const Operation& op : after->operations)
            ASSERT_LT(op.stream, after->streams.size());
        const Diagnosis diagnosis = diagnose(*after);
        ASSERT_EQ(std::reduce(diagnosis.path.parts.begin(), diagnosis.path.parts.end()),
                  diagnosis.span);
    }
}

TEST(EditLists, OfAScenariosTraceGiveWhatEditingItsTextGives)
{
    struct Pair {
        const char* edit;
        const char* pattern;
        const char* replacement;
    };
    constexpr auto pairs = std::to_array<Pair>(
        {{"kernel-time=3", R"(kernel (\d+us))", "kernel 3*$1"},
         {"kernel-time=0.25", R"(kernel (\d+us))", "kernel $1/4"},
         {"copy-time:upload=2", R"(upload (\d+MB))", "upload 2*$1"},
         {"leave-out:memset", R"(.*: memset .*\n)", ""},
         {"wait:cudaStreamWaitEvent=drop", R"(\n(s\[\d\]|default): wait .*)", ""},
         {"sync:cudaEventSynchronize=drop", R"(host: wait .*\n)", ""}});
    int differing = 0;
    for (unsigned seed = 0; seed < 240; ++seed) {
        const auto& [edit, pattern, replacement] = pairs.at(seed % pairs.size());
        const std::string text = test::RandomScenario(seed).text();
        const Trace original = test::predicted(text);
        const double expected =
            microsOf(test::predicted(std::regex_replace(text, std::regex(pattern), replacement)));
        ASSERT_NEAR(microsOf(*edited(original, {edit})), expected, 0.1)
            << seed << ' ' << edit << '\n'
            << text;
        differing += expected == microsOf(original) ? 0 : 1;
    }
    EXPECT_GT(differing, 100);
}

} // namespace
} // namespace waitTests
