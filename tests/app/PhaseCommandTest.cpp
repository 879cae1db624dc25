// Phases as a script sees them. What these tests pin is promised to every later release.

#include "tests/support/Command.h"
#include "tests/support/OwnPrograms.h"
#include "ui/Saving.h"

#include <QFile>
#include <QJsonArray>
#include <QJsonObject>
#include <QTemporaryDir>
#include <gmock/gmock.h>

namespace {

using testing::HasSubstr;

class PhaseCommand : public testing::Test {
protected:
    PhaseCommand() { ui::saveTrace(test::ownExercise(true), path); }

    test::Outcome run(const QString& words, const QStringList& more = {})
    {
        return test::streamscope(words.split(' ') + more << path, true);
    }

    std::string picture(const QString& options)
    {
        QFile file(folder.filePath("chart.svg"));
        EXPECT_EQ(run("export " + options, {"-o", file.fileName()}).code, 0);
        return file.open(QFile::ReadOnly) ? file.readAll().toStdString() : "";
    }

    static double msOf(const QJsonValue& nanos) { return nanos.toDouble() / 1e6; }

    QTemporaryDir folder;
    QString path = folder.filePath("exercise.sstrace");
};

TEST_F(PhaseCommand, ReportListsPhasesAndKeepsTheWholeTracesFigures)
{
    const QJsonDocument report = run("report --json").json();
    const QJsonValue serial = report["phases"][2];
    const QJsonValue streamed = report["phases"][3];
    EXPECT_EQ(report["phases"][0]["kind"], "set-up");
    EXPECT_EQ(report["phases"][1]["kind"], "warm-up");
    EXPECT_EQ(serial["kind"], "work");
    EXPECT_EQ(serial["name"], "plain");
    EXPECT_EQ(serial["main"], false);
    EXPECT_EQ(serial["steps"], 0);
    EXPECT_NEAR(msOf(serial["start_ns"]), 1200.1, 0.1);
    EXPECT_NEAR(msOf(serial["span_ns"]), 12, 0.1);
    EXPECT_EQ(serial["findings"][0]["cause"], "single-stream");
    EXPECT_EQ(streamed["main"], true);
    EXPECT_EQ(streamed["same_work_as"], 3);
    EXPECT_EQ(streamed["devices"][0]["kernels"], 8);
    EXPECT_EQ(report["devices"][0]["kernels"], 10);
    EXPECT_EQ(report["findings"], streamed["findings"]);
    EXPECT_EQ(report["verdict"], streamed["verdict"]);
}

TEST_F(PhaseCommand, OptionsNarrowFiguresFindingsAndThresholds)
{
    for (const char* option : {"--phase 3", "--range plain", "--from 1.1s --to 1212.13ms"}) {
        const QJsonDocument report = run(QString("report --json ") + option).json();
        EXPECT_EQ(report["devices"][0]["kernels"], 1) << option;
        EXPECT_EQ(report["findings"][0]["cause"], "single-stream") << option;
    }
    EXPECT_EQ(run("report --min-overlap 90").code, 0) << "of the main phase";
    EXPECT_EQ(run("report --min-overlap 90 --from 0 --to end").code, 1);
    EXPECT_EQ(run("report --min-overlap 90 --phase 4").code, 0);
}

TEST_F(PhaseCommand, APartThatIsNotThereIsRefusedWithThoseThatAre)
{
    const std::map<QString, std::string> refusals{{"--phase 9", "3 (plain)"},
                                                  {"--phase 0", "3 (plain)"},
                                                  {"--range slow", "plain"},
                                                  {"--from 2ms --to 1ms", "must come before"},
                                                  {"--phase 1 --range plain", "excludes"}};
    for (const auto& [options, words] : refusals) {
        const test::Outcome outcome = run("report " + options);
        EXPECT_EQ(outcome.code, 2);
        EXPECT_THAT(outcome.err, HasSubstr(words));
    }
}

TEST_F(PhaseCommand, AWhatIfChangesOnlyTheChosenPhase)
{
    const QJsonDocument report = run("what-if --json --phase 3 --edit kernel-time=0.5").json();
    EXPECT_NEAR(msOf(report["phases"][2]["span_ns"]), 10, 0.1);
    EXPECT_NEAR(msOf(report["phases"][3]["span_ns"]), 5, 0.1);
}

TEST_F(PhaseCommand, APictureFoldsThePauseUnlessAskedForTrueTime)
{
    const std::string folded = picture("--from 0 --to end");
    EXPECT_THAT(folded, HasSubstr("folded"));
    EXPECT_THAT(folded, HasSubstr("&lt;b&gt;fast"));
    EXPECT_THAT(picture("--from 0 --to end --true-time"), testing::Not(HasSubstr("folded")));
    EXPECT_THAT(picture("--phase 3"), HasSubstr(">12.0 ms<"));
}

} // namespace
