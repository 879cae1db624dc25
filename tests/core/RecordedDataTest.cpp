// A recording's buffers decide its races, and which advice it gets.

#include "tests/support/RecordedData.h"
#include "core/chart/details/Details.h"
#include "core/chart/details/SharedData.h"
#include "core/formats/Admission.h"
#include "core/formats/TraceReader.h"
#include "core/formats/TraceWriter.h"
#include "core/import/Open.h"
#include "core/trace/Signature.h"
#include "core/trace/TraceBuilder.h"
#include "core/whatif/BestPlan.h"
#include "core/whatif/ChangeText.h"
#include "core/whatif/WhatIf.h"

#include <bitset>
#include <fmt/format.h>
#include <random>

namespace recordedDataTests {
namespace {

using namespace core;

Trace recorded(const char* mode)
{
    return openTrace(fmt::format(TEST_DATA "/buffers/{}.sstrace.gz", mode));
}

std::shared_ptr<const Trace> editedBy(const char* mode, const std::vector<std::string>& edits)
{
    return whatIf(WhatIfBase(std::make_shared<const Trace>(recorded(mode))), parseChanges(edits))
        .trace;
}

Safety lastSafety(const Trace& trace)
{
    return trace.whatIf.value_or(WhatIfInfo()).outcomes.back().check.safety;
}

TEST(RecordedData, ShowsOnlyTheRacesThatAreThere)
{
    test::expectOnlyTheRacesThatAreThere(recorded);
}

TEST(RecordedData, GivesOnlyAdviceThatKeepsTheResult)
{
    test::expectOnlyAdviceThatKeepsTheResult(recorded);
}

TEST(RecordedData, GainsNothingByPuttingEverySyncBack)
{
    // On an H100, one of its syncs was slow by chance.
    const std::vector<Finding> findings = diagnose(recorded("feedback-with-a-stall")).findings;
    ASSERT_EQ(findings.size(), 1U);
    EXPECT_EQ(findings[0].cause, Cause::Dependency);
}

TEST(RecordedData, JudgesEditsAlsoAfterOthers)
{
    EXPECT_EQ(lastSafety(*editedBy("apart", {"sync=drop"})), Safety::Likely);
    for (const char* mode : {"scratch", "staging", "feedback"}) {
        const auto dropped = editedBy(mode, {"sync=drop"});
        EXPECT_EQ(lastSafety(*dropped), Safety::Breaks) << mode;
        EXPECT_FALSE(makeChart(dropped)->summary.speedUp) << mode;
    }
    for (const char* mode : {"scratch", "staging"}) {
        const auto cured = editedBy(mode, {"kernel-time=0.9", "fix=host-sync"});
        EXPECT_EQ(lastSafety(*cured), Safety::NeedsChange) << mode;
        EXPECT_TRUE(cured->races.empty());
    }
    EXPECT_EQ(lastSafety(*editedBy("feedback", {"kernel-time=0.9", "graph=yes"})), Safety::Unknown)
        << "a graph would freeze the argument";
    EXPECT_TRUE(editedBy("scratch-race", {"fix=race"})->races.empty());
}

TEST(RecordedData, LetsABestPlanUseWhatIsLikely)
{
    const auto planOf = [](const char* mode) {
        return bestPlan(WhatIfBase(std::make_shared<const Trace>(recorded(mode))), {}, {}).changes;
    };
    EXPECT_FALSE(planOf("apart").empty());
    EXPECT_TRUE(planOf("constant").empty());
}

TEST(RecordedData, KeepsTheOrderOfDataThatGoesThroughTheHost)
{
    const Diagnosis diagnosis = diagnose(recorded("bandwidth"));
    ASSERT_FALSE(diagnosis.findings.empty());
    for (const Finding& finding : diagnosis.findings) {
        EXPECT_NE(finding.check.safety, Safety::NeedsChange) << finding.summary;
        EXPECT_LT(finding.lost, diagnosis.span * 6 / 10) << "two engines can only halve it";
    }
}

TEST(RecordedData, GivesThreadsTheirOwnStreamsAndLeavesWholeTurnsUncut)
{
    const Finding threads = diagnose(recorded("workers")).findings.at(0);
    EXPECT_THAT(threads.advice, testing::StartsWith("Give each thread"));
    EXPECT_EQ(threads.check.safety, Safety::Likely);
    EXPECT_THAT(diagnose(recorded("tiles")).findings.at(0).advice,
                testing::EndsWith("stays whole."));
}

TEST(RecordedData, NoEditsThatAreCalledSafeMakeARace)
{
    constexpr std::array edits{"sync=drop",         "wait=drop",      "memory=pinned",
                               "order=breadth",     "order=depth",    "graph=yes",
                               "chunks=5",          "streams=2",      "fix=host-sync",
                               "fix=single-stream", "fix=allocation", "fix=blocking-copy"};
    for (unsigned seed = 0; const char* mode : {"apart", "scratch", "staging", "offsets", "columns",
                                                "graph", "query", "pinning", "tiles", "workers"}) {
        const WhatIfBase base(std::make_shared<const Trace>(recorded(mode)));
        for (int round = 0; round < 8; ++round) {
            std::mt19937 random(++seed);
            std::vector<std::string> chosen(3);
            std::ranges::generate(chosen, [&] { return edits.at(random() % edits.size()); });
            const auto edited = whatIf(base, parseChanges(chosen)).trace;
            const std::vector<ChangeOutcome> outcomes =
                edited->whatIf.value_or(WhatIfInfo()).outcomes;
            const bool isWarned = std::ranges::any_of(outcomes, [](const ChangeOutcome& one) {
                return one.isApplied && one.check.safety >= Safety::Unknown;
            });
            EXPECT_TRUE(isWarned || edited->races.empty()) << "seed " << seed;
        }
    }
}

TEST(RecordedData, IsSavedWhole)
{
    for (const char* mode : {"columns-race", "graph", "pinning"}) {
        const Trace trace = recorded(mode);
        TraceReader reader;
        writeTrace(trace, [&](std::string_view line) { reader.feed(line); });
        const Trace again = admitted(std::move(reader).finish());
        EXPECT_EQ(again.allocations, trace.allocations);
        EXPECT_EQ(again.uses, trace.uses);
        EXPECT_EQ(again.races, trace.races);
    }
}

TEST(RecordedData, MarksTheBarsThatShareBytesAndTheOrdersThatAreNeeded)
{
    constexpr Index warmUps = 5;
    const auto apart = makeChart(std::make_shared<const Trace>(recorded("apart")));
    const Index kernel = warmUps + 4; // of the second chunk
    EXPECT_THAT(sharersOf(*apart, kernel, apart->extent),
                testing::ElementsAre(kernel - 1, kernel + 1));
    EXPECT_EQ(needOfWait(*apart, kernel), Need::Needed);
    EXPECT_THAT(recordDetails(*apart, {Source::Operation, kernel - 1}).facts,
                testing::Contains(Attribute{"Writes", "4 MiB at 4 MiB of GPU buffer 3 (48 MiB)"}));
    const auto columns = makeChart(std::make_shared<const Trace>(recorded("columns")));
    const Indices copies{warmUps, indicesOf(columns->trace->operations).last};
    EXPECT_TRUE(std::ranges::any_of(
        copies.all(), [&](Index op) { return needOfWait(*columns, op) == Need::OnlyAsked; }));
    EXPECT_TRUE(sharersOf(*columns, warmUps, columns->extent).empty());
}

TEST(RecordedData, ReadsAKernelsArgumentsFromItsName)
{
    using enum ArgumentKind;
    EXPECT_THAT(argumentsOf("void (anonymous namespace)::f<a<b, c*>, 2>(float const*, T<int*, "
                            "long>*, unsigned int, "
                            "Views<float*>, float const* const*, float, int* restrict, long)"),
                testing::ElementsAre(ConstPointer, PlainPointer, Integer, Other, Indirect, Other,
                                     PlainPointer, Integer));
    EXPECT_TRUE(argumentsOf("sgemm_128x64").empty());
}

/// Random memsets, events and syncs, each of which ends before the next call. It works out their
/// order as sets of operations.
class RandomRecording {
public:
    explicit RandomRecording(unsigned seed) : m_random(seed)
    {
        for (std::uint32_t stream = 0; stream < streams; ++stream)
            m_builder.describe(Stream{{1, 0, 1, stream + 1}, StreamKind::NonBlocking});
        m_builder.trace().allocations.push_back({1, 0, 1, 64});
        addMemset(0);
        for (int calls = 0; calls < 14; ++calls)
            addCall(below(streams));
    }

