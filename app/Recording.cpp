#include "app/Recording.h"

#include "app/Installation.h"
#include "app/PostProcessing.h"
#include "app/Ranks.h"
#include "app/SignalForwarding.h"
#include "app/StackReader.h"
#include "core/formats/TraceWriter.h"
#include "core/records/Injection.h"
#include "core/records/StackCopy.h"

#include <QDir>
#include <QProcess>
#include <QTemporaryDir>
#include <fmt/format.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <cstring>

namespace app {
namespace {

namespace status = core::injection;

constexpr int pollMs = 20;
constexpr int graceMs = 2000;

/// The files of one recording, in a private folder beside the result.
class RecordingFiles {
public:
    RecordingFiles(const QString& path, const std::string& title)
        : m_result(QFileInfo(path).absoluteFilePath()),
          m_folder(QFileInfo(m_result).path() + "/.streamscope-XXXXXX")
    {
        const std::string header = core::appendedHeader(title);
        if (!m_folder.isValid() || !append(trace(), header) || !append(state(), ""))
            core::refuse("Cannot save " + core::printable(path.toStdString(), 400) +
                         ". Choose a folder that you can write to and that has room.");
        m_headerBytes = std::ssize(header);
    }

    QString trace() const { return m_folder.filePath("trace"); }
    QString state() const { return m_folder.filePath("status"); }
    bool hasRecords() const { return QFileInfo(trace()).size() > m_headerBytes; }
    /// The line break ends any half line that a killed process left.
    bool add(const std::string& lines) const { return append(trace(), '\n' + lines); }

    /// Gives the growing file its final name too, so that it is there even if we are killed.
    void publishEarly()
    {
        if (m_published || !hasRecords())
            return;
        const QByteArray second = QFile::encodeName(m_folder.filePath("link"));
        m_published = link(QFile::encodeName(trace()), second) == 0 &&
                      std::rename(second, QFile::encodeName(m_result)) == 0;
    }

    void publish() const
    {
        if (!m_published &&
            std::rename(QFile::encodeName(trace()), QFile::encodeName(m_result)) != 0)
            core::refuse(fmt::format("Cannot save {}. {}.",
                                     core::printable(m_result.toStdString(), 400),
                                     std::generic_category().message(errno)));
    }

private:
    static bool append(const QString& path, const std::string& text)
    {
        QFile file(path);
        return file.open(QFile::Append | QFile::Unbuffered) &&
               file.write(QByteArray::fromStdString(text)) == std::ssize(text);
    }

