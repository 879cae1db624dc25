// The commands as a script sees them. What these tests pin is promised to every later release.

#include "tests/support/Command.h"
#include "app/Installation.h"
#include "tests/support/Samples.h"
#include "ui/Saving.h"
#include "ui/export/Picture.h"

#include <QJsonArray>
#include <QJsonObject>
#include <QTemporaryDir>
#include <sys/resource.h>

#include <csignal>

namespace {

using test::streamscope;
using testing::HasSubstr;

class Command : public testing::Test {
protected:
    QString saved(const core::Trace& trace, const QString& name)
    {
        ui::saveTrace(trace, folder.filePath(name));
        return folder.filePath(name);
    }

    QTemporaryDir folder;
    QString file = saved(test::pipelineTrace(), "three stréams.sstrace");
};

TEST_F(Command, ListsWorkloads)
{
    const QJsonValue first = streamscope({"workloads", "--json"}).json()[0];
    EXPECT_EQ(first["id"], "pipeline");
    EXPECT_EQ(first["parameters"][0]["key"], "streams");
    EXPECT_THAT(streamscope({"workloads"}).out, HasSubstr("pinned or pageable"));
}

TEST_F(Command, ReportsTheFixedFields)
{
    const test::Outcome outcome = streamscope({"report", file, "--json"});
    EXPECT_EQ(outcome.code, 0);
    const QJsonDocument json = outcome.json();
    EXPECT_EQ(json["origin"], "measured");
    EXPECT_EQ(json["run"]["workload"], "pipeline");
    EXPECT_EQ(json["run"]["parameters"]["streams"], 3);
    EXPECT_EQ(json["run"]["verified"], true);
    EXPECT_TRUE(json["run"]["traced_ns"].isDouble() && json["run"]["untraced_ns"].isDouble());
    EXPECT_TRUE(json["findings"].isArray() && json["warnings"].isArray());
    EXPECT_EQ(json["devices"][0]["name"], "Test GPU");
    const std::map<const char*, int> figures{{"kernels", 3},
                                             {"h2d_copies", 3},
                                             {"d2h_copies", 3},
                                             {"other_copies", 0},
                                             {"memsets", 0},
                                             {"streams", 3},
                                             {"span_ns", 5'000'000},
                                             {"kernel_busy_ns", 3'000'000},
                                             {"copy_busy_ns", 5'000'000},
                                             {"copy_kernel_overlap_ns", 3'000'000},
                                             {"h2d_d2h_overlap_ns", 1'000'000},
                                             {"multi_kernel_ns", 0}};
    for (const auto& [key, value] : figures)
        EXPECT_EQ(json["devices"][0][key], value) << key;
}

TEST_F(Command, ReportsTheSameFindingsAsTextAndJson)
{
    const QString serial = saved(test::pipelineTrace(1), "serial");
    const QJsonValue finding = streamscope({"report", serial, "--json"}).json()["findings"][0];
    EXPECT_EQ(finding["cause"], "single-stream");
    EXPECT_EQ(finding["kind"], "problem");
    // Four chunks halve three equal stages, less the hand-overs and a typical link's sharing.
    EXPECT_NEAR(finding["lost_ns"].toDouble(), 1'440'000, 20'000);
    const std::string after = core::formatDuration(finding["estimated_span_ns"].toInteger());
    EXPECT_THAT(finding["fix"].toString().toStdString(), HasSubstr("stream[c]"));
    EXPECT_THAT(streamscope({"report", serial}).out,
                testing::AllOf(HasSubstr("[single-stream]"), HasSubstr("from 3.00 ms to " + after),
                               HasSubstr(finding["summary"].toString("none").toStdString())));
}

TEST_F(Command, ExitsWithOneWhenACheckFails)
{
    EXPECT_EQ(streamscope({"report", file, "--min-overlap", "100", "--min-speedup", "1.8"}).code,
              0);
    EXPECT_EQ(streamscope({"report", file, "--min-speedup", "1.81"}).code, 1);
    EXPECT_EQ(streamscope({"report", file, "--baseline", file, "--min-speedup", "1.1"}).code, 1);
    const QString serial = saved(test::pipelineTrace(1), "serial.sstrace.gz");
    EXPECT_EQ(streamscope({"report", serial, "--min-overlap", "1"}).code, 1);
    core::Trace wrong = test::pipelineTrace();
    wrong.run = core::RunInfo{.verdict = core::Verdict{false, "Bad."}};
    EXPECT_EQ(streamscope({"report", saved(wrong, "wrong")}).code, 1);
}

TEST_F(Command, ExitsWithTwoOnBadInputEvenWithoutAGpu)
{
    const std::vector<std::pair<QStringList, const char*>> cases{
        {{"run", "nothing"}, "no workload"},
        {{"run", "pipeline", "--streams", "0"}, "1 to 64"},
        {{"run", "pipeline", "--set", "size"}, "KEY=VALUE"},
        {{"run", "pipeline", "-o", "/no/such/folder/x"}, "Cannot save"},
        {{"report"}, "FILE"},
        {{"report", "/no/such/file"}, "No such file"},
        {{"report", file, "--min-overlap", "nan"}, "0 to 100"},
        {{"export", file, "-o", folder.filePath("x.bmp")}, ".png"},
        {{"--frobnicate"}, "frobnicate"},
        {{}, "needs a display"}};
    for (const auto& [arguments, words] : cases) {
        const test::Outcome outcome = streamscope(arguments, true);
        EXPECT_EQ(outcome.code, 2) << words;
        EXPECT_THAT(outcome.err, HasSubstr(words));
        EXPECT_EQ(outcome.out, "");
    }
}

TEST_F(Command, ExitsWithThreeWithoutAGpu)
{
    for (const QStringList& arguments : {QStringList{"device"}, {"run", "pipeline"}}) {
        const test::Outcome outcome = streamscope(arguments, true);
        EXPECT_EQ(outcome.code, 3);
        EXPECT_THAT(outcome.err, testing::ContainsRegex("NVIDIA driver|without CUDA"));
    }
}

TEST_F(Command, TheBenchmarksSayWhenThereIsNoGpu)
{
    if (!QFile::exists(app::workerProgram()))
        GTEST_SKIP() << "built without CUDA";
    for (const char* benchmark : {"streamscope-benchmark", "streamscope-record-benchmark",
                                  "streamscope-prediction-benchmark"}) {
        const test::Outcome outcome = test::program(benchmark, {}, true);
        EXPECT_EQ(outcome.code, 1) << benchmark;
        EXPECT_THAT(outcome.err, HasSubstr("NVIDIA driver")) << benchmark;
    }
}

TEST_F(Command, ExportsAPictureWithEachKindOfBar)
{
    const QString picture = folder.filePath("chart.png");
    ASSERT_EQ(streamscope({"export", file, "-o", picture}).code, 0);
    const QImage image(picture);
    std::map<QRgb, int> pixels;
    for (int y = 0; y < image.height(); y += 2) {
        for (int x = 0; x < image.width(); x += 2)
            ++pixels[image.pixel(x, y)];
    }
    using enum core::Ink;
    for (const auto ink : {Upload, Kernel, Download, Shade, TwoEngines, ThreeEngines})
        EXPECT_GT(pixels[ui::Theme::light().colour(ink).rgb()], 1000);
}

TEST_F(Command, ASaveThatFailsLeavesTheOldFileWhole)
{
    const std::string before = streamscope({"report", file}).out;
    rlimit usual{};
    getrlimit(RLIMIT_FSIZE, &usual);
    const rlimit tiny{100, usual.rlim_max};
    const auto handler = std::signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &tiny);
    EXPECT_THAT([&] { ui::saveTrace(test::pipelineTrace(8), file); },
                test::fails(core::Fault::BadInput, "Cannot save"));
    setrlimit(RLIMIT_FSIZE, &usual);
    std::signal(SIGXFSZ, handler);
    EXPECT_EQ(streamscope({"report", file}).out, before);
    EXPECT_EQ(QDir(folder.path()).entryList(QDir::Files).size(), 1);
}

TEST(Worker, EndsWhenItsReaderIsGoneEvenWithItsInputOpen)
{
    if (!QFile::exists(app::workerProgram()))
        GTEST_SKIP() << "built without CUDA";
    QProcess shell;
    shell.start("/bin/sh", {"-c", R"("$0" | head -n 1)", app::workerProgram()});
    EXPECT_TRUE(shell.waitForFinished());
    EXPECT_THAT(shell.readAll().toStdString(), HasSubstr("hello"));
}

} // namespace
