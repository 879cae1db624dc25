#include "app/RemoteRecording.h"

#include "app/Connection.h"
#include "app/Installation.h"
#include "app/Ranks.h"
#include "app/Rerunning.h"
#include "ui/Saving.h"

#include <QDeadlineTimer>
#include <QRandomGenerator>
#include <QScopeGuard>
#include <QTemporaryDir>
#include <fmt/format.h>
#include <nlohmann/json.hpp>
#include <unistd.h>

#include <iostream>
#include <thread>

namespace core {
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ProgramSpec, command, folder, environment, withLines,
                                   onlyProfilerRange, withRates)
} // namespace core

namespace app {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(RecordingOutcome, exitCode, ending, saved, complete, problems)

namespace {

/// srun mixes its tasks' lines unless they are under 1,024 bytes.
constexpr qsizetype bytesInALine = 720;
constexpr qsizetype longestAnswer = 128 * core::KiB;
/// For a task that has not greeted yet, once all others have ended and the command has not.
constexpr int lateTaskMs = 5000;
/// JSON's strings hold only Unicode, so the command is also sent as lists of bytes.
constexpr const char* exactCommand = "commandBytes";
/// Only a request for several runs has it.
constexpr const char* rerunsKey = "reruns";

QByteArray asJson(const nlohmann::json& value)
{
    return QByteArray::fromStdString(
        value.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace));
}

/// The last line is never a full one.
void sendToClient(const char* word, const QByteArray& bytes)
{
    static const QByteArray task =
        ownRank().toLatin1() + '-' + QByteArray::number(QRandomGenerator::system()->generate());
    for (qsizetype from = 0; from <= bytes.size(); from += bytesInALine) {
        // One write for each line keeps it whole in a pipe that tasks share.
        std::cout << (word + (':' + task) + ' ' + bytes.mid(from, bytesInALine).toBase64() + '\n')
                         .toStdString()
                  << std::flush;
    }
}

/// Reads the other side's lines until all its tasks have said how their programs ended.
class Receiver {
public:
    Receiver(const core::Remote& remote, const ui::ProgramWatch& watch)
        : m_command(core::printable(remote.command, 60)), m_watch(watch)
    {
    }

    void receive(const Connection& connection, const core::Progress& progress)
    {
        QProcess& process = *connection.process;
        m_greeted = connection.received.count(greetingStart);
        QDeadlineTimer patience;
        for (bool hasStopped = false, hasEnded = false; !hasEnded;) {
            hasEnded = process.state() == QProcess::NotRunning;
            process.waitForReadyRead(20);
            while (process.canReadLine())
                take(process.readLine().trimmed());
            m_complaints = (m_complaints + process.readAllStandardError()).right(2000);
            if (!haveAllEnded())
                patience.setRemainingTime(lateTaskMs);
            hasEnded |= patience.hasExpired() || process.bytesAvailable() > longestAnswer;
            progress.throwIfCancelled();
            if (m_watch.stop.stop_requested() && !std::exchange(hasStopped, true))
                process.write("stop\n");
        }
        if (!haveAllEnded() && std::ranges::none_of(m_tasks, hasSaved))
            throw core::Error(core::Fault::WorkerCrashed,
                              fmt::format("The connection through '{}' was lost before the "
                                          "trace came back. {} Record again.",
                                          m_command, lastLine(m_complaints)));
    }

    RecordingOutcome save(const QString& path)
    {
        RecordingOutcome all{.ending = {}, .complete = haveAllEnded(), .problems = {}};
        if (!all.complete)
            all.problems.push_back(
                fmt::format("A task of '{}' was lost, so the trace is marked incomplete. {}",
                            m_command, lastLine(m_complaints)));
        std::vector<core::RankFile> files;
        for (auto& [name, task] : m_tasks) {
            task.trace.close();
            if (!task.outcome)
                continue;
            const RecordingOutcome& one = *task.outcome;
            if (one.exitCode >= all.exitCode)
                std::tie(all.exitCode, all.ending) = std::tie(one.exitCode, one.ending);
            // A task may never use the GPU, but one that failed before it did is missing.
            all.complete &= one.saved ? one.complete : one.exitCode == 0;
            for (const std::string& problem : one.problems)
                all.problems.push_back(
                    m_tasks.size() == 1
                        ? problem
                        : fmt::format("Task {}: {}",
                                      core::printable(name.substr(0, name.find('-'))), problem));
            if (one.saved)
                files.push_back({task.trace.fileName().toStdString()});
        }
        constexpr int runFailed = 4;
        all.exitCode = all.exitCode == 0 && !haveAllEnded() ? runFailed : all.exitCode;
        all.saved = !files.empty();
        if (all.saved && std::max(m_greeted, std::ssize(m_tasks)) == 1) {
            ui::copyTrace(QString::fromStdString(files.front().path), path);
        } else if (all.saved) {
            core::Trace joined = core::openTogether(files);
            joined.loss.cutShort |= !all.complete;
            ui::saveTrace(joined, path);
        }
        return all;
    }

private:
    struct Task {
        QFile trace;
        QByteArray ending;
        std::optional<RecordingOutcome> outcome;
    };
    using Tasks = std::map<std::string, Task>;

    static bool hasSaved(const Tasks::value_type& task)
    {
        return task.second.outcome && task.second.outcome->saved;
    }