    bool hasRace = false;
    Trace finish() && { return admitted(std::move(m_builder).finish()); }

private:
    static constexpr Index streams = 3;
    using Set = std::bitset<16>;

    Index below(Index count) { return static_cast<Index>(m_random() % count); }

    void call(const char* name)
    {
        const Nanos start = 100'000 * Nanos{++m_id};
        m_builder.add(
            HostCall{start, start + 3000, m_builder.name(name), m_builder.thread({1, 1}), m_id});
    }

    void addMemset(Index stream)
    {
        call("cudaMemsetAsync");
        const Nanos start = 100'000 * Nanos{m_id} + 5000;
        const DataUse use{1, m_id, 0, UseKind::Write, 1, below(48), 1 + below(12)};
        m_builder.add(Operation{.start = start,
                                .end = start + 9000,
                                .bytes = use.bytes,
                                .stream = stream,
                                .correlation = m_id,
                                .kind = OperationKind::Memset});
        std::vector<DataUse>& uses = m_builder.trace().uses;
        Set& before = m_streams.at(stream) |= m_host;
        for (std::size_t other = 0; other < uses.size(); ++other)
            hasRace |= !before[other] && uses[other].offset < use.offset + use.bytes &&
                       use.offset < uses[other].offset + uses[other].bytes;
        before.set(uses.size());
        uses.push_back(use);
    }

