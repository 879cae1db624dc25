#include "core/diagnosis/Diagnosis.h"
#include "core/engine/Races.h"
#include "core/formats/BundledProfiles.h"
#include "core/formats/TraceReader.h"
#include "core/formats/TraceWriter.h"
#include "core/lift/Lift.h"
#include "core/scenario/Rewrite.h"
#include "core/trace/Activity.h"
#include "tests/support/RacyScenario.h"
#include "tests/support/Scenarios.h"
#include "tests/support/Variants.h"

#include <gmock/gmock.h>

namespace raceTests {
namespace {

using namespace core;

const Profile& profileFor(unsigned seed)
{
    return *findBundledProfile(std::array{"ideal", "h100", "gtx460"}[seed % 3]);
}

Program liftedFrom(const Trace& trace)
{
    return lift(Schedule(trace, {})).program;
}

std::string saved(const Trace& trace)
{
    std::string text;
    writeTrace(trace, [&](std::string_view line) { text += line; });
    return text;
}

Trace opened(std::string_view text)
{
    TraceReader reader;
    for (std::size_t end = 0; (end = text.find('\n')) != std::string_view::npos;
         text.remove_prefix(end + 1))
        reader.feed(text.substr(0, end + 1));
    return std::move(reader).finish();
}

std::set<std::string> racyBuffersOf(const Program& program)
{
    std::set<std::string> buffers;
    for (const Conflict& race : findRaces(program, SIZE_MAX))
        buffers.insert(program.buffers[race.firstAccess.buffer]);
    return buffers;
}

std::size_t racesIn(const std::string& text, const char* profile = "h100")
{
    return test::predicted(text, *findBundledProfile(profile)).races.size();
}

TEST(Races, AgreeWithEveryInterleavingOnAnyProfile)
{
    std::array<int, 2> racy{};
    for (unsigned seed = 0; seed < 600; ++seed) {
        const test::RacyScenario scenario(seed);
        const std::set<std::string> expected = scenario.racyBuffers();
        const Trace trace = opened(saved(test::predicted(scenario.text(), profileFor(seed))));
        ASSERT_EQ(trace.races.empty(), expected.empty()) << seed << '\n' << scenario.text();
        ASSERT_EQ(racyBuffersOf(liftedFrom(trace)), expected) << seed << '\n' << scenario.text();
        racy.at(scenario.hasThreads() ? 1 : 0) += expected.empty() ? 0 : 1;
    }
    EXPECT_THAT(racy, testing::Each(testing::AllOf(testing::Gt(50), testing::Lt(350))));
}

TEST(Races, AreNotPreventedByWhatTheDriverMerelyDoes)
{
    for (const char* profile : {"ideal", "h100"}) {
        const auto racesAfter = [&](const char* download) {
            return racesIn(
                fmt::format("A: download 9MB writes h{}\nhost: work 1ms reads h", download),
                profile);
        };
        EXPECT_EQ(racesAfter("\nhost: work 90ms"), 1U);
        EXPECT_EQ(racesAfter("\nhost: allocate 8MB\nhost: free"), 1U);
        EXPECT_EQ(racesIn("A: download 9MB pageable writes h\nhost: work 1ms reads h", profile),
                  1U);
        EXPECT_EQ(racesAfter("\nhost: sync A"), 0U);

        const std::string upload =
            "stream N non-blocking\nhost: upload 9MB pageable reads h writes d\n";
        EXPECT_EQ(racesIn(upload + "host: work 1ms writes h", profile), 0U);
        EXPECT_EQ(racesIn(upload + "N: kernel 1ms reads d", profile), 1U);
    }
}

TEST(Races, AreSeenWhereThreadsShareAStreamOrAnEvent)
{
    EXPECT_EQ(racesIn("thread t\nA: upload 1MB writes x\nend\nA: kernel 1ms reads x"), 1U);
    const std::string marked = "A: upload 1MB writes x\nA: record e\nthread t\nhost: work 9ms\n";
    const std::string awaited = ": record e\nend\nB: wait e\nB: kernel 1ms reads x";
    EXPECT_EQ(racesIn(marked + "C" + awaited), 1U) << "the thread's record may replace the first";
    EXPECT_EQ(racesIn(marked + "A" + awaited), 0U) << "either record follows the upload";
}

TEST(Races, AreFoundInJustTheBuiltInVariantsThatHaveThem)
{
    for (const Workload& listed : workloads()) {
        for (const Settings& settings : test::everyVariant(listed)) {
            // A pageable cudaMemcpy may return before its data has arrived.
            const bool expected = listed.id == "events"
                                      ? settings.is("wait", "none")
                                      : listed.id == "pipeline" &&
                                            settings.is("stream-kind", "non-blocking") &&
                                            (settings.is("mistake", "default-stream") ||
                                             (settings.is("mistake", "blocking-copy") &&
                                              settings.is("memory", "pageable")));
            EXPECT_EQ(core::races(listed, settings), expected)
                << listed.id << settingsLine({listed.id, settings, settings});
        }
    }
}

TEST(Races, AreAllRemovedByWaitsOfWhichNoneIsSpare)
{
    int waits = 0;
    for (unsigned seed = 0; seed < 600; ++seed) {
        const test::RacyScenario scenario(seed);
        SCOPED_TRACE(fmt::format("{}\n{}", seed, scenario.text()));
        const Trace trace = test::predicted(scenario.text(), profileFor(seed));
        Lifted lifted = lift(Schedule(trace, {}));
        Program& program = lifted.program;
        EXPECT_EQ(removeRaces(program).empty(), trace.races.empty());
        ASSERT_THAT(racyBuffersOf(program), testing::IsEmpty());
        const Timeline timeline = simulate(program, lifted.gpus);
        ASSERT_TRUE(
            std::ranges::none_of(timeline.steps, [](Interval one) { return one.end == never; }));

        for (const Index index : indicesOf(program.steps).all()) {
            const Step& step = program.steps[index];
            if (step.handle != none || step.waitsFor == none || step.awaits == Await::Task)
                continue;
            Program fewer = program;
            edit::apply(edit::Unblock{{index}}, fewer);
            EXPECT_FALSE(findRaces(fewer, 1).empty()) << "step " << index;
            ++waits;
        }
    }
    EXPECT_GT(waits, 200);
}

TEST(Races, AreCuredInTheTextOfAnyScenario)
{
    for (unsigned seed = 0; seed < 300; ++seed) {
        const test::RacyScenario scenario(seed);
        const std::string cured = scenario::withRacesRemoved(scenario.text());
        ASSERT_EQ(racesIn(cured), 0U) << scenario.text() << '\n' << cured;
        ASSERT_EQ(cured == scenario.text(), scenario.racyBuffers().empty()) << scenario.text();
    }
}

TEST(Races, AreCuredInLoopsAsFastAsTheirFindingSays)
{
    std::mt19937 random(5);
    const auto pick = [&](std::initializer_list<const char*> choices) {
        return std::data(choices)[random() % choices.size()];
    };
    for (int round = 0; round < 150; ++round) {
        const auto work = [&](const char* turn) {
            const auto index = [&] {
                return fmt::format(fmt::runtime(pick({"0", "{}%2", "{}%3", "{}", "({}+1)%2"})),
                                   turn);
            };
            const std::string stream = index();
            const std::string buffer = index();
            const char* verb = pick({"upload 1ms", "kernel 2ms share=20%", "download 1ms"});
            return fmt::format("s[{}]: {} {} b[{}]\n", stream, verb, pick({"reads", "writes"}),
                               buffer);
        };
        std::string text = "for i in 4\n" + work("i");
        text += "for j in 3\n" + work(pick({"j", "(i+j)"}));
        text += "end\n" + work("i") + "end\n";
        const std::string cured = scenario::withRacesRemoved(text);
        SCOPED_TRACE(cured);
        const Trace after = test::predicted(cured);
        ASSERT_THAT(after.races, testing::IsEmpty());
        ASSERT_THAT(after.warnings, testing::IsEmpty());
        const Diagnosis before = diagnose(test::predicted(text));
        if (cured != text) {
            ASSERT_EQ(before.findings.at(0).spanAfter, gpuSpan(after).length());
        }
    }
}

TEST(Races, AreCuredByTheLinesThatAPersonWouldWrite)
{
    EXPECT_EQ(scenario::withRacesRemoved("for i in 6\n"
                                         "  feed: upload 1ms writes in[i%2]\n"
                                         "  calc: kernel 2ms reads in[i%2] # slow\n"
                                         "end\n"),
              "for i in 6\n"
              "  if i >= 2\n"
              "    feed: wait in_read[i-2]\n"
              "  end\n"
              "  feed: upload 1ms writes in[i%2]\n"
              "  feed: record in_written\n"
              "  calc: wait in_written\n"
              "  calc: kernel 2ms reads in[i%2] # slow\n"
              "  calc: record in_read[i]\n"
              "end\n");
    EXPECT_EQ(racesIn(scenario::withRacesRemoved(
                  "for i in 3\nthread t[i]\nper-thread: kernel 1ms writes x\nend\nend\n"
                  "for i in 3\nhost: join t[i]\nend\nhost: work 1ms reads x")),
              0U);
}

TEST(Waits, AreNoFenceWithNoRecordAndNoDrainInASmallCopy)
{
    EXPECT_EQ(gpuSpan(test::predicted("A: kernel 3ms share=20%\ndefault: wait none\n"
                                      "B: kernel 3ms share=20%"))
                  .length(),
              3'000'000);
    const auto copyTime = [](const std::string& kind) {
        const Trace trace = test::predicted(kind + "\nA: kernel 4ms\nhost: upload 2kB pageable",
                                            *findBundledProfile("h100"));
        return trace.calls.at(1).end - trace.calls.at(1).start;
    };
    EXPECT_LT(copyTime("stream A non-blocking"), 100'000);
    EXPECT_GT(copyTime(""), 3'900'000);
}

TEST(Flows, AreLeftOutWholeIfTheFileLacksOrGarblesAPart)
{
    const Trace trace = test::predicted("thread t\nhost: work 1ms writes x\nend\nhost: join\n"
                                        "A: upload 1MB reads x\nA: kernel 1ms writes y");
    const std::string text = saved(trace);
    const std::size_t entry = text.find(R"({"type":"flow-stream")");
    ASSERT_NE(entry, std::string::npos);
    ASSERT_TRUE(opened(text).flow);
    EXPECT_FALSE(opened(std::string(text).erase(entry, text.find('\n', entry) - entry + 1)).flow);
    for (const char* key : {R"("operation":)", R"("call":)", R"("accesses":[)", R"("after":)"})
        EXPECT_FALSE(
            opened(std::string(text).insert(text.find(key, entry) + std::strlen(key), "7")).flow)
            << key;
}

} // namespace
} // namespace raceTests
