#include "core/workload/Prediction.h"
#include "tests/gpu/OnGpu.h"
#include "tests/support/Command.h"
#include "tests/support/WindowDriver.h"
#include "ui/ProfileFiles.h"

#include <QJsonArray>
#include <QTemporaryDir>

namespace {

using Model = test::OnGpu;

TEST_F(Model, IsCalibratedByTheCommandAndPredictsThePipeline)
{
    const QTemporaryDir folder;
    const test::Outcome outcome = test::streamscope(
        {"device", "--calibrate", "--strict", "--json", "-o", folder.filePath("p.json")});
    ASSERT_EQ(outcome.code, 0) << outcome.err << outcome.out;
    const core::Profile profile = ui::openProfiles(folder.filePath("p.json")).at(0);
    EXPECT_EQ(profile.basis, core::Basis::Measured);
    const std::map pairs(profile.pairs.begin(), profile.pairs.end());
    EXPECT_GT(pairs.at("Two small kernels"), 1.7);
    EXPECT_LT(pairs.at("Two uploads"), 1.15);
    EXPECT_LT(pairs.at("Two large kernels"), 1.15);

    const test::Finished done = run("pipeline");
    const core::Forecast expected =
        forecast(core::workload("pipeline"), done.info.parameters, profile);
    EXPECT_NEAR(static_cast<double>(expected.gpuTime) / done.time(), 1, 0.15);
    EXPECT_EQ(test::streamscope({"predict", "pipeline", "--json"}).json()["devices"][0]["name"],
              device.name.c_str());

    const QJsonDocument sweep =
        test::streamscope({"sweep", "pipeline", "--vary", "streams=1,8", "--json"}).json();
    EXPECT_EQ(sweep["origin"], "measured");
    EXPECT_EQ(sweep["points"][1]["verified"], true);
    EXPECT_EQ(sweep["points"][1]["advised"], true);

    test::WindowDriver ui(std::ref(*worker));
    ui.run();
    EXPECT_THAT(ui.text("changes"), testing::HasSubstr("the prediction is"));
    if (const QString picture = qEnvironmentVariable("STREAMSCOPE_SCREENSHOT");
        !picture.isEmpty()) {
        QTest::qWait(200); // a change of size climbs one layout in each round of events
        EXPECT_TRUE(ui.window.grab().save(picture + ".predicted.png"));
    }
}

TEST_F(Model, TheCheckBeforeClassFindsASpoilingVariable)
{
    const test::Outcome outcome =
        test::streamscope({"device", "--strict", "--via", "env CUDA_LAUNCH_BLOCKING=1"});
    EXPECT_EQ(outcome.code, 1) << outcome.err;
    EXPECT_THAT(outcome.out, testing::HasSubstr("CUDA_LAUNCH_BLOCKING=1 makes the host wait"));
}

} // namespace
