// predict, what-if, sweep and device as a script sees them. What these tests pin is promised to
// every later release.

#include "app/Installation.h"
#include "core/formats/BundledProfiles.h"
#include "core/sweep/SweepAdvice.h"
#include "core/trace/Readiness.h"
#include "tests/support/Command.h"

#include <QFile>
#include <QImage>
#include <QJsonArray>
#include <QJsonObject>
#include <QTemporaryDir>
#include <gmock/gmock.h>

namespace {

using testing::HasSubstr;

class ModelCommand : public testing::Test {
protected:
    static test::Outcome withoutGpu(const QString& words, const QStringList& more = {})
    {
        return test::streamscope(words.split(' ') + more, true);
    }

    std::string written(const QString& name)
    {
        QFile file(folder.filePath(name));
        return file.open(QFile::ReadOnly) ? file.readAll().toStdString() : "";
    }

    QTemporaryDir folder;
};

TEST_F(ModelCommand, WhatIfWritesTheSimulatedTrace)
{
    const QString recording = app::recordingsFolder() + "/pipeline-device-sync.sstrace.gz";
    const auto spanOf = [](const QJsonDocument& report) {
        return report["devices"][0]["span_ns"].toDouble();
    };
    const QJsonDocument measured = withoutGpu("report --json", {recording}).json();
    const QJsonDocument same = withoutGpu("what-if --json", {recording}).json();
    EXPECT_EQ(same["origin"], "predicted");
    EXPECT_EQ(same["baseline"]["origin"], "measured");
    EXPECT_NEAR(spanOf(same) / spanOf(measured), 1, 0.01);

    const QString fixed = folder.filePath("fixed.sstrace");
    const test::Outcome outcome =
        withoutGpu("what-if --fix host-sync --json -o", {fixed, recording});
    ASSERT_EQ(outcome.code, 0) << outcome.err;
    EXPECT_NEAR(spanOf(same) - spanOf(outcome.json()),
                measured["findings"][0]["lost_ns"].toDouble(), 2);
    EXPECT_EQ(withoutGpu("report --json", {fixed}).out, outcome.out);

    const test::Outcome absent = withoutGpu("what-if --fix allocation --json", {recording});
    EXPECT_THAT(absent.out, HasSubstr("no sign of allocation"));
    EXPECT_EQ(spanOf(absent.json()), spanOf(same));

    const test::Outcome unknown = withoutGpu("what-if --fix speed", {recording});
    EXPECT_EQ(unknown.code, 2);
    EXPECT_THAT(unknown.err, HasSubstr("host-sync, pageable-memory"));
    const std::string before = written("fixed.sstrace");
    EXPECT_EQ(withoutGpu("what-if -o", {fixed, fixed}).code, 2);
    EXPECT_EQ(written("fixed.sstrace"), before);
}

TEST_F(ModelCommand, WhatIfTakesEditsAndHardwareAndSearches)
{
    const QString serial = app::recordingsFolder() + "/pipeline-streams-1.sstrace.gz";
    const QJsonDocument edited =
        withoutGpu("what-if --json --edit chunks=8 --edit kernel-time:absent=2 --edit streams=4 "
                   "--hardware link=25 --profile t4 --worth",
                   {serial})
            .json();
    EXPECT_EQ(edited["devices"][0]["name"], "Tesla T4 (edited)");
    EXPECT_EQ(edited["devices"][0]["kernels"], 8);
    EXPECT_EQ(edited["devices"][0]["streams"], 4);
    const QJsonValue edits = edited["what_if"]["edits"];
    EXPECT_EQ(edits[2]["arguments"], QJsonArray({"chunks=8", "streams=4"}));
    EXPECT_NEAR(edits[2]["span_ns"].toDouble(), edited["devices"][0]["span_ns"].toDouble(), 2);
    EXPECT_EQ(edits[3]["applied"], false);
    EXPECT_THAT(edited["warnings"][0].toString().toStdString(), HasSubstr("changes nothing"));
    EXPECT_GT(edited["worth"][0]["gain_ns"].toDouble(), edited["worth"][1]["gain_ns"].toDouble());

    EXPECT_THAT(withoutGpu("what-if --best-plan", {serial}).out,
                testing::AllOf(HasSubstr("Edit 1: Split the work"),
                               HasSubstr("stream[c % streams]"),
                               testing::Not(HasSubstr("Edit 2"))));
    for (const char* bad : {"--edit speed=2", "--edit chunks=0", "--hardware link", "--profile x"})
        EXPECT_EQ(withoutGpu(QString("what-if ") + bad, {serial}).code, 2) << bad;
}

TEST_F(ModelCommand, APredictionSaysSoInEveryFile)
{
    const QString trace = folder.filePath("p.sstrace");
    const test::Outcome outcome = withoutGpu("predict pipeline --streams 8 --json -o", {trace});
    ASSERT_EQ(outcome.code, 0) << outcome.err;
    EXPECT_THAT(outcome.err, HasSubstr("prediction for the bundled NVIDIA H100"));
    EXPECT_EQ(outcome.json()["origin"], "predicted");
    EXPECT_TRUE(outcome.json()["run"]["verified"].isNull());
    EXPECT_EQ(outcome.json()["devices"][0]["kernels"], 8);
    EXPECT_EQ(withoutGpu("report --json", {trace}).out, outcome.out);
    for (const char* name : {"p.svg", "p.html", "p.csv", "p.json"}) {
        ASSERT_EQ(withoutGpu("export", {trace, "-o", folder.filePath(name)}).code, 0);
        EXPECT_THAT(written(name),
                    testing::AllOf(HasSubstr("redicted"), testing::Not(HasSubstr("easured"))))
            << name;
    }
    EXPECT_EQ(withoutGpu("report --json", {folder.filePath("p.json")}).json()["origin"],
              "predicted");
}

TEST_F(ModelCommand, PredictsOnASavedAndEditedProfile)
{
    const QString file = folder.filePath("carte é.json");
    ASSERT_EQ(withoutGpu("device --profile t4 --hardware copy-engines=1 -o", {file}).code, 0);
    const QJsonValue device =
        withoutGpu("predict pipeline --json --profile", {file}).json()["devices"][0];
    EXPECT_EQ(device["name"], "Tesla T4 (edited)");
    EXPECT_EQ(device["h2d_d2h_overlap_ns"], 0);
    EXPECT_EQ(withoutGpu("device --json --profile", {file}).json()[0]["profile"]["basis"],
              "estimate");
}

TEST_F(ModelCommand, RefusesWithTheWayOut)
{
    for (const auto& [words, hint] :
         {std::pair("predict pipeline --profile nope", "gtx460"),
          {"predict pipeline --profile gtx460 --set size=2GiB", "1024 MiB or less"},
          {"predict pipeline --hardware engines=1", "copy-engines"},
          {"predict pipeline --hardware link=0", "GB/s"},
          {"predict pipeline --profile /dev/zero", "limit"},
          {"device -o x.json", "--calibrate"},
          {"sweep pipeline --vary streams", "KEY=VALUE"},
          {"sweep pipeline --vary streams=1,99", "1 to 64"},
          {"sweep pipeline --vary streams=1 --vary streams=2", "two different"},
          {"sweep pipeline --vary streams=1,2 -o x.txt", ".csv"}}) {
        const test::Outcome outcome = withoutGpu(words);
        EXPECT_EQ(outcome.code, 2) << words;
        EXPECT_THAT(outcome.err, HasSubstr(hint));
    }
    EXPECT_EQ(withoutGpu("device --calibrate").code, 3);
}

TEST_F(ModelCommand, SweepsToJsonCsvAndAPicture)
{
    const QString grid =
        "sweep pipeline --profile gtx750 --vary size=16KiB,64MiB,2GiB --vary streams=8,1,2";
    const QJsonDocument json = withoutGpu(grid + " --json -o", {folder.filePath("s.csv")}).json();
    EXPECT_EQ(json["origin"], "predicted");
    EXPECT_EQ(json["varied"], QJsonArray({"streams", "size"}));
    ASSERT_EQ(json["points"].toArray().size(), 9);
    EXPECT_EQ(json["points"][0]["advised"], true);
    EXPECT_EQ(json["points"][5]["parameters"]["streams"], 8);
    EXPECT_GT(json["points"][5]["speedup"].toDouble(), 1.3);
    EXPECT_GE(json["points"][5]["gpu_time_ns"].toDouble(),
              json["points"][5]["floor_ns"].toDouble());
    EXPECT_TRUE(json["points"][8]["gpu_time_ns"].isNull());
    EXPECT_THAT(json["advice"][2].toString().toStdString(), HasSubstr("stop paying below 64 MiB"));
    EXPECT_EQ(std::ranges::count(written("s.csv"), '\n'), 10);
    ASSERT_EQ(withoutGpu(grid + " -o", {folder.filePath("s.png")}).code, 0);
    EXPECT_EQ(QImage(folder.filePath("s.png")).width(), 2400);
}

TEST(SweepAdvice, TakesTheFewestStreamsWithin3PercentAndNoWrongResult)
{
    const core::Workload& pipeline = core::workload("pipeline");
    core::Sweep sweep =
        planSweep(pipeline, pipeline.defaults(), {sweepAxis(pipeline, "streams", "1, 2,4,8,16,")});
    for (const core::Nanos time : {2000, 1031, 1029, 1000, 500})
        sweep.points.push_back({.time = time, .wrong = time == 500});
    EXPECT_EQ(advisedPoint(sweep), &sweep.points[2]);
}

TEST(SweepAdvice, FindsTheSizeAtWhichStreamsStartToPayForEveryParameter)
{
    const core::Profile& profile = core::bundledProfiles().front().profile;
    for (const core::Workload& listed : core::workloads()) {
        for (const core::Parameter& parameter : listed.parameters)
            EXPECT_GE(sweepAxis(listed, parameter.key, usualSweepValues(parameter)).values.size(),
                      2)
                << parameter.key;
    }
    const core::Workload& pipeline = core::workload("pipeline");
    core::Sweep sweep =
        planSweep(pipeline, pipeline.defaults(), {sweepAxis(pipeline, "streams", "1,2")});
    runSweep(sweep, profile, {});
    const core::BreakEven found = breakEven(sweep, profile).value_or(core::BreakEven());
    const auto gainAt = [&](std::int64_t size) {
        const auto time = [&](int streams) {
            return static_cast<double>(
                forecast(pipeline, pipeline.validated({{{"size", size}, {"streams", streams}}}),
                         profile)
                    .gpuTime);
        };
        return time(1) / time(2);
    };
    EXPECT_EQ(found.size, 2 * found.below);
    EXPECT_GE(gainAt(found.size), 1.03);
    EXPECT_LT(gainAt(found.below), 1.03);
}

TEST(Readiness, NamesWhatWouldSpoilAClass)
{
    core::Trace run = predict(core::workload("copies"), core::workload("copies").defaults(),
                              core::bundledProfiles().front().profile);
    run.run = core::RunInfo{.verdict = core::Verdict{true}};
    run.environment = {{"CUDA_LAUNCH_BLOCKING", "1"}, {"CUDA_DEVICE_MAX_CONNECTIONS", "32"}};
    std::vector<std::string> failed;
    for (const core::Check& check :
         readinessChecks(run.devices[0], std::make_shared<const core::Trace>(run),
                         core::Error(core::Fault::MissingLibrary, "No cuFFT."))) {
        if (!check.passed)
            failed.push_back(check.detail);
    }
    EXPECT_THAT(failed, testing::ElementsAre("No cuFFT.", HasSubstr("CUDA_LAUNCH_BLOCKING=1")));
}

} // namespace
