#include "core/chart/summary/Difference.h"

#include "core/import/Open.h"
#include "tests/support/Scenarios.h"

#include <gmock/gmock.h>

#include <random>

namespace {

using testing::AllOf;
using testing::Contains;
using testing::Field;
using testing::HasSubstr;

std::vector<core::Contribution> partsOf(const core::Trace& before, const core::Trace& after)
{
    return explainDifference(before, indicesOf(before.operations), after,
                             indicesOf(after.operations));
}

auto isPart(const char* words, core::Nanos gain)
{
    return Contains(AllOf(Field(&core::Contribution::title, HasSubstr(words)),
                          Field(&core::Contribution::gain, gain)));
}

TEST(Difference, TellsAFasterKernelFromMoreOverlap)
{
    const auto parts = partsOf(test::predicted("A: upload 2ms\nA: kernel scale 4ms\n"),
                               test::predicted("A: upload 2ms\nB: kernel scale 3ms\n"));
    EXPECT_THAT(parts, AllOf(isPart("Kernel scale: 4.00 ms → 3.00 ms", 1'000'000),
                             isPart("side by side", 2'000'000), testing::SizeIs(2)));
}

TEST(Difference, HasPartsThatAddUpForAnyTwoRuns)
{
    for (unsigned seed = 0; seed < 200; ++seed) {
        std::mt19937 random(seed);
        std::array<core::Trace, 2> traces;
        std::array<core::Nanos, 2> lengths{};
        for (std::size_t side = 0; side < 2; ++side) {
            std::string text = "A: kernel 1ms\n";
            for (auto left = random() % 30; left > 0; --left) {
                const std::array<std::string, 4> lines{"A: upload", "B: download", "host: work",
                                                       fmt::format("C: kernel k{}", random() % 20)};
                text += fmt::format("{} {}us\n{}", lines.at(random() % 4), 1 + random() % 5000,
                                    random() % 4 == 0 ? "host: sync\n" : "");
            }
            const auto& operations = (traces.at(side) = test::predicted(text)).operations;
            lengths.at(side) = std::ranges::max(operations, {}, &core::Operation::end).end -
                               std::ranges::min(operations, {}, &core::Operation::start).start;
        }
        core::Nanos sum = 0;
        for (const core::Contribution& part : partsOf(traces[0], traces[1]))
            sum += part.gain;
        ASSERT_EQ(sum, lengths[0] - lengths[1]) << seed;
    }
}

TEST(Difference, IsOnlyOfRunsOfOneProgram)
{
    const core::Trace sweep = core::openTrace(TEST_DATA "/programs/stream-sweep.sstrace.gz");
    EXPECT_TRUE(areRelated(sweep, sweep));
    EXPECT_FALSE(areRelated(sweep, core::openTrace(TEST_DATA "/buffers/apart.sstrace.gz")));
}

} // namespace
