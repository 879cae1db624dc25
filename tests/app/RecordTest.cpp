// `record` round shell scripts that play the part of a traced program.

#include "app/Installation.h"
#include "app/Ranks.h"
#include "app/Recording.h"
#include "tests/support/Command.h"
#include "tests/support/Exported.h"
#include "tests/support/WindowFixture.h"

#include <QPlainTextEdit>

#include <csignal>
#include <fcntl.h>
#include <sys/ioctl.h>
#include <unistd.h>

namespace {

using testing::HasSubstr;

const QString usesCuda = R"(printf 'started\ncuda\n' >> "$STREAMSCOPE_STATUS_FILE"
    echo '{"type":"kernel","start":5,"end":9}' >> "$STREAMSCOPE_TRACE_FILE"; )";
const QString endsCleanly = R"(echo ended >> "$STREAMSCOPE_STATUS_FILE"; )";

class RecordCommand : public testing::Test {
protected:
    void SetUp() override
    {
        if (!QFile::exists(app::tracerLibrary()))
            GTEST_SKIP() << "built without CUDA";
    }

    void start(const QString& script, const QStringList& more = {})
    {
        process.start(QCoreApplication::applicationDirPath() + "/streamscope",
                      QStringList{"record", "-o", file} + options +
                          QStringList{"sh", "-c", script, "sh"} + more);
    }

    int finish()
    {
        process.closeWriteChannel();
        EXPECT_TRUE(process.waitForFinished());
        return process.exitCode();
    }

    QJsonDocument report() const { return test::streamscope({"report", file, "--json"}).json(); }

    QTemporaryDir folder;
    QString file = folder.filePath("trace");
    QStringList options{"--"};
    QProcess process;
};

TEST_F(RecordCommand, PassesInputOutputArgumentsAndTheExitCodeThrough)
{
    file += ".gz";
    start(usesCuda + endsCleanly + R"(cat; printf '<%s>' "$@"; exit 7)", {"[a,b]", "-o", "", "--"});
    process.write("in");
    EXPECT_EQ(finish(), 7);
    EXPECT_EQ(process.readAllStandardOutput(), "in<[a,b]><-o><><-->");
    EXPECT_EQ(report()["complete"], true);
    EXPECT_EQ(report()["devices"][0]["kernels"], 1);
    EXPECT_EQ(QDir(folder.path())
                  .entryList(QDir::AllEntries | QDir::Hidden | QDir::NoDotAndDotDot)
                  .size(),
              1);
}

TEST_F(RecordCommand, LeavesAllAfterTheProgramsNameToItByteForByte)
{
    for (const QString own : {"--lines", "--via nice", "--via=nice --"}) {
        process.start("sh", {"-c",
                             R"("$0" record -o "$1" )" + own +
                                 R"x( printf '<%s>' -o x --help -- "$(printf 'caf\351')")x",
                             QCoreApplication::applicationDirPath() + "/streamscope", file});
        EXPECT_EQ(finish(), 0);
        EXPECT_EQ(process.readAllStandardOutput(), "<-o><x><--help><--><caf\351>");
    }
}

TEST_F(RecordCommand, ARerunReplacesTheOldFileOnlyOnceItHasEndedWell)
{
    const QString partial = folder.filePath("run.partial.sstrace");
    file = folder.filePath("run.sstrace");
    for (const QStringList& own : {QStringList(), {"--via", "nice"}}) {
        options = own;
        start(usesCuda + endsCleanly);
        finish();
        const QByteArray good = test::contentOf(file);
        for (const QString& end : {endsCleanly + "exit 1", QString("true")}) {
            start(usesCuda + endsCleanly + usesCuda + end);
            finish();
            EXPECT_EQ(test::contentOf(file), good);
            EXPECT_EQ(test::contentOf(partial).count("kernel"), 2);
            EXPECT_THAT(process.readAllStandardError().toStdString(), HasSubstr("run.partial"));
        }
    }
    QFile::remove(partial);
    options = {};
    start(usesCuda + endsCleanly + usesCuda + endsCleanly + "cat");
    ASSERT_TRUE(QTest::qWaitFor([&] { return QFile::exists(partial); }));
    EXPECT_EQ(report()["devices"][0]["kernels"], 1);
    finish();
    EXPECT_EQ(report()["devices"][0]["kernels"], 2);
    EXPECT_FALSE(QFile::exists(partial));
}

