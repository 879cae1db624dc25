#include "app/WorkerClient.h"

#include "app/Connection.h"
#include "core/input/Lines.h"

#include <QDeadlineTimer>
#include <QFile>
#include <fmt/format.h>

#include <csignal>
#include <cstring>

namespace app {

using core::Error;
using core::Fault;

void WorkerClient::start(const core::Progress& progress)
{
    m_killed = false;
    m_complaints.clear();
    if (!m_remote.command.empty()) {
        Connection connection = connectTo(m_remote, m_options.program, progress);
        m_process = std::move(connection.process);
        m_received = connection.received;
        return;
    }
    if (!QFile::exists(m_options.program))
        throw Error(Fault::NoWorker, builtWithoutCuda);
    m_process = std::make_unique<QProcess>();
    m_process->start(m_options.program, m_options.arguments);
    if (!m_process->waitForStarted()) {
        throw Error(Fault::NoWorker,
                    fmt::format("The GPU worker could not start ({}). Install Streamscope again.",
                                m_process->errorString().toStdString()));
    }
}

void WorkerClient::stop()
{
    if (!m_process)
        return;
    if (!m_remote.command.empty())
        disconnect(*m_process);
    // A running kernel cannot be interrupted, so the process has to go.
    m_process->kill();
    m_process->waitForFinished();
    m_process.reset();
}

Error WorkerClient::deathNotice()
{
    const std::string lastWords = lastLine(m_complaints);
    const std::string said =
        lastWords.empty() ? "" : " It said: " + lastWords + (lastWords.ends_with('.') ? "" : ".");
    if (!m_remote.command.empty()) {
        return {Fault::WorkerCrashed,
                fmt::format("The connection through '{}' was lost, or the worker there ended.{} "
                            "Run again to connect anew.",
                            core::printable(m_remote.command, 60), said)};
    }
    const int code = m_process->exitCode();
    constexpr int loaderFailed = 127;
    if (m_process->exitStatus() == QProcess::NormalExit && code == loaderFailed) {
        return {Fault::NoWorker, "The GPU worker lacks a library." + said +
                                     " Install the CUDA toolkit with CUPTI, and build again."};
    }
    if (m_process->exitStatus() == QProcess::CrashExit && code == SIGKILL) {
        return {Fault::WorkerCrashed, "The system killed the GPU worker, most likely for lack of "
                                      "memory. Choose less data, and run again."};
    }
    const std::string how = m_process->exitStatus() == QProcess::CrashExit
                                ? fmt::format("crashed ({})", strsignal(code))
                                : fmt::format("stopped with exit code {}", code);
    return {Fault::WorkerCrashed,
            fmt::format("The GPU worker {}.{} Run again to start a fresh one.", how, said)};
}

core::Reply WorkerClient::await(const core::Progress& progress, const core::Preview& preview)
{
    constexpr int cancelCheckMs = 20;
    constexpr qsizetype keptComplaints = 2000;
    core::LineSplitter lines;
    core::ReplyReader reader(progress, preview);
    QDeadlineTimer silence(m_options.patience);
    while (true) {
        progress.throwIfCancelled();
        if (m_process->bytesAvailable() == 0)
            m_process->waitForReadyRead(cancelCheckMs);
        m_complaints = (m_complaints + m_process->readAllStandardError()).right(keptComplaints);
        const QByteArray bytes = std::exchange(m_received, {}) + m_process->readAllStandardOutput();
        m_heard |= !bytes.isEmpty();
        bool inReader = false;
        try {
            lines.feed({bytes.begin(), bytes.end()}, [&](std::string_view line) {
                inReader = true;
                reader.feed(line);
                inReader = false;
                silence.setRemainingTime(m_options.patience);
            });
        } catch (const Error& error) {
            if (inReader && error.fault() != Fault::WorkerGarbled)
                throw;
            throw Error(Fault::WorkerGarbled,
                        fmt::format("The GPU worker's answer makes no sense. {} Run again; if it "
                                    "recurs, install Streamscope again.",
                                    error.what()));
        }
        if (const auto& reply = reader.reply())
            return *reply;
        if (bytes.isEmpty() && m_process->state() == QProcess::NotRunning)
            throw deathNotice();
        if (silence.hasExpired()) {
            const std::chrono::nanoseconds waited = m_options.patience;
            throw Error(Fault::WorkerHung,
                        fmt::format("The GPU worker gave no sign of life for {} and was stopped. "
                                    "Run again; if it recurs, check the GPU with nvidia-smi.",
                                    core::formatDuration(waited.count())));
        }
    }
}

core::Reply WorkerClient::ask(const core::Request& request, const core::Progress& progress)
{
    if (m_killed || m_remote != request.remote)
        stop();
    m_remote = request.remote;
    const bool warm = m_process != nullptr;
    try {
        return askOnce(request, progress);
    } catch (const Error& error) {
        // A worker that was killed while idle can take seconds to go, and looks alive until then.
        // If it never spoke of this request, that is not the request's fault.
        if (!warm || m_heard || error.fault() != Fault::WorkerCrashed)
            throw;
    }
    stop();
    return askOnce(request, progress);
}

core::Reply WorkerClient::askOnce(const core::Request& request, const core::Progress& progress)
{
    m_heard = false;
    try {
        if (!m_process)
            start(progress);
        m_process->write(QByteArray::fromStdString(core::requestLine(request)));
        core::Reply reply = await(progress, request.preview);
        if (request.calibrate          ? !reply.profile
            : request.workload.empty() ? reply.devices.empty()
                                       : !reply.trace) {
            throw Error(Fault::WorkerGarbled, "The GPU worker answered another question than it "
                                              "was asked. Install Streamscope again.");
        }
        return reply;
    } catch (const Error& error) {
        // After a CUDA error the context is beyond use, so only a refusal leaves the worker alive.
        // The driver can take seconds to let a process go, so waiting is left to the next request.
        constexpr std::array refusals{Fault::BadInput, Fault::GpuMemory, Fault::HostMemory,
                                      Fault::MissingLibrary};
        m_killed = std::ranges::count(refusals, error.fault()) == 0 && m_process;
        if (m_killed && m_remote.command.empty())
            m_process->kill();
        else if (m_killed)
            disconnect(*m_process);
        throw;
    }
}

} // namespace app
