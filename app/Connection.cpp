#include "app/Connection.h"

#include <QFile>
#include <QRegularExpression>
#include <fmt/format.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <csignal>

namespace app {
namespace {

using core::Error;
using core::Fault;

constexpr const char* bareWorker = "streamscope-worker";
constexpr qsizetype longestBanner = core::MiB;
constexpr qsizetype longestComplaint = 4000;

bool says(const QByteArray& output, const char* pattern)
{
    return QString::fromUtf8(output.right(longestComplaint))
        .contains(QRegularExpression(pattern, QRegularExpression::CaseInsensitiveOption));
}

/// Our own worker's path suits a shared file system, and the bare name any other machine. ssh
/// hands the path to a second shell and srun does not, so no quoting would suit both.
QStringList workersToTry(const core::Remote& remote, const QString& local)
{
    if (!remote.worker.empty())
        return {QString::fromStdString(remote.worker)};
    static const QRegularExpression special(R"([^\w/.+@:, \x{80}-\x{10FFFF}-])");
    if (!QFile::exists(local) || local.contains(special))
        return {bareWorker};
    return local.contains(' ') ? QStringList{bareWorker, local} : QStringList{local, bareWorker};
}

class Attempt {
public:
    Attempt(const core::Remote& remote, const QString& worker)
        : m_command(core::printable(remote.command, 60)), m_worker(worker.toUtf8())
    {
        // Without a terminal, a prompt fails at once instead of waiting where nobody can see it.
        m_process->setChildProcessModifier([] {
            setsid();
            prctl(PR_SET_PDEATHSIG, SIGTERM);
        });
        m_process->start(
            "/bin/sh",
            {"-c", "exec env " + QString::fromStdString(remote.command) + R"( "$0")", worker});
        m_process->waitForStarted();
    }

    ~Attempt()
    {
        if (m_process)
            disconnect(*m_process);
    }

    Attempt(const Attempt&) = delete;
    Attempt& operator=(const Attempt&) = delete;

    /// Empty if the command ended first.
    std::optional<Connection> awaitGreeting(const core::Progress& progress)
    {
        for (std::string shown; true;) {
            const bool ended = m_process->state() == QProcess::NotRunning;
            m_process->waitForReadyRead(20);
            m_banner += m_process->readAllStandardOutput();
            m_complaints =
                (m_complaints + m_process->readAllStandardError()).right(longestComplaint);
            if (const qsizetype greeting = m_banner.indexOf(greetingStart); greeting >= 0)
                return Connection{std::move(m_process), m_banner.mid(greeting)};
            if (ended)
                return std::nullopt;
            constexpr const char* prompt =
                R"((password|passphrase|passcode|verification code)[^\n]*: ?\z|\(yes/no[^\n]*\? ?\z)";
            if (says(m_banner, prompt) || says(m_complaints, prompt))
                throw needsPassword();
            if (m_banner.size() > longestBanner)
                throw Error(Fault::NoWorker,
                            fmt::format("'{}' prints on and on without starting the worker. It "
                                        "must run the program that is put after it.",
                                        m_command));

            const std::string said = lastLine(m_complaints);
            const std::string state =
                says(m_complaints, "queued|waiting for resources")
                    ? "Waiting in the queue: " + said
                    : fmt::format("Waiting for {}{}{}", m_command, said.empty() ? "" : ": ", said);
            progress.throwIfCancelled();
            if (std::exchange(shown, state) != state)
                progress.report(0, state);
        }
    }

    bool lacksWorker() const
    {
        // env exits with 127 too when it is the user's command that is missing.
        const bool commandMissing =
            m_complaints.startsWith("env:") && !says(m_complaints, "worker");
        // csh and tcsh exit with 1, and name the path and the reason in the user's language.
        const bool isFromCsh = m_process->exitCode() == 1 && !says(m_complaints, "GLIBC") &&
                               ('\n' + m_complaints).contains('\n' + m_worker + ": ");
        return !commandMissing && (m_process->exitCode() == 127 || isFromCsh ||
                                   says(m_complaints, "execve[^\n]*No such file"));
    }

    Error failure() const
    {
        const std::string last = lastLine(m_complaints.isEmpty() ? m_banner : m_complaints);
        const std::string said =
            last.empty() ? "" : fmt::format(" It said: {}{}", last, last.ends_with('.') ? "" : ".");
        if (says(m_complaints, "Host key verification failed"))
            return {Fault::NoWorker,
                    fmt::format("ssh does not know that machine's key, or the key has changed. Run "
                                "'{}' once in a terminal and check it.",
                                m_command)};
        if (says(m_complaints, R"(Permission denied \(|password is required|terminal is required)"))
            return needsPassword();
        if (says(m_complaints, "error while loading shared libraries|GLIBC"))
            return {Fault::NoWorker,
                    fmt::format("The worker cannot run on that machine.{} Unpack the Streamscope "
                                "package there, or build it there.",
                                said)};
        if (lacksWorker()) {
            return {Fault::NoWorker,
                    fmt::format("'{}' found no streamscope-worker.{} Unpack the same Streamscope "
                                "package on that machine, and put its bin "
                                "folder on the PATH or give the worker's path (--worker).",
                                m_command, said)};
        }
        return {Fault::NoWorker, fmt::format("'{}' ended before the worker started.{} Check that "
                                             "the command works in a terminal.",
                                             m_command, said)};
    }

private:
    Error needsPassword() const
    {
        return {Fault::NoWorker,
                fmt::format("'{}' asks for a password or refuses the login, and Streamscope cannot "
                            "type one. Use a key (ssh-copy-id, "
                            "ssh-add), or log in first with ssh's ControlMaster on.",
                            m_command)};
    }

    std::string m_command;
    QByteArray m_worker;
    std::unique_ptr<QProcess> m_process = std::make_unique<QProcess>();
    QByteArray m_banner;
    QByteArray m_complaints;
};

} // namespace

Connection connectTo(const core::Remote& remote, const QString& localWorker,
                     const core::Progress& progress)
{
    for (QStringList workers = workersToTry(remote, localWorker); true;) {
        Attempt attempt(remote, workers.takeFirst());
        if (std::optional<Connection> connection = attempt.awaitGreeting(progress))
            return std::move(*connection);
        if (workers.isEmpty() || !attempt.lacksWorker())
            throw attempt.failure();
    }
}

void disconnect(QProcess& process)
{
    const auto group = static_cast<pid_t>(process.processId());
    if (group <= 0)
        return;
    process.closeWriteChannel();
    kill(-group, SIGTERM);
    if (!process.waitForFinished(700)) {
        kill(-group, SIGKILL);
        process.waitForFinished();
    }
}

std::string lastLine(const QByteArray& output)
{
    return core::printable(output.trimmed().split('\n').last().trimmed().toStdString());
}

} // namespace app
