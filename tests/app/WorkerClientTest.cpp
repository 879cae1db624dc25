// The client against shell scripts that misbehave as a worker might.

#include "app/WorkerClient.h"
#include "core/formats/TraceWriter.h"
#include "tests/support/Samples.h"

#include <QFile>
#include <QTemporaryDir>
#include <QThread>

#include <csignal>

namespace {

using namespace std::chrono_literals;
using core::Fault;
using test::fails;

class Client : public testing::Test {
protected:
    void SetUp() override
    {
        QFile file(folder.filePath("trace"));
        ASSERT_TRUE(file.open(QFile::WriteOnly));
        core::writeTrace(test::pipelineTrace(), [&](std::string_view line) {
            file.write(QByteArrayView(line).toByteArray());
        });
    }

    /// The first worker does `misdeed` when asked. Later ones answer properly.
    void start(const QString& misdeed, std::chrono::milliseconds patience = 60s)
    {
        const QString script = R"(cd "$0"; echo $$ > pid
            while read -r request; do
                if [ -e once ]; then cat trace; else touch once; )" +
                               misdeed + "; fi\ndone";
        client = std::make_unique<app::WorkerClient>(
            app::WorkerOptions{"/bin/sh", {"-c", script, folder.path()}, patience});
    }

    auto asking()
    {
        return [this] { return client->ask({"pipeline"}, progress); };
    }

    void expectFailureThenRecovery(Fault fault, const std::string& words)
    {
        EXPECT_THAT(asking(), fails(fault, words));
        progress = {};
        EXPECT_EQ(asking()().trace->operations.size(), 9U);
    }

    int pid() const
    {
        QFile file(folder.filePath("pid"));
        return file.open(QFile::ReadOnly) ? file.readAll().trimmed().toInt() : 0;
    }

    QTemporaryDir folder;
    core::Progress progress;
    std::unique_ptr<app::WorkerClient> client;
};

TEST_F(Client, KeepsTheWorkerWarmAndEndsItWithItself)
{
    start(R"(echo '{"type":"progress","fraction":0.5,"stage":"Half"}'; cat trace)");
    std::string stage;
    progress.listener = [&](double, const std::string& told) { stage = told; };
    EXPECT_EQ(asking()().trace->baselineName, "1 stream");
    EXPECT_EQ(stage, "Half");
    const int first = pid();
    asking()();
    ASSERT_EQ(pid(), first);
    client.reset();
    EXPECT_NE(kill(first, 0), 0);
}

TEST_F(Client, SurvivesACrashInTheMiddleOfATrace)
{
    start("head -c 900 trace; echo 'last words' >&2; ulimit -c 0; kill -SEGV $$");
    expectFailureThenRecovery(Fault::WorkerCrashed, "crashed (Segmentation fault). It said: last");
}

TEST_F(Client, BlamesMemoryForAKill)
{
    start("kill -KILL $$");
    expectFailureThenRecovery(Fault::WorkerCrashed, "lack of memory");
}

TEST_F(Client, DoesNotBlameARequestForAWorkerThatWasAlreadyDying)
{
    start("cat trace; read -r next; kill -KILL $$");
    asking()();
    const int first = pid();
    EXPECT_NE(asking()().trace, nullptr);
    EXPECT_NE(pid(), first);
}

TEST_F(Client, ReplacesAWorkerThatDiedWhileIdle)
{
    start("cat trace; exit");
    asking()();
    QThread::msleep(50);
    EXPECT_NE(asking()().trace, nullptr);
}

TEST_F(Client, ReportsAWarmWorkerThatCrashesAtItsWork)
{
    start(R"(cat trace; read -r next; echo '{"type":"progress"}'; kill -KILL $$)");
    asking()();
    expectFailureThenRecovery(Fault::WorkerCrashed, "killed");
}

TEST_F(Client, SurvivesAHang)
{
    start("read -r never", 1s);
    expectFailureThenRecovery(Fault::WorkerHung, "no sign of life");
}

TEST_F(Client, SurvivesRubbish)
{
    start("echo 'Segmentation <b>fault'");
    expectFailureThenRecovery(Fault::WorkerGarbled, "makes no sense");
}

TEST_F(Client, SurvivesALineWithoutEnd)
{
    start("exec cat /dev/zero");
    expectFailureThenRecovery(Fault::WorkerGarbled, "makes no sense");
}

TEST_F(Client, SurvivesTheWrongAnswer)
{
    start(R"(echo '{"type":"devices","devices":[]}')");
    expectFailureThenRecovery(Fault::WorkerGarbled, "another question");
}

TEST_F(Client, PassesOnTheWorkersOwnError)
{
    start(R"(echo '{"type":"error","fault":"gpu-memory","message":"Too big."}')");
    expectFailureThenRecovery(Fault::GpuMemory, "Too big.");
}

TEST_F(Client, UsesTheSameWorkerAfterARefusal)
{
    start(R"(echo '{"type":"error","fault":"bad-input","message":"No."}')");
    EXPECT_THAT(asking(), fails(Fault::BadInput, "No."));
    const int first = pid();
    EXPECT_NE(asking()().trace, nullptr);
    EXPECT_EQ(pid(), first);
}

TEST_F(Client, RefusesAWorkerOfAnotherRelease)
{
    start(R"(echo '{"type":"hello","protocol":99,"version":"9.0"}')");
    expectFailureThenRecovery(Fault::NoWorker, "from Streamscope 9.0");
}

TEST_F(Client, CancelsAWorkerThatNeverAnswers)
{
    start(R"(echo '{"type":"progress"}'; read -r never)");
    const std::stop_source cancel;
    progress = {[&](double, const std::string&) { cancel.request_stop(); }, cancel.get_token()};
    expectFailureThenRecovery(Fault::Cancelled, "");
}

TEST_F(Client, SaysHowToAddAMissingWorker)
{
    client = std::make_unique<app::WorkerClient>(app::WorkerOptions{folder.filePath("none")});
    EXPECT_THAT(asking(), fails(Fault::NoWorker, "install the CUDA toolkit"));
}

} // namespace
