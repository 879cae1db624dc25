// `check` with the real shim, on a program that runs on stand-ins for CUPTI and the driver.

#include "app/Services.h"
#include "core/trace/Reruns.h"
#include "tests/support/Command.h"
#include "tests/support/WindowFixture.h"

#include <QAction>
#include <QJsonArray>
#include <QJsonObject>

namespace {

class Checked : public test::WindowFixture {
protected:
    void SetUp() override
    {
        if (!QFile::exists(racer))
            GTEST_SKIP() << "built without CUDA";
        test::WindowFixture::SetUp();
    }

    /// The program's standard input is 42.
    test::Outcome check(const QStringList& words) const
    {
        QProcess process;
        process.start(QCoreApplication::applicationDirPath() + "/streamscope",
                      QStringList{"check"} + words);
        process.write("42\n");
        process.closeWriteChannel();
        process.waitForFinished(120'000);
        return {process.exitCode(), process.readAllStandardOutput().toStdString(),
                process.readAllStandardError().toStdString()};
    }

    static std::string lineWith(const char* code)
    {
        QFile source(SOURCE_DIR "/tests/standin/Racer.cpp");
        EXPECT_TRUE(source.open(QFile::ReadOnly));
        const QByteArray text = source.readAll();
        return "(Racer.cpp:" + std::to_string(text.left(text.indexOf(code)).count('\n') + 1) + ')';
    }

    QString racer = QCoreApplication::applicationDirPath() + "/stand-in-racer";
};

TEST_F(Checked, ShowsAMissingWaitThatTimingHidesAndEndsUndisturbed)
{
    const QString results = folder.filePath("results");
    const QString saved = folder.filePath("checked.sstrace");
    const test::Outcome outcome = check({"--json", "-o", saved, "--", racer, "no-wait", results});
    EXPECT_EQ(outcome.code, 1) << outcome.err;
    const QJsonObject report = outcome.json().object();
    EXPECT_EQ(report["races"][0]["certainty"], "shown");
    EXPECT_EQ(report["check"]["exit_code"], 3);
    EXPECT_TRUE(report["speedup"].isNull());
    EXPECT_THAT(
        outcome.err,
        testing::ContainsRegex("^streamscope: The program will run several times.*\nresult 42\n"));
    QFile written(results);
    ASSERT_TRUE(written.open(QFile::ReadOnly));
    EXPECT_THAT(written.readAll().toStdString(),
                testing::MatchesRegex("42 42 (42 |0 )*0 (42 |0 )*42 "))
        << "each run has the input";
    const core::Race race = app::openAnyTrace(saved.toStdString()).races.at(0);
    EXPECT_THAT(race.text, testing::ContainsRegex("cuMemcpyDtoHAsync.*cuMemcpyHtoDAsync"));
}

TEST_F(Checked, CatchesTheHostsUseOfBytesInFlightWithItsLine)
{
    for (const auto& [mode, code] :
         {std::pair("refill", "hostSide[0] = 8"), {"early-read", "const int result"}}) {
        const test::Outcome outcome = check({racer, mode});
        EXPECT_EQ(outcome.code, 1) << outcome.out;
        EXPECT_THAT(outcome.out, testing::HasSubstr("the host " + lineWith(code)));
    }
}

TEST_F(Checked, AccusesNeitherNeighbouringBytesNorPolling)
{
    for (const char* mode : {"right", "neighbours", "poll", "ask"}) {
        const test::Outcome outcome = check({racer, mode});
        EXPECT_EQ(outcome.code, 0) << outcome.out;
        EXPECT_THAT(outcome.out, testing::HasSubstr("That is no proof"));
        EXPECT_THAT(outcome.out, testing::Not(testing::HasSubstr("no guard"))) << mode;
    }
}

TEST_F(Checked, SaysWhatItCouldNotDo)
{
    EXPECT_EQ(check({"true"}).code, 4);
    const test::Outcome cut = check({"--first", "1", racer, "no-wait"});
    EXPECT_NE(cut.code, 1);
    EXPECT_THAT(cut.out, testing::ContainsRegex("ended after 1 operation.*run the program again"));
}

TEST_F(Checked, ATrialRefusesAnUnknownCauseBeforeItRunsAnything)
{
    const QString results = folder.filePath("results");
    const test::Outcome outcome =
        test::streamscope({"try", "--fix", "sync", racer, "right", results});
    EXPECT_EQ(outcome.code, 2);
    EXPECT_THAT(outcome.err, testing::HasSubstr("There is no cause 'sync'"));
    EXPECT_FALSE(QFile::exists(results));
}

TEST_F(Checked, RunsFromTheMenuAndBehindACommand)
{
    const auto actions = ui.window.findChildren<QAction*>();
    (*std::ranges::find(actions, "Chec&k a program for races…", &QAction::text))->trigger();
    ui.type("program", racer);
    ui.type("arguments", "no-wait");
    ui.type("via", "nice"); // the fixture's own tracer is a dummy
    QTest::mouseClick(&ui.find<QPushButton>("start"), Qt::LeftButton);
    ui.settle();
    EXPECT_THAT(ui.text("ending"), testing::HasSubstr("The check found a race"));
    EXPECT_TRUE(ui.window.chart()->trace->reruns->endedUndisturbed);
}

} // namespace
