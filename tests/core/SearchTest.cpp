// The two searches over edits: the ranking and the best plan.

#include "core/trace/Activity.h"
#include "core/whatif/BestPlan.h"
#include "core/whatif/ChangeText.h"
#include "core/whatif/WhatIf.h"
#include "core/whatif/Worth.h"
#include "tests/support/OwnPrograms.h"
#include "tests/support/Samples.h"

namespace {

using namespace core;
using test::oneMs;

TEST(Worth, OfAKernelThatHidesBehindCopiesIsNextToNothing)
{
    const auto ranking = rankWorth(
        WhatIfBase(std::make_shared<const Trace>(test::ownPipeline(16, 4, 32 * oneMs, 16 * oneMs))),
        {});
    const Worth kernel = *std::ranges::find(ranking, "step", &Worth::name);
    EXPECT_NEAR(static_cast<double>(kernel.time), 16e6, 1e4);
    EXPECT_NEAR(static_cast<double>(kernel.gain), 0.5e6, 1e4) << "only one chunk's is exposed";

    const auto inLoop = rankWorth(WhatIfBase(std::make_shared<const Trace>(test::ownLoop())), {});
    EXPECT_THAT(inLoop, testing::ElementsAre(testing::Field(&Worth::name, "step"),
                                             testing::Field(&Worth::name, "The host's work"),
                                             testing::Field(&Worth::name, "Uploads")));
    const auto hidden = rankWorth(WhatIfBase(std::make_shared<const Trace>(test::ownLoop())),
                                  parseChanges(std::vector<std::string>{"sync"}));
    EXPECT_EQ(describeWorth(hidden.back()), "nothing");
}

TEST(BestPlan, IsTheShortestListThatComesNearTheBest)
{
    const WhatIfBase serial(std::make_shared<const Trace>(
        test::ownPipeline(1, 1, 12 * oneMs, 12 * oneMs, MemoryKind::Pageable)));
    const BestPlan careful = bestPlan(serial, {});
    EXPECT_THAT(careful.changes, testing::IsEmpty()) << "the trace cannot tell what may be cut";
    EXPECT_THAT(careful.remark, testing::HasSubstr("If you assume that the work is independent"));
    const std::vector<Change> plan =
        bestPlan(serial, {}, {}, {.assumesIndependence = true}).changes;
    ASSERT_EQ(plan.size(), 1) << "cutting pins the memory too";
    EXPECT_LT(gpuSpan(*whatIf(serial, plan).trace).length(), 12.5e6 * 1.05);
    EXPECT_THAT(bestPlan(serial, plan).changes, testing::IsEmpty());

    std::stop_source stop;
    stop.request_stop();
    EXPECT_THAT([&] { bestPlan(serial, {}, {{}, stop.get_token()}); },
                test::fails(Fault::Cancelled, ""));
}

TEST(BestPlan, IsNotBlindedByALongSetUp)
{
    test::ScriptedTrace script;
    script.submit(OperationKind::Kernel, 0, 2 * oneMs);
    script.synchronise();
    script.pause(1000 * oneMs);
    for (const auto kind : {OperationKind::Upload, OperationKind::Kernel, OperationKind::Download})
        script.submit(kind, 0, 4 * oneMs);
    const WhatIfBase base(std::make_shared<const Trace>(std::move(script).finish()));
    EXPECT_LT(
        gpuSpan(*whatIf(base, bestPlan(base, {}, {}, {.assumesIndependence = true}).changes).trace)
            .length(),
        (1002 + 5) * oneMs);
}

} // namespace