    void addCall(Index stream)
    {
        const Index choice = below(m_events.empty() ? 7 : 10);
        const Index event = m_events.empty() ? 0 : below(static_cast<Index>(m_events.size()));
        if (choice < 4) {
            addMemset(stream);
        } else if (choice < 6) {
            call("cudaEventRecord");
            m_events.push_back(m_streams.at(stream) | m_host);
            m_builder.add(Sync{SyncKind::EventRecord, 1, m_id, stream, none, std::ssize(m_events)});
        } else if (choice == 6) {
            call("cudaStreamSynchronize");
            m_host |= m_streams.at(stream);
            m_builder.add(Sync{SyncKind::StreamSync, 1, m_id, stream});
        } else if (choice == 7) {
            call("cudaEventQuery");
            m_host |= m_events[event];
            m_builder.add(Sync{SyncKind::EventSync, 1, m_id, none, none, event + 1});
        } else {
            call("cudaStreamWaitEvent");
            m_streams.at(stream) |= m_events[event];
            m_builder.add(Sync{SyncKind::StreamWait, 1, m_id, stream, none, event + 1});
        }
    }

    std::mt19937 m_random;
    TraceBuilder m_builder;
    std::uint32_t m_id = 0;
    Set m_host;
    std::array<Set, streams> m_streams{};
    std::vector<Set> m_events;
};

TEST(RecordedData, HasARaceJustWhereBruteForceFindsOne)
{
    int racy = 0;
    for (unsigned seed = 0; seed < 400; ++seed) {
        RandomRecording random(seed);
        const bool hasRace = random.hasRace;
        ASSERT_EQ(!std::move(random).finish().races.empty(), hasRace) << "seed " << seed;
        racy += hasRace ? 1 : 0;
    }
    EXPECT_THAT(racy, testing::AllOf(testing::Gt(80), testing::Lt(360)));
}

} // namespace
} // namespace recordedDataTests