    QString m_result;
    QTemporaryDir m_folder;
    qint64 m_headerBytes = 0;
    bool m_published = false;
};

QString decoded(const std::string& text)
{
    return QFile::decodeName(text.c_str());
}

/// Ours, with the user's variables and the tracer's.
std::vector<std::string> environmentOf(const core::ProgramSpec& spec, const RecordingFiles& files,
                                       const QString& tracer, const QString& stacksSocket)
{
    std::vector<std::string> environment;
    for (char** entry = environ; *entry != nullptr; ++entry)
        environment.emplace_back(*entry);
    const auto set = [&](const std::string& name, const std::optional<std::string>& value) {
        std::erase_if(environment, [&](const auto& old) { return old.starts_with(name + '='); });
        if (value)
            environment.push_back(name + '=' + *value);
    };
    for (const std::string& assignment : spec.environment) {
        const std::size_t equals = assignment.find('=');
        if (equals == 0 || equals == std::string::npos)
            core::refuse(fmt::format("'{}' sets no variable. Write NAME=VALUE.",
                                     core::printable(assignment, 60)));
        set(assignment.substr(0, equals), assignment.substr(equals + 1));
    }
    set("CUDA_INJECTION64_PATH", tracer.toStdString());
    set("NVTX_INJECTION64_PATH", tracer.toStdString());
    set(status::traceVariable, files.trace().toStdString());
    set(status::statusVariable, files.state().toStdString());
    set(status::stacksVariable, stacksSocket.toStdString());
    set(status::linesVariable, spec.withLines ? std::optional("1") : std::nullopt);
    set(status::rangeVariable, spec.onlyProfilerRange ? std::optional("1") : std::nullopt);
    return environment;
}

std::vector<char*> pointersTo(std::vector<std::string>& words)
{
    std::vector<char*> pointers(words.size() + 1);
    std::ranges::transform(words, pointers.begin(), [](std::string& word) { return word.data(); });
    return pointers;
}

/// With no `forwarding`, the program gets a session of its own.
void start(QProcess& process, const core::ProgramSpec& spec, std::vector<std::string> environment,
           const std::optional<SignalForwarding>& forwarding)
{
    std::vector<std::string> command = spec.command;
    // QProcess takes only Unicode, and an argument may be any bytes. So the child starts the
    // program itself. If that fails, QProcess goes on to fail in the same way, and reports why.
    process.setChildProcessModifier(
        [&forwarding, words = pointersTo(command), variables = pointersTo(environment)] {
            if (forwarding) {
                forwarding->restore();
            } else {
                setsid();
                prctl(PR_SET_PDEATHSIG, SIGTERM);
            }
            execvpe(words[0], words.data(), variables.data());
        });
    process.setWorkingDirectory(decoded(spec.folder));
    process.start(decoded(command.front()), {});
    if (!process.waitForStarted()) {
        core::refuse(
            fmt::format("Cannot start {}: {}. Check its name, its folder and that it may be run.",
                        core::printable(spec.command.front()),
                        process.errorString().section(": ", -1).toStdString()));
    }
}

void await(QProcess& process, RecordingFiles& files, const ui::ProgramWatch* watch,
           const std::optional<SignalForwarding>& forwarding, const RunLimits& limits)
{
    const auto group = static_cast<pid_t>(process.processId());
    std::optional<QDeadlineTimer> grace;
    while (process.state() != QProcess::NotRunning) {
        if (forwarding)
            forwarding->forwardTo(group);
        if (limits.input != nullptr && process.bytesToWrite() == 0) {
            if (const std::optional<QByteArray> bytes = limits.input->next())
                process.write(*bytes);
            else
                process.closeWriteChannel();
        }
        process.waitForFinished(pollMs);
        files.publishEarly();
        if (watch == nullptr)
            continue;
        if (const QByteArray bytes = process.readAll(); !bytes.isEmpty())
            watch->output(bytes);
        if (!grace && (watch->stop.stop_requested() || limits.deadline.hasExpired())) {
            kill(-group, SIGTERM);
            grace.emplace(graceMs);
        } else if (grace && (grace->hasExpired() || process.state() == QProcess::NotRunning)) {
            kill(-group, SIGKILL);
        }
    }
}

void addLinesAndRates(RecordingOutcome& outcome, const RecordingFiles& files,
                      const core::ProgramSpec& spec, const QByteArrayList& lines)
{
    const std::string places = placeRecords(lines);
    // Another rank may still be using the link.
    const bool mayMeasure = !hasOtherRanks();
    files.add(places + (spec.withRates ? linkRecord(lines, mayMeasure) : ""));
    if (spec.withLines && places.empty() && !lines.contains(status::placed))
        outcome.problems.emplace_back(
            "The trace has no lines, since the program has no debug information. Compile it with "
            "-g (for nvcc too; -G and -lineinfo are for kernels), and do not strip it. Python must "
            "be CPython 3.9 to 3.14.");
}

void conclude(RecordingOutcome& outcome, const RecordingFiles& files, const core::ProgramSpec& spec,
              bool needsLines)
{
    QFile file(files.state());
    const QList<QByteArray> lines =
        file.open(QFile::ReadOnly) ? file.readAll().split('\n') : QList<QByteArray>();
    for (const QByteArray& line : lines) {
        const std::string sentence =
            core::printable(line.mid(line.indexOf(' ') + 1).toStdString(), 400);
        if (line.startsWith(status::failed) && std::ranges::count(outcome.problems, sentence) == 0)
            outcome.problems.push_back(sentence);
    }
    const bool usedCuda = lines.contains(status::usedCuda);
    if (!usedCuda) {
        outcome.problems = {"The program never used CUDA, so there is no trace. Check that it runs "
                            "on the GPU, and that nothing in "
                            "between clears the environment, as sudo and containers do."};
        return;
    }
    if (spec.onlyProfilerRange && !lines.contains(status::profiled) && outcome.problems.empty())
        outcome.problems.emplace_back("The program never called cudaProfilerStart, so none of its "
                                      "work was kept. Call it, or leave out --profiler-range.");
    outcome.saved = files.hasRecords();
    if (!outcome.saved && outcome.problems.empty())
        outcome.problems.emplace_back(
            "The program ended before any of its CUDA work was recorded, so there is no trace.");
    if (!outcome.saved)
        return;
    const bool hasEnded = lines.count(status::started) == lines.count(status::ended);
    if (!hasEnded && outcome.problems.empty())
        outcome.problems.emplace_back("A process crashed, was killed or is still running, so the "
                                      "trace is marked incomplete.");
    const bool isWhole = hasEnded && std::ranges::none_of(lines, [](const QByteArray& line) {
                             return line.startsWith(status::failed);
                         });
    if (needsLines)
        addLinesAndRates(outcome, files, spec, lines);
    outcome.complete = isWhole && files.add(core::endLine());
    files.publish();
}

} // namespace

RecordingOutcome recordProgram(const core::ProgramSpec& spec, const QString& path,
                               const ui::ProgramWatch* watch, const QString& tracer,
                               const RunLimits& limits)
{
    const QString library = tracer.isEmpty() ? tracerLibrary() : tracer;
    if (!QFile::exists(library))
        throw core::Error(core::Fault::NoWorker, builtWithoutCuda);
    if (spec.command.empty() || spec.command.front().empty())
        core::refuse("Name the program to trace.");
    RecordingFiles files(
        path,
        core::printable(QFileInfo(decoded(spec.command.front())).fileName().toStdString(), 80));

    QProcess process;
    process.setProcessChannelMode(watch != nullptr ? QProcess::MergedChannels
                                                   : QProcess::ForwardedChannels);
    // It lives until the file is finished, so that a second Ctrl+C does not cost the trace.
    std::optional<SignalForwarding> forwarding;
    if (watch == nullptr) {
        process.setInputChannelMode(QProcess::ForwardedInputChannel);
        forwarding.emplace();
    } else if (limits.input == nullptr) {
        process.setStandardInputFile(QProcess::nullDevice());
    }
    StackReader stacks;
    start(process, spec,
          environmentOf(spec, files, library, limits.needsLines ? QString() : stacks.socketPath()),
          forwarding);
    await(process, files, watch, forwarding, limits);

    const bool signalled = process.exitStatus() == QProcess::CrashExit;
    RecordingOutcome outcome;
    outcome.exitCode = process.exitCode() + (signalled ? 128 : 0);
    outcome.ending =
        signalled
            ? fmt::format("The program was ended by a signal ({}).", strsignal(process.exitCode()))
            : fmt::format("The program ended with exit code {}.", outcome.exitCode);
    if (files.hasRecords())
        files.add(stacks.takeRecords());
    conclude(outcome, files, spec, !limits.needsLines || limits.needsLines());
    return outcome;
}

} // namespace app
