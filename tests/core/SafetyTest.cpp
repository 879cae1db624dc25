// Advice, edits and plans must keep the result of a program whose data is known.

#include "core/diagnosis/Diagnosis.h"
#include "core/engine/Races.h"
#include "core/formats/BundledProfiles.h"
#include "core/trace/Activity.h"
#include "core/whatif/Apply.h"
#include "core/whatif/BestPlan.h"
#include "core/whatif/ChangeText.h"
#include "core/whatif/WhatIf.h"
#include "core/workload/Fix.h"
#include "tests/support/RacyScenario.h"
#include "tests/support/Scenarios.h"

#include <gmock/gmock.h>

#include <regex>

namespace safetyTests {
namespace {

using namespace core;
using testing::HasSubstr;

constexpr const char* handOver = R"(stream P non-blocking
for i in 4
  P: kernel produce 3ms writes tile
  host: sync P
  host: download 30MB reads tile writes copy
end)";

WhatIfBase baseOf(const std::string& text, const char* profile = "ideal")
{
    return WhatIfBase(
        std::make_shared<const Trace>(test::predicted(text, *findBundledProfile(profile))));
}

std::shared_ptr<const Trace> edited(const WhatIfBase& base, const std::vector<std::string>& edits)
{
    return whatIf(base, parseChanges(edits)).trace;
}

ChangeOutcome lastOutcome(const Trace& trace)
{
    return trace.whatIf.value_or(WhatIfInfo()).outcomes.back();
}

std::map<Cause, Finding> findingsOf(const Trace& trace)
{
    std::map<Cause, Finding> findings;
    for (const Finding& finding : diagnose(trace).findings)
        findings[finding.cause] = finding;
    return findings;
}

TEST(Safety, ASyncThatTheDataNeedsIsALimitAndNoProblem)
{
    const WhatIfBase base = baseOf(handOver);
    const auto findings = findingsOf(*base.original());
    EXPECT_FALSE(findings.contains(Cause::HostSync));
    EXPECT_THAT(findings.at(Cause::Dependency).summary, HasSubstr("'tile'"));

    const auto dropped = edited(base, {"sync=drop"});
    EXPECT_EQ(lastOutcome(*dropped).check.safety, Safety::Breaks);
    EXPECT_FALSE(dropped->races.empty());
    EXPECT_TRUE(edited(base, {"sync=drop", "fix=race"})->races.empty());
}

TEST(Safety, TheSameSyncIsSafeToDropOnlyIfTheBuffersSaySo)
{
    const auto safetyWith = [](const std::string& first, const std::string& second) {
        return findingsOf(test::predicted(fmt::format("for i in 4\nA: upload 20MB {}\nhost: "
                                                      "sync\nB: kernel 2ms {}\nhost: sync\nend",
                                                      first, second)))
            .at(Cause::HostSync)
            .check.safety;
    };
    EXPECT_EQ(safetyWith("writes a", "writes b"), Safety::Safe);
    EXPECT_EQ(safetyWith("writes a[i]", "reads a[i]"), Safety::NeedsChange);
    EXPECT_EQ(safetyWith("writes a", ""), Safety::Unknown);
    EXPECT_EQ(safetyWith("", ""), Safety::Unknown);
}

TEST(Safety, ARaceComesFirstWithTheCostOfItsCure)
{
    const WhatIfBase base = baseOf("A: upload 20MB writes x\nB: kernel 3ms reads x");
    const Finding race = diagnose(*base.original()).findings.at(0);
    EXPECT_EQ(race.cause, Cause::Race);
    EXPECT_EQ(race.spanAfter, 5'000'000);
    EXPECT_THAT(race.cost, HasSubstr("1 wait for an event"));
    const auto cured = whatIf(base, bestPlan(base, {}).changes).trace;
    EXPECT_TRUE(cured->races.empty());
    EXPECT_EQ(gpuSpan(*cured).length(), 5'000'000);
}

TEST(Safety, CuttingAKernelsDataIsAQuestionUnlessTheKernelIsKnown)
{
    const WhatIfBase base = baseOf("A: upload 40MB writes x\nA: kernel 4ms reads x writes y\n"
                                   "A: download 40MB reads y");
    EXPECT_EQ(lastOutcome(*edited(base, {"chunks=4"})).check.safety, Safety::Unknown);
    EXPECT_THAT(bestPlan(base, {}).changes, testing::IsEmpty());
    EXPECT_THAT(bestPlan(base, {}).remark, HasSubstr("independent"));
    EXPECT_THAT(bestPlan(base, {}, {}, {.assumesIndependence = true}).changes, testing::SizeIs(1));

    const Workload& pipeline = workload("pipeline");
    for (const int streams : {1, 3}) {
        const WhatIfBase known(std::make_shared<const Trace>(
            predict(pipeline, pipeline.validated({{{"streams", streams}}}), idealProfile())));
        EXPECT_EQ(lastOutcome(*edited(known, {"chunks=7", "streams=4"})).check.safety,
                  Safety::Safe);
    }
}

TEST(Safety, ChunksThatShareABufferCannotGetStreamsOfTheirOwn)
{
    const auto afterSpreading = [](const char* buffer) {
        return lastOutcome(*edited(baseOf(fmt::format("for i in 4\ns[i%2]: upload 9MB writes {0}\n"
                                                      "s[i%2]: kernel 1ms reads {0}\nend",
                                                      buffer)),
                                   {"streams=4"}))
            .check.safety;
    };
    EXPECT_EQ(afterSpreading("x[i]"), Safety::Safe);
    EXPECT_EQ(afterSpreading("x[i%2]"), Safety::Breaks);
}

TEST(Safety, GatheringCopiesMustNotReverseThem)
{
    const std::string text = "for i in 40\nA: upload 8B writes x\nA: download 8B reads x\nend";
    const WhatIfBase base = baseOf(text, "h100");
    EXPECT_FALSE(findingsOf(*base.original()).contains(Cause::LaunchBound));
    EXPECT_THAT(lastOutcome(*edited(base, {"fix=launch-bound"})).refusal,
                HasSubstr("would change the result"));
}

TEST(Safety, DroppingCallsFromATraceGivesTheRacesOfTheTextWithoutThem)
{
    for (unsigned seed = 0; seed < 150; ++seed) {
        const std::string text = test::RacyScenario(seed).text();
        const std::string without =
            std::regex_replace(text, std::regex("\n(host: (sync|wait)|(s.|default): wait).*"), "");
        const auto buffersOf = [](const Trace& trace) {
            const Program program = lift(Schedule(trace, {})).program;
            std::set<std::string> buffers;
            for (const Conflict& race : findRaces(program, SIZE_MAX))
                buffers.insert(program.buffers[race.firstAccess.buffer]);
            return buffers;
        };
        ASSERT_EQ(buffersOf(*edited(baseOf(text), {"sync=drop", "wait=drop"})),
                  buffersOf(test::predicted(without)))
            << text;
    }
}

TEST(Safety, NoAdviceAndNoPlanMakesARaceOrLosesAnAccess)
{
    const auto extentOf = [](const Trace& trace) {
        double elements = 0;
        for (const auto& work : trace.flow.value_or(DataFlow()).streamWork) {
            for (const Access& access : work.accesses)
                elements += static_cast<double>(access.to - access.from);
        }
        return elements;
    };
    int tried = 0;
    for (unsigned seed = 0; seed < 60; ++seed) {
        const std::string text =
            seed % 2 == 0 ? test::RacyScenario(seed).text() : test::RandomScenario(seed).text();
        SCOPED_TRACE(text);
        const WhatIfBase base = baseOf(text, seed % 4 < 2 ? "ideal" : "h100");
        std::vector<std::vector<Change>> lists{
            bestPlan(base, {}, {}, {.assumesIndependence = true}).changes};
        for (const Finding& finding : diagnose(*base.original()).findings) {
            if (!finding.fixes.empty() && finding.cause != Cause::RoundTrip)
                lists.push_back({fixOf(finding.fixes)});
        }
        for (const std::vector<Change>& list : lists) {
            const auto after = whatIf(base, list).trace;
            EXPECT_THAT(after->races, testing::IsEmpty());
            EXPECT_NEAR(extentOf(*after), extentOf(*base.original()), 100);
            ++tried;
        }
    }
    EXPECT_GT(tried, 120);
}

TEST(Origins, DoNotChangeAFinding)
{
    const auto hasRoundTrip = [](const char* down, const char* between, const char* up) {
        return findingsOf(
                   test::predicted(fmt::format(
                       "for i in 3\nA: kernel 1ms\nA: download 20MB {}\n{}\nA: upload 20MB {}\nend",
                       down, between, up)))
            .contains(Cause::RoundTrip);
    };
    EXPECT_TRUE(hasRoundTrip("", "", ""));
    EXPECT_TRUE(hasRoundTrip("writes h", "", "reads h"));
    EXPECT_FALSE(hasRoundTrip("writes h", "", "reads other"));
    EXPECT_FALSE(hasRoundTrip("writes h", "A: function 9us writes h", "reads h"));

    for (const Workload& listed : workloads()) {
        Trace trace = predict(listed, listed.defaults(), *findBundledProfile("h100"));
        const auto before = findingsOf(trace);
        trace.run.reset();
        const auto after = findingsOf(trace);
        ASSERT_EQ(before.size(), after.size()) << listed.id;
        for (const auto& [cause, finding] : before)
            EXPECT_EQ(finding.lost, after.at(cause).lost) << listed.id;
    }
}

TEST(Origins, OneStreamOnOneInOrderEngineIsToldToGoBreadthFirst)
{
    const Workload& pipeline = workload("pipeline");
    const Profile& gpu = *findBundledProfile("gtx460");
    const Trace trace = predict(pipeline, pipeline.validated({{{"streams", 1}}}), gpu);
    const Finding finding = diagnose(trace).findings.at(0);
    EXPECT_EQ(finding.cause, Cause::SingleStream);
    const Settings fixed = fixFor(trace.run.value_or(RunInfo()), finding).value_or(Fix()).settings;
    EXPECT_TRUE(fixed.is("order", "breadth"));
    EXPECT_NEAR(static_cast<double>(gpuSpan(predict(pipeline, fixed, gpu)).length()) /
                    static_cast<double>(finding.spanAfter),
                1, 0.03);
}

} // namespace
} // namespace safetyTests
