// A worker behind a command: shell scripts, and a real OpenSSH server on loopback.

#include "app/WorkerThread.h"
#include "tests/support/Command.h"
#include "tests/support/WindowFixture.h"

#include <netinet/in.h>
#include <unistd.h>

namespace {

using core::Fault;
using test::fails;
using testing::HasSubstr;

class Remote : public test::WindowFixture {
protected:
    std::string write(const QString& name, const std::string& content) const
    {
        QFile file(folder.filePath(name));
        EXPECT_TRUE(file.open(QFile::WriteOnly) &&
                    file.write(QByteArray::fromStdString(content)) >= 0);
        file.setPermissions(QFile::ReadOwner | QFile::WriteOwner | QFile::ExeOwner);
        return file.fileName().toStdString();
    }

    std::string script(const QString& name, const std::string& body) const
    {
        return write(name, "#!/bin/sh\n" + body);
    }

    /// A worker with one GPU, which does `onRun` when asked for a workload.
    std::string worker(const std::string& onRun = "") const
    {
        return script("worker",
                      "echo '" + core::helloLine() +
                          "' | head -n 1\nwhile read -r request; do case $request in *pipeline*) " +
                          onRun + ";; *) printf '%s' '" + core::devicesLine({{.name = "Far GPU"}}) +
                          "';; esac; done");
    }

    auto asking(const core::Remote& remote, const char* workload = "")
    {
        return [=, this] { return client.ask({.workload = workload, .remote = remote}, progress); };
    }