    bool haveAllEnded() const
    {
        return std::ranges::count_if(m_tasks, [](const auto& task) {
                   return task.second.outcome.has_value();
               }) >= std::max(m_greeted, std::ssize(m_tasks));
    }

    void take(const QByteArray& line)
    {
        // The worker of a release that cannot record takes the request for a damaged one.
        if (line.startsWith(R"({"type":"error")"))
            throw core::Error(core::Fault::NoWorker,
                              fmt::format("The Streamscope behind '{}' cannot record a program. "
                                          "Unpack this release there.",
                                          m_command));
        m_greeted += line.count(greetingStart);
        const QByteArrayList parts = line.split(' ');
        const QByteArrayList label = parts.first().split(':');
        const QByteArray& word = label.first();
        const QByteArray bytes = QByteArray::fromBase64(parts.value(1));
        if (word == "output")
            m_watch.output(bytes);
        if (word == "refused")
            core::refuse(core::printable(bytes.toStdString(), 400));
        if (word != "trace" && word != "ended")
            return;
        Task& task = m_tasks[label.value(1).toStdString()];
        if (word == "trace")
            append(task.trace, bytes);
        else if (task.ending += bytes; bytes.size() != bytesInALine)
            task.outcome = outcomeIn(task.ending);
    }

    void append(QFile& trace, const QByteArray& bytes)
    {
        if (!trace.isOpen())
            trace.setFileName(m_scratch.filePath(QString::number(m_files++)));
        if (!(trace.isOpen() || trace.open(QFile::WriteOnly | QFile::Unbuffered)) ||
            trace.write(bytes) != bytes.size())
            ui::cannotSave(trace.fileName(), trace.errorString().toStdString());
    }

    RecordingOutcome outcomeIn(const QByteArray& text) const
    try {
        auto outcome = nlohmann::json::parse(text.toStdString()).get<RecordingOutcome>();
        outcome.ending = core::printable(outcome.ending, 400);
        for (std::string& problem : outcome.problems)
            problem = core::printable(problem, 400);
        return outcome;
    } catch (const nlohmann::json::exception&) {
        throw core::Error(
            core::Fault::WorkerGarbled,
            fmt::format("The answer through '{}' makes no sense. Unpack this release there.",
                        m_command));
    }

    std::string m_command;
    const ui::ProgramWatch& m_watch;
    QTemporaryDir m_scratch;
    int m_files = 0;
    Tasks m_tasks; ///< by name: the rank if there is one, a hyphen and a random number
    std::ptrdiff_t m_greeted = 0;
    QByteArray m_complaints;
};

} // namespace

RecordingOutcome recordRemotely(const core::ProgramSpec& spec, const QString& path,
                                const ui::ProgramWatch& watch, const core::Progress& progress)
{
    // Stop must also end the wait in a queue.
    const Connection connection =
        connectTo(spec.remote, workerProgram(), {progress.listener, watch.stop});
    const auto hangUp = qScopeGuard([&] { disconnect(*connection.process); });
    nlohmann::json request = spec;
    if (spec.purpose != core::Purpose::Record)
        request[rerunsKey] = std::tie(spec.purpose, spec.mostOperations, spec.causes, spec.rounds);
    for (const std::string& word : spec.command)
        request[exactCommand].push_back(std::vector<std::uint8_t>(word.begin(), word.end()));
    connection.process->write(QByteArray::fromStdString(std::string(core::recordRequest)) +
                              asJson(request) + '\n');
    Receiver receiver(spec.remote, watch);
    receiver.receive(connection, progress);
    return receiver.save(path);
}

void recordForClient(const std::string& request)
try {
    const nlohmann::json fields = nlohmann::json::parse(request);
    auto spec = fields.get<core::ProgramSpec>();
    for (std::size_t i = 0; const std::vector<std::uint8_t>& word :
                            fields.value(exactCommand, std::vector<std::vector<std::uint8_t>>()))
        spec.command.at(i++).assign(word.begin(), word.end());
    if (fields.contains(rerunsKey))
        std::tie(spec.purpose, spec.mostOperations, spec.causes, spec.rounds) =
            fields[rerunsKey]
                .get<std::tuple<core::Purpose, std::uint64_t, std::vector<std::string>, int>>();
    const std::stop_source stopping;
    std::thread([stopping] {
        char letter = 0;
        std::ignore = read(STDIN_FILENO, &letter, 1);
        stopping.request_stop();
    }).detach();
    const ui::ProgramWatch watch{[](const QByteArray& bytes) { sendToClient("output", bytes); },
                                 stopping.get_token()};
    QTemporaryDir scratch;
    QFile trace(scratch.filePath("trace.gz"));
    const RecordingOutcome outcome = fields.contains(rerunsKey)
                                         ? rerunProgram(spec, trace.fileName(), watch)
                                         : recordProgram(spec, trace.fileName(), &watch);
    if (outcome.saved)
        ui::copyTrace(trace.fileName(), trace.fileName());
    for (const bool isOpen = outcome.saved && trace.open(QFile::ReadOnly);
         isOpen && !trace.atEnd();)
        sendToClient("trace", trace.read(64 * core::KiB));
    // The client may hang up once it has this, so the folder must be gone by then.
    scratch.remove();
    sendToClient("ended", asJson(outcome));
} catch (const core::Error& error) {
    sendToClient("refused", error.what());
}

} // namespace app
