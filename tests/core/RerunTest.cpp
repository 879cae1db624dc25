#include "core/rerun/Narrowing.h"
#include "core/rerun/Results.h"
#include "core/trace/Reruns.h"
#include "tests/support/RerunModel.h"

#include <gmock/gmock.h>

#include <numeric>
#include <random>

namespace {

using test::ModelCall;
using test::ModelProgram;

/// Random work, with every wait that it needs but one in `skipped`. It ends by downloading all.
ModelProgram randomModelProgram(std::mt19937& random, std::uint32_t skipped)
{
    constexpr core::Index buffers = 6;
    const auto below = [&](std::uint32_t end) { return static_cast<core::Index>(random() % end); };
    const core::Index streams = 2 + below(5);
    ModelProgram program;
    const auto add = [&](ModelCall call) {
        program.push_back(call);
        for (auto earlier = static_cast<core::Index>(program.size() - 1); earlier-- > 0;) {
            if (test::isRace(program, earlier, core::indicesOf(program).last - 1) &&
                (skipped == 0 || below(skipped) != 0))
                program.insert(program.end() - 1,
                               below(4) == 0 ? ModelCall{ModelCall::Sync, program[earlier].stream}
                                             : ModelCall{ModelCall::Wait, call.stream,
                                                         program[earlier].stream});
        }
    };
    for (core::Index count = 4 + below(12); count > 0; --count)
        add({below(5) == 0 ? ModelCall::Download : ModelCall::Kernel, below(streams),
             below(buffers), below(buffers)});
    for (const core::Index stream : core::Indices{0, streams}.all())
        program.push_back({ModelCall::Sync, stream});
    for (const core::Index buffer : core::Indices{0, buffers}.all())
        program.push_back({ModelCall::Download, 0, buffer});
    return program;
}

bool hasModelRace(const ModelProgram& program)
{
    for (const core::Index second : core::indicesOf(program).all()) {
        for (const core::Index first : core::Indices{0, second}.all()) {
            if (test::isRace(program, first, second))
                return true;
        }
    }
    return false;
}

TEST(Check, ShowsOnlyTrueRacesAndMissesFew)
{
    std::mt19937 random(31);
    int racy = 0;
    int shown = 0;
    for (int round = 0; round < 120; ++round) {
        SCOPED_TRACE(round);
        const ModelProgram program = randomModelProgram(random, round % 3 == 0 ? 0 : 6);
        int runs = 0;
        const core::Trace trace = test::checked(program, &runs);
        ASSERT_TRUE(trace.reruns->couldCheck);
        for (const core::Race& race : trace.races)
            ASSERT_TRUE(test::isRace(program, race.first.index, race.second.index));
        if (trace.races.empty()) {
            ASSERT_LE(runs, 7);
        }
        racy += hasModelRace(program) ? 1 : 0;
        shown += trace.races.empty() ? 0 : 1;
    }
    EXPECT_GT(racy, 30);
    EXPECT_GE(shown, racy * 95 / 100);
    std::printf("%d of %d racy programs shown\n", shown, racy);
}

TEST(Check, PutsWorkBetweenTwoPiecesThatShareAScratchBuffer)
{
    const ModelProgram program{{ModelCall::Kernel, 0, 1, 0},
                               {ModelCall::Download, 0, 0},
                               {ModelCall::Kernel, 1, 2, 0},
                               {ModelCall::Download, 1, 0}};
    EXPECT_THAT(test::checked(program).races.at(0).text, testing::HasSubstr("the result changed"));
}

TEST(Check, WaitsForAGateThatABusyGpuReachesLate)
{
    const ModelProgram program{{ModelCall::Kernel, 0, 1, 0},
                               {ModelCall::Download, 1, 0, 0, 3'000'000}};
    EXPECT_EQ(test::checked(program).races.size(), 1U);
}

TEST(Check, FindsARaceThoughAnyOneRunLosesItsOrder)
{
    using namespace core::rerun;
    const ModelProgram program{{ModelCall::Kernel, 0, 1, 0}, {ModelCall::Download, 1, 0}};
    const Plan asIssued{{Order::AsIssued}};
    for (int spoiled = 2; spoiled < 8; ++spoiled) {
        int runs = 0;
        const auto run = [&](const Plan& plan, const std::string&) {
            core::rerun::Run done =
                test::ModelGpu(program, ++runs == spoiled ? asIssued : plan).run();
            done.log.work[0].wasForced = runs == spoiled;
            return done;
        };
        const core::Trace trace = checkForRaces(test::ModelGpu::traceOf(program),
                                                test::ModelGpu(program, asIssued).run().log, run);
        EXPECT_EQ(trace.races.size(), 1U) << spoiled;
    }
}

TEST(Check, RunsTwoSuspectedUpdatesAtOnce)
{
    const auto racesWith = [](ModelCall::Kind update) {
        const core::Race suspect{{core::Source::Operation, 0}, {core::Source::Operation, 1}, "x"};
        return test::checked(
                   {{update, 0}, {update, 1}, {ModelCall::Sync, 1}, {ModelCall::Download, 0}},
                   nullptr, {suspect})
            .races;
    };
    EXPECT_THAT(racesWith(ModelCall::Count).at(0).text, testing::HasSubstr("both running at once"));
    EXPECT_THAT(racesWith(ModelCall::Add), testing::IsEmpty());
}

TEST(Check, PostponesOnlyWorkThatALibrarysLoadingWouldRelease)
{
    core::TraceBuilder builder(core::TraceBuilder::Zero::IsATime);
    core::rerun::Log log;
    auto add = [&, id = 0U](const char* name, core::Index stream = core::none) mutable {
        ++id;
        builder.add(core::HostCall{id, id + 1, builder.name(name), builder.thread({}), id});
        if (stream == core::none)
            return;
        builder.add(core::Operation{
            .start = id, .end = id + 1, .stream = builder.stream({}), .correlation = id});
        log.work.push_back({.name = id, .correlation = id, .stream = stream});
    };
    for (const auto& [between, stream] : {std::pair("cuLibraryGetKernel", 1U),
                                          {"cudaEventRecord", 1U},
                                          {"cuLibraryGetKernel", 0U}}) {
        add("cudaLaunchKernel", 0);
        add("cuLibraryLoadData");
        add(between);
        add("cuLaunchKernelEx", stream);
    }
    const core::Trace trace = std::move(builder).finish();
    EXPECT_THAT(core::rerun::RecordedWork(trace, log).beforeLoads(), testing::ElementsAre(1));
}

TEST(Check, LetsAKernelThatSpinsOnAnotherEnd)
{
    const core::Trace trace = test::checked({{ModelCall::Spin, 0},
                                             {ModelCall::Signal, 1},
                                             {ModelCall::Download, 0, 0},
                                             {ModelCall::Sync, 0}});
    EXPECT_TRUE(trace.reruns->couldCheck);
    EXPECT_THAT(trace.races, testing::IsEmpty());
}

TEST(Check, TakesASmallChangeBetweenTwoWritersForAnAtomicSum)
{
    const ModelProgram program{{ModelCall::Add, 0, 1, 0},
                               {ModelCall::Add, 1, 2, 0},
                               {ModelCall::Sync, 0},
                               {ModelCall::Download, 1, 0}};
    const core::Trace trace = test::checked(program);
    EXPECT_THAT(trace.races, testing::IsEmpty());
    EXPECT_TRUE(trace.reruns->couldCheck);
    EXPECT_THAT(describeReruns(trace), testing::HasSubstr("as atomic additions do"));
}

TEST(Check, SaysWhichDataDiffersFromItself)
{
    ModelProgram program{
        {ModelCall::Noise, 0, 0, 0}, {ModelCall::Download, 0, 0}, {ModelCall::Kernel, 1, 1, 2}};
    const core::Trace unknown = test::checked(program);
    EXPECT_FALSE(unknown.reruns->couldCheck);
    EXPECT_THAT(describeReruns(unknown), testing::HasSubstr("differs between two runs"));

    program.push_back({ModelCall::Download, 1, 2});
    EXPECT_TRUE(test::checked(program).reruns->couldCheck);
    program.push_back({ModelCall::Download, 2, 2});
    EXPECT_EQ(test::checked(program).races.at(0).second.index, 4) << "the rest is still checked";
}

TEST(Check, ComparesAPolledValueAtItsEndAndNothingPastAnotherPath)
{
    using core::rerun::Work;
    const auto fetch = [](core::rerun::Name name, std::uint64_t hash) {
        return Work{.name = name, .hasResult = true, .result = {hash}};
    };
    const core::rerun::Log base{{fetch(1, 9), fetch(2, 5), fetch(3, 6)}};
    const auto polled =
        compareResults(base, {{fetch(1, 0), fetch(1, 9), fetch(2, 5), fetch(3, 7)}});
    EXPECT_THAT(polled.changed, testing::ElementsAre(3));
    const auto strayed = compareResults(base, {{fetch(1, 9), fetch(4, 5), fetch(3, 7)}});
    EXPECT_THAT(strayed.changed, testing::IsEmpty());
    EXPECT_EQ(strayed.leftPathAt, 2);
    const Work one{.name = 7, .kind = core::rerun::WorkKind::Node};
    const Work other{.name = 8, .kind = core::rerun::WorkKind::Node};
    EXPECT_EQ(core::rerun::compareResults({{one, other}}, {{other, one}}).leftPathAt, 0);
}

TEST(Check, NarrowsDownInFourRunsWithAGoodGuess)
{
    std::vector<core::rerun::Name> usual(2000);
    std::iota(usual.begin(), usual.end(), 1);
    const std::vector other(usual.rbegin(), usual.rend());
    for (const bool guesses : {true, false}) {
        int runs = 0;
        const auto exchange = core::rerun::narrowDown(
            usual, other,
            [&](const auto& order) {
                ++runs;
                return std::ranges::find(order, 1290) < std::ranges::find(order, 1234);
            },
            [&](auto one, auto next) { return guesses && one == 1234 && next == 1290; });
        const core::rerun::Exchange found = exchange.value_or(core::rerun::Exchange());
        EXPECT_EQ(std::pair(found.first, found.second), std::pair(1234UL, 1290UL));
        EXPECT_LE(runs, guesses ? 4 : 22);
    }
}

TEST(Check, OrdersAGraphsNodesWithinItsEdges)
{
    using core::rerun::Order;
    const auto orderIn = [](const core::rerun::Plan& plan) {
        return orderOfNodes(plan, {10, 11, 12, 13, 14}, {{}, {0}, {}, {2}, {1, 3}});
    };
    EXPECT_THAT(orderIn({{Order::AsIssued}}), testing::ElementsAre(0, 1, 2, 3, 4));
    EXPECT_THAT(orderIn({{Order::Newest}}), testing::ElementsAre(2, 3, 0, 1, 4));
    EXPECT_THAT(orderIn({{Order::Rotating}}), testing::ElementsAre(0, 2, 1, 3, 4));
    EXPECT_THAT(orderIn({{Order::AsListed}, {14, 12, 10, 13, 11}}),
                testing::ElementsAre(2, 0, 3, 1, 4));
}

template <typename Number>
bool passesForSame(Number usual, Number changed, bool everywhere)
{
    std::vector<Number> data(100'000, usual);
    std::array<core::rerun::Digest, 2> digests;
    for (core::rerun::Digest& digest : digests) {
        digest.add({reinterpret_cast<const char*>(data.data()), data.size() * sizeof(Number)});
        std::fill_n(data.begin(), everywhere ? data.size() : 1, changed);
    }
    return isSameData(digests[0], digests[1]);
}

TEST(Digests, TellOneWrongNumberFromRounding)
{
    EXPECT_TRUE(passesForSame(0.3F, std::nextafter(0.3F, 1.0F), true));
    EXPECT_TRUE(passesForSame(0.3, std::nextafter(0.3, 1.0), true));
    EXPECT_FALSE(passesForSame(1.0F, 2.0F, false));
    EXPECT_FALSE(passesForSame(1.0F, 1.001F, true));
    EXPECT_FALSE(passesForSame(1.0, 2.0, false));
    EXPECT_FALSE(passesForSame(1'000'000, 1'000'001, false));
    EXPECT_FALSE(passesForSame(-5L, -6L, false));
}

} // namespace