    app::WorkerClient client;
    std::vector<std::string> states;
    core::Progress progress{[this](double, const std::string& state) { states.push_back(state); }};
};

TEST_F(Remote, WaitsInAQueueAndSkipsBanners)
{
    const std::string queue =
        script("srun", "printf 'Welcome!\\n{not json'; echo 'srun: job 5 queued and waiting for "
                       "resources' >&2; sleep 0.2; exec \"$@\"");
    EXPECT_EQ(asking({queue, worker()})().devices.at(0).name, "Far GPU");
    EXPECT_THAT(states, testing::Contains(
                            "Waiting in the queue: srun: job 5 queued and waiting for resources"));
}

TEST_F(Remote, NamesEachWayThatConnectingFails)
{
    EXPECT_THAT(asking({"env", "/no/such/worker"}),
                fails(Fault::NoWorker, "found no streamscope-worker"));
    EXPECT_THAT(asking({"no-such-command"}),
                fails(Fault::NoWorker, "ended before the worker started"));
    EXPECT_THAT(asking({script("asks", "printf 'Password: ' >&2; read -r word")}),
                fails(Fault::NoWorker, "asks for a password"));
    EXPECT_THAT(asking({"yes"}), fails(Fault::NoWorker, "prints on and on"));
    EXPECT_THAT(
        asking(
            {"env",
             script("old",
                    R"(echo '{"type":"hello","protocol":1,"version":"0.0.1"}'; read -r request)")}),
        fails(Fault::NoWorker, "from Streamscope 0.0.1"));
    EXPECT_EQ(test::streamscope({"device", "--via", "false"}).code, 3);
}

TEST_F(Remote, FallsBackToTheWorkerOnThePathThere)
{
    for (const auto& [shell, lack] :
         {std::pair("bash", "exit 127"),
          {"tcsh", "echo \"$1: Befehl nicht gefunden.\" >&2; exit 1"}}) {
        const std::string only =
            script(shell, std::string("[ \"$1\" = streamscope-worker ] || { ") + lack +
                              "; }; exec " + worker());
        EXPECT_EQ(asking({only})().devices.size(), 1U) << shell;
    }
}

TEST_F(Remote, TheWindowConnectsCancelsAndComesBack)
{
    app::WorkerThread thread;
    test::WindowDriver window(std::ref(thread));
    auto& menu = window.find<QComboBox>("run-on");
    const auto connect = [&](const std::string& command) {
        QTimer typist;
        whenDialogOpens(typist, [&](QWidget& dialog) {
            test::part<QLineEdit>(dialog, "command").setText(QString::fromStdString(command));
            QTest::keyClick(&dialog, Qt::Key_Return);
        });
        QTest::keyClick(&menu, Qt::Key_End);
    };
    const std::string given = folder.filePath("given up").toStdString();
    connect(script("queue", "trap 'touch \"" + given + "\"' TERM; echo queued >&2; sleep 100"));
    EXPECT_TRUE(QTest::qWaitFor(
        [&] { return window.find<QLabel>("status").text().startsWith("Waiting in the queue"); }));
    window.clickRun();
    EXPECT_THAT(window.banner("info"), HasSubstr("cancelled"));
    EXPECT_TRUE(QTest::qWaitFor([&] { return QFile::exists(QString::fromStdString(given)); }));

    connect(script("far", "exec " + worker()));
    window.settle();
    EXPECT_EQ(window.find<QLabel>("device-name").text(), "Far GPU");
    EXPECT_TRUE(window.find<QPushButton>("run").isEnabled());
    QTest::keyClick(&menu, Qt::Key_Down);
    window.settle();
    EXPECT_THAT(menu.itemText(0).toStdString(), HasSubstr("this computer"));
}

int freePort()
{
    sockaddr_in address{
        .sin_family = AF_INET, .sin_port = 0, .sin_addr = {htonl(INADDR_LOOPBACK)}, .sin_zero = {}};
    socklen_t size = sizeof address;
    const int probe = socket(AF_INET, SOCK_STREAM, 0);
    if (probe < 0)
        return 0;
    const bool bound = bind(probe, reinterpret_cast<sockaddr*>(&address), size) == 0 &&
                       getsockname(probe, reinterpret_cast<sockaddr*>(&address), &size) == 0;
    close(probe);
    return bound ? ntohs(address.sin_port) : 0;
}

TEST_F(Remote, WorksThroughARealOpenSshServer)
{
    if (!QFile::exists("/usr/sbin/sshd"))
        GTEST_SKIP() << "openssh-server is not installed";
    for (const char* key : {"host", "user"})
        ASSERT_EQ(QProcess::execute("ssh-keygen",
                                    {"-q", "-t", "ed25519", "-N", "", "-f", folder.filePath(key)}),
                  0);
    const std::string home = folder.path().toStdString();
    const std::string port = std::to_string(freePort());
    const std::string settings =
        write("sshd_config", "ListenAddress 127.0.0.1:" + port + "\nHostKey " + home +
                                 "/host\nAuthorizedKeysFile " + home +
                                 "/user.pub\nStrictModes no\nPidFile none\nBanner " +
                                 write("banner", "Authorised users only.\n") + '\n');
    QDir().mkpath("/run/sshd"); // a server run by root insists on it
    QProcess server;
    server.setReadChannel(QProcess::StandardError);
    server.start("/usr/sbin/sshd", {"-D", "-e", "-f", QString::fromStdString(settings)});
    ASSERT_TRUE(server.waitForReadyRead());
    ASSERT_THAT(server.readAll().toStdString(), HasSubstr("listening"));

    const auto ssh = [&](const std::string& options) {
        return "SSH_ASKPASS_REQUIRE=never ssh -F none -o IdentitiesOnly=yes -o IdentityAgent=none "
               "-o UserKnownHostsFile=" +
               home + "/known -p " + port + ' ' + options + " 127.0.0.1";
    };
    const std::string withKey = ssh("-o StrictHostKeyChecking=accept-new -i " + home + "/user");
    EXPECT_THAT(asking({ssh("-o PubkeyAuthentication=no")}),
                fails(Fault::NoWorker, "does not know that machine's key"));
    EXPECT_THAT(asking({withKey, "/no/such/worker"}),
                fails(Fault::NoWorker, "found no streamscope-worker"));
    EXPECT_THAT(asking({ssh("-o PubkeyAuthentication=no -o PreferredAuthentications=publickey")}),
                fails(Fault::NoWorker, "asks for a password"));

    const std::string recording = "gzip -dc " TEST_DATA "/format-1.0.sstrace.gz";
    EXPECT_EQ(asking({withKey, worker(recording)}, "pipeline")().trace->operations.size(), 6U);
    const core::Remote dropping{withKey + " exec", worker("kill -KILL $PPID; exit")};
    EXPECT_THAT(asking(dropping, "pipeline"), fails(Fault::WorkerCrashed, "connection"));
    EXPECT_EQ(asking(dropping)().devices.size(), 1U) << "the next request connects anew";

    if (QFile::exists(app::workerProgram())) {
        const test::Outcome real = test::streamscope(
            {"device", "--via", QString::fromStdString(withKey + " CUDA_VISIBLE_DEVICES=-1")});
        EXPECT_THAT(real.err, HasSubstr("NVIDIA driver")) << "only the real worker can say that";
        const test::Outcome recorded = test::streamscope(
            {"record", "-o", folder.filePath("trace"), "--via", QString::fromStdString(withKey),
             "--", QCoreApplication::applicationDirPath() + "/stand-in-subject", "_exit",
             "two words; $HOME"});
        EXPECT_EQ(recorded.code, 7) << recorded.err;
        EXPECT_EQ(test::streamscope({"report", folder.filePath("trace"), "--json"})
                      .json()["devices"][0]["kernels"],
                  3);
    }
    server.terminate();
    server.waitForFinished();
}

} // namespace