TEST_F(RecordCommand, TheProgramGetsEachSignalOnceWhoeverItWasSentTo)
{
    const int terminal = posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC);
    ASSERT_EQ(unlockpt(terminal), 0);
    process.setChildProcessModifier([terminal] {
        setsid();
        ioctl(ioctl(terminal, TIOCGPTPEER, O_RDWR), TIOCSCTTY, 0);
    });
    start("trap 'echo group' USR1; trap 'echo alone' USR2; trap 'echo hang-up; exit' HUP; "
          "echo ready; while :; do read -r line; done");
    const auto nextLine = [&] {
        return QTest::qWaitFor([&] { return process.canReadLine(); }) ? process.readLine() : "";
    };
    ASSERT_EQ(nextLine(), "ready\n");
    const auto recorder = static_cast<pid_t>(process.processId());
    for (int round = 0; round < 3; ++round) {
        kill(-recorder, SIGUSR1);
        EXPECT_EQ(nextLine(), "group\n");
        kill(recorder, SIGUSR2);
        EXPECT_EQ(nextLine(), "alone\n");
    }
    close(terminal);
    EXPECT_EQ(nextLine(), "hang-up\n");
    EXPECT_TRUE(QTest::qWaitFor([&] { return process.state() == QProcess::NotRunning; }));
}

TEST_F(RecordCommand, WaitsForEveryTaskOfALauncherAndJoinsTheirTraces)
{
    // Like srun, it gives each task the request. The second starts only once the first has ended.
    const QString launcher = folder.filePath("srun");
    test::writeFile(launcher, R"sh(echo '{"type":"hello"}'; read -r request
        for task in 0 1; do
            mkfifo "$0$task"; (printf '%s\n' "$request"; exec sleep 100) > "$0$task" &
            SLURM_PROCID=$task "$1" < "$0$task" | tail -n "+$((2 - task))"; kill $!
        done)sh");
    options = {"--via", "sh " + launcher};
    start(usesCuda + endsCleanly + "echo task $SLURM_PROCID; exit $((SLURM_PROCID * 3))");
    EXPECT_EQ(finish(), 3);
    EXPECT_EQ(process.readAllStandardOutput(), "task 0\ntask 1\n");
    EXPECT_EQ(report()["complete"], true);
    EXPECT_EQ(test::contentOf(file).count(R"("type":"kernel")"), 2);
}

TEST(Ranks, TheOnlyTaskOfAJobHasNoOthers)
{
    const auto hasOthers = [](const std::map<const char*, const char*>& variables) {
        for (const auto& [name, value] : variables)
            qputenv(name, value);
        const bool has = app::hasOtherRanks();
        for (const auto& [name, value] : variables)
            qunsetenv(name);
        return has;
    };
    EXPECT_FALSE(hasOthers({{"SLURM_PROCID", "0"}, {"SLURM_NTASKS", "1"}}));
    EXPECT_FALSE(
        hasOthers({{"SLURM_PROCID", "0"}, {"SLURM_NTASKS", "4"}, {"SLURM_STEP_NUM_TASKS", "1"}}));
    EXPECT_TRUE(hasOthers({{"RANK", "0"}, {"WORLD_SIZE", "8"}, {"SLURM_NTASKS", "1"}}));
    EXPECT_TRUE(hasOthers({{"PMIX_RANK", "0"}}));
}

TEST_F(RecordCommand, KeepsTheOldFileWhenThereIsNothingNew)
{
    start(usesCuda + endsCleanly);
    finish();
    start("true");
    EXPECT_EQ(finish(), 0);
    EXPECT_THAT(process.readAllStandardError().toStdString(), HasSubstr("never used CUDA"));
    EXPECT_EQ(test::streamscope({"record", "-o", file, "--", "/no/such/program"}).code, 2);
    EXPECT_EQ(test::streamscope({"record", "-o", "/no/such/folder/x", "--", "true"}).code, 2);
    EXPECT_EQ(test::streamscope({"record", "-o", file}).code, 2);
    EXPECT_EQ(report()["devices"][0]["kernels"], 1);
}

TEST_F(RecordCommand, ACrashInMidLineLeavesAnIncompleteTrace)
{
    start(usesCuda + R"(printf '{"type":"ker\n' >> "$STREAMSCOPE_TRACE_FILE"; )" + usesCuda +
          "kill -SEGV $$");
    EXPECT_EQ(finish(), 128 + SIGSEGV);
    EXPECT_EQ(report()["complete"], false);
    EXPECT_EQ(report()["devices"][0]["kernels"], 2);
}

