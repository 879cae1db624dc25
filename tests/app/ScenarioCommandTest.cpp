#include "tests/support/Command.h"

#include <QFile>
#include <QJsonArray>
#include <QJsonObject>
#include <QStringEncoder>
#include <QTemporaryDir>
#include <gmock/gmock.h>

namespace {

using testing::HasSubstr;

class ScenarioCommands : public testing::Test {
protected:
    QString fileWith(const QByteArray& text, const QString& name = "test.streams") const
    {
        QFile file(folder.filePath(name));
        EXPECT_TRUE(file.open(QFile::WriteOnly) && file.write(text) == text.size());
        return file.fileName();
    }

    std::string textOf(const QString& name) const
    {
        QFile file(folder.filePath(name));
        return file.open(QFile::ReadOnly) ? file.readAll().toStdString() : "";
    }

    static double millisecondsOf(QStringList arguments)
    {
        const test::Outcome outcome = test::streamscope(arguments << "--json", true);
        EXPECT_EQ(outcome.code, 0) << outcome.err;
        return outcome.json()["devices"][0]["span_ns"].toDouble() / 1e6;
    }

    QTemporaryDir folder;
    const QString pipeline = fileWith(
        "param streams = 4\nparam size = 120MB\nfor i in streams\n s[i]: upload size/streams\n"
        " s[i]: kernel 12ms/streams\n s[i]: download size/streams\nend\n",
        "pipeline.streams");
};

TEST_F(ScenarioCommands, PredictAndReportTakeItsParamsAndHardware)
{
    for (const char* command : {"predict", "report"}) {
        const QStringList ideal{command, pipeline, "--profile", "ideal"};
        EXPECT_EQ(millisecondsOf(ideal), 18);
        EXPECT_EQ(millisecondsOf(ideal + QStringList{"--set", "streams=2"}), 24);
        EXPECT_EQ(millisecondsOf(ideal + QStringList{"--hardware", "copy-engines=1"}), 24);
        EXPECT_EQ(millisecondsOf(ideal + QStringList{"--hardware", "copy-engines=1", "--hardware",
                                                     "queueing=in-order"}),
                  36);
    }
    EXPECT_THAT(test::streamscope({"predict", pipeline}, true).out,
                HasSubstr("An ideal GPU of the same speeds"));
    EXPECT_THAT(
        test::streamscope({"sweep", pipeline, "--profile", "ideal", "--vary", "streams=2,4"}).out,
        HasSubstr("Use streams = 4: 18.0 ms"));
}

TEST_F(ScenarioCommands, AFileFromAWindowsEditorGivesTheSameTime)
{
    const QByteArray text = QStringEncoder(QStringEncoder::Utf16LE, QStringEncoder::Flag::WriteBom)(
        u"A: kernel 3000 µs\r\n");
    EXPECT_EQ(millisecondsOf({"predict", fileWith(text), "--profile", "ideal"}), 3);
}

TEST_F(ScenarioCommands, AFaultOrALimitIsBadInputEvenWithNoGpu)
{
    const test::Outcome wrong = test::streamscope({"run", fileWith("\nA: kernl 1ms")}, true);
    EXPECT_EQ(wrong.code, 2);
    EXPECT_THAT(wrong.err, HasSubstr("Line 2, column 4: expected"));
    const test::Outcome tooLong = test::streamscope({"run", fileWith("A: kernel 30s")}, true);
    EXPECT_EQ(tooLong.code, 2);
    EXPECT_THAT(tooLong.err, HasSubstr("the limit for a run on a GPU"));
    EXPECT_EQ(test::streamscope({"run", pipeline}, true).code, 3);
}

TEST_F(ScenarioCommands, ExportWritesAPictureAProgramOrTheTextOfATrace)
{
    for (const char* name : {"out.svg", "out.cu"})
        ASSERT_EQ(test::streamscope(
                      {"export", pipeline, "--set", "streams=3", "-o", folder.filePath(name)}, true)
                      .code,
                  0);
    EXPECT_THAT(textOf("out.svg"), HasSubstr("Stream s[2]"));
    EXPECT_THAT(textOf("out.cu"), HasSubstr("const long long streams = 3;"));

    const QString recording = SOURCE_DIR "/resources/recordings/events.sstrace.gz";
    ASSERT_EQ(
        test::streamscope({"export", recording, "-o", folder.filePath("events.streams")}).code, 0);
    const double measured = millisecondsOf({"report", recording});
    EXPECT_NEAR(millisecondsOf({"report", folder.filePath("events.streams")}), measured,
                measured / 10)
        << textOf("events.streams");
}

TEST_F(ScenarioCommands, ASpeedUpThatRestsOnARaceSaysSo)
{
    const QString racy = fileWith("A: upload 80MB writes x\nB: kernel 8ms reads x\n");
    EXPECT_THAT(test::streamscope({"predict", racy, "--profile", "ideal"}).out,
                HasSubstr("Race  so no speed-up counts"));
}

TEST_F(ScenarioCommands, ARecordingWithAWrongResultShowsItsRace)
{
    const QJsonDocument report =
        test::streamscope(
            {"report", SOURCE_DIR "/resources/recordings/events-race.sstrace.gz", "--json"})
            .json();
    EXPECT_EQ(report["races"][0]["buffer"].toString(), "data");
}

} // namespace
