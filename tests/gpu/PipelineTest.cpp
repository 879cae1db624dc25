#include "tests/gpu/OnGpu.h"
#include "tests/support/Command.h"
#include "tests/support/Samples.h"
#include "tests/support/WindowDriver.h"

#include <QTemporaryDir>

namespace {

using namespace core;
using Pipeline = test::OnGpu;

TEST_F(Pipeline, EightPinnedStreamsAreAtLeast1Point6TimesAsFastAsOne)
{
    if (device.copyEngines < 2)
        GTEST_SKIP() << "this takes two copy engines";
    for (const char* size : {"64MiB", "256MiB"}) {
        std::array<double, 5> speedUps{};
        for (double& speedUp : speedUps) {
            const test::Finished eight = run("pipeline", {{"streams", 8}, {"size", size}});
            speedUp = eight.summary.speedUp.value_or(0);
            EXPECT_GT(eight.summary.overlapShare, 0.8);
            EXPECT_EQ(eight.activity.streams, 8);
        }
        std::ranges::sort(speedUps);
        std::cout << size << ": speed-ups " << testing::PrintToString(speedUps) << '\n';
        EXPECT_GE(speedUps[2], 1.6);
    }
}

TEST_F(Pipeline, OneStreamShowsNoOverlapAndItsStagesAreBalanced)
{
    const test::Finished one = run("pipeline", {{"streams", 1}, {"chunks", 4}});
    EXPECT_EQ(one.activity.twoEngines.total(), 0);
    EXPECT_EQ(one.activity.multiKernel, 0);
    EXPECT_NEAR(static_cast<double>(one.activity.kernelBusy) / one.time(), 1.0 / 3, 0.07);
}

TEST_F(Pipeline, TheTracedSpanAgreesWithCudaEventsWithin2Percent)
{
    for (const int streams : {1, 8}) {
        const test::Finished done = run("pipeline", {{"streams", streams}, {"size", "256MiB"}});
        const double ratio = done.time() / static_cast<double>(done.info.traced);
        std::cout << streams << " streams: span / events = " << ratio << '\n';
        EXPECT_NEAR(ratio, 1, 0.02);
    }
}

TEST_F(Pipeline, TracesExactlyTheCallsOfAwkwardSettings)
{
    for (const auto& [streams, chunks, size] : std::vector<std::array<std::int64_t, 3>>{
             {1, 1, 4096}, {64, 1024, 4096}, {3, 7, 1'000'004}, {7, 3, 33'333'332}}) {
        for (const char* memory : {"pinned", "pageable"}) {
            for (const char* order : {"depth", "breadth"}) {
                const test::Finished done = run("pipeline", {{"streams", streams},
                                                             {"chunks", chunks},
                                                             {"size", size},
                                                             {"memory", memory},
                                                             {"order", order}});
                std::int64_t bytes = 0;
                for (const Operation& op : done.trace->operations) {
                    bytes += op.bytes;
                    EXPECT_NE(done.trace->streams[op.stream].number, 0U);
                    if (op.kind == OperationKind::Upload) {
                        EXPECT_EQ(memoryNames[op.source], memory);
                    }
                }
                EXPECT_EQ(bytes, 2 * size);
                EXPECT_EQ(done.activity.count(OperationKind::Kernel), chunks);
                EXPECT_EQ(std::ssize(done.trace->calls), 3 * chunks + 1);
                EXPECT_EQ(done.activity.streams, std::min(streams, chunks));
            }
        }
    }
}

TEST_F(Pipeline, RefusesWhatCannotFitAndThenRunsAgain)
{
    EXPECT_THAT([] { run("pipeline", {{"size", "256GiB"}}); },
                test::fails(Fault::GpuMemory, "MiB or less"));
    EXPECT_THAT([] { (*worker)({"pipeline", {}, 99}, {}); },
                test::fails(Fault::BadInput, "no GPU 99"));
    EXPECT_GT(run("pipeline").time(), 0);
}

TEST_F(Pipeline, RunsFromTheCommandLine)
{
    const QTemporaryDir folder;
    const QString file = folder.filePath("run.sstrace");
    ASSERT_EQ(test::streamscope({"run", "pipeline", "--streams", "8", "-o", file}).code, 0);
    const test::Outcome report =
        test::streamscope({"report", file, "--json", "--min-overlap", "50"});
    EXPECT_EQ(report.code, 0);
    EXPECT_EQ(report.json()["devices"][0]["kernels"], 8);
    EXPECT_EQ(test::streamscope({"device", "--json"}).json()[0]["name"], device.name.c_str());
}

TEST_F(Pipeline, RunsFromTheWindowAfterACancel)
{
    test::WindowDriver ui(std::ref(*worker));
    ui.type("size", "1 GiB");
    ui.type("work", "100000");
    ui.clickRun();
    QTest::qWait(1500);
    ASSERT_TRUE(ui.window.isBusy());
    ui.clickRun();
    EXPECT_FALSE(ui.window.isBusy());

    ui.type("size", "256 MiB");
    ui.type("work", "auto");
    ui.run();
    ASSERT_NE(ui.window.chart(), nullptr) << ui.banner("error");
    const Chart& chart = *ui.window.chart();
    EXPECT_EQ(chart.summary.gpu, device.name);
    EXPECT_GT(chart.summary.overlapShare, 0.5);

    const auto& operations = chart.trace->operations;
    const Operation& last = operations.back();
    const QPoint bar = ui.at("Copy to host", (last.start + last.end) / 2);
    QTest::mouseClick(ui.timeline().viewport(), Qt::LeftButton, {}, bar);
    ui.hover(bar);
    ui.settle();
    EXPECT_THAT(ui.timeline().tooltip().value_or(Tooltip()).title,
                testing::StartsWith("Download · 64 MiB pinned"));
    if (const QString picture = qEnvironmentVariable("STREAMSCOPE_SCREENSHOT");
        !picture.isEmpty()) {
        EXPECT_TRUE(ui.window.grab().save(picture));
    }
}

} // namespace