TEST_F(RecordCommand, ForwardsSignalsAndLeavesATraceEvenIfKilledItself)
{
    for (const int signal : {SIGTERM, SIGKILL}) {
        QFile::remove(file);
        start("trap 'exit 9' TERM; " + usesCuda + "read -r line");
        ASSERT_TRUE(QTest::qWaitFor([&] { return QFile::exists(file); }));
        kill(static_cast<pid_t>(process.processId()), signal);
        EXPECT_TRUE(process.waitForFinished());
        EXPECT_EQ(process.exitStatus() == QProcess::NormalExit, signal == SIGTERM);
        EXPECT_EQ(report()["devices"][0]["kernels"], 1);
    }
}

TEST_F(RecordCommand, BehindACommandThatFailsKeepsTheOldFile)
{
    start(usesCuda + endsCleanly);
    finish();
    const QString worker = folder.filePath("worker");
    for (const auto& [answer, complaint] : {std::pair("echo trace AAAA; kill -9 $$", "was lost"),
                                            {"echo ended AAAA", "makes no sense"},
                                            {"yes | tr -d '\\n'", "was lost"},
                                            {R"(echo '{"type":"error"}')", "cannot record"}}) {
        QFile script(worker);
        ASSERT_TRUE(script.open(QFile::WriteOnly));
        script.write(QByteArray(R"(echo '{"type":"hello"}'; read -r request; )") + answer);
        script.close();
        const test::Outcome outcome = test::streamscope(
            {"record", "-o", file, "--via", "sh", "--worker", worker, "--", "true"});
        EXPECT_THAT(outcome.err, HasSubstr(complaint));
        EXPECT_NE(outcome.code, 0);
        EXPECT_EQ(report()["devices"][0]["kernels"], 1);
    }
}

using TraceAProgram = test::WindowFixture;

TEST_F(TraceAProgram, ShowsLiveOutputAndKeepsTheTraceAfterStop)
{
    QFile script(folder.filePath("my program"));
    ASSERT_TRUE(script.open(QFile::WriteOnly));
    script.write(
        ("#!/bin/sh\n" + usesCuda + R"(echo "<b>$1 $GREETING ${PWD##*/}"; sleep 100)").toUtf8());
    script.setPermissions(QFile::ReadOwner | QFile::ExeOwner);
    script.close();

    press(Qt::Key_T, Qt::ControlModifier);
    ui.type("program", "./my program");
    ui.type("arguments", "\"two words\"");
    ui.type("folder", folder.path());
    ui.type("environment", "GREETING=hello");
    QTest::mouseClick(&ui.find<QPushButton>("start"), Qt::LeftButton);
    const QString expected = "<b>two words hello " + QDir(folder.path()).dirName() + '\n';
    EXPECT_TRUE(QTest::qWaitFor(
        [&] { return ui.find<QPlainTextEdit>("output").toPlainText() == expected; }));
    QTest::mouseClick(&ui.find<QPushButton>("stop"), Qt::LeftButton);
    ui.settle();
    ASSERT_NE(ui.window.chart(), nullptr);
    EXPECT_EQ(ui.window.chart()->summary.title, "my program");
    EXPECT_THAT(ui.find<QLabel>("ending").text().toStdString(), HasSubstr("incomplete"));
}

TEST(NsysReport, IsConvertedByNsysWhereThatIsInstalled)
{
    const QTemporaryDir folder;
    const auto write = [&](const QString& name, const QByteArray& content) {
        QFile file(folder.filePath(name));
        ASSERT_TRUE(file.open(QFile::WriteOnly) && file.write(content) > 0 &&
                    file.setPermissions(QFile::ReadOwner | QFile::ExeOwner));
    };
    write("report", "NVIDIA Tegra Profiler Report");
    write("nsys", "#!/bin/sh\necho \"too new: $1 $6\"; exit 1");
    const QByteArray path = qgetenv("PATH");
    qputenv("PATH", QFile::encodeName(folder.path()));
    const test::Outcome outcome = test::streamscope({"report", folder.filePath("report")});
    qputenv("PATH", path);
    EXPECT_EQ(outcome.code, 2);
    EXPECT_THAT(outcome.err,
                HasSubstr("too new: export " + folder.filePath("report").toStdString()));
}

} // namespace
