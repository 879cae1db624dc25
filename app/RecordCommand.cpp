#include "app/CommandParts.h"

#include "app/HandOver.h"
#include "app/Ranks.h"
#include "app/RemoteRecording.h"
#include "ui/Saving.h"

#include <QCoreApplication>
#include <QFileInfo>
#include <QRegularExpression>
#include <fmt/format.h>

#include <QTemporaryDir>
#include <csignal>

namespace app {
namespace {

/// Where a rerun is written until it has succeeded: run.partial.sstrace for run.sstrace.
QString partialName(QString path)
{
    static const QRegularExpression ending(R"((\.sstrace)?(\.gz)?$)");
    return path.insert(path.indexOf(ending), ".partial");
}

} // namespace

ui::ProgramWatch watchFromTerminal(std::FILE* output)
{
    static const std::stop_source stopping;
    for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
        if (std::signal(number, [](int) { stopping.request_stop(); }) == SIG_IGN)
            std::ignore = std::signal(number, SIG_IGN);
    }
    const auto passOn = [output](const QByteArray& bytes) {
        std::ignore = std::fwrite(bytes.data(), 1, static_cast<std::size_t>(bytes.size()), output);
        std::ignore = std::fflush(output);
    };
    return {passOn, stopping.get_token()};
}

ExitCode record(const Arguments& arguments)
{
    const auto qt = startQt<QCoreApplication>();
    const QString path = filledIn(qtPath(recordingName(arguments)));
    if (isExportName(path))
        ui::cannotSave(
            path,
            "'record' writes a trace. Name it .sstrace, and give that to 'streamscope export'.");
    ui::checkWritable(path);
    const core::ProgramSpec& spec = arguments.program;
    const bool isHere = spec.remote.command.empty();
    const bool isThrough = ui::isWrittenThrough(path);
    const QString target = isThrough ? path : ui::followLinks(path);
    const bool isRerun = !isThrough && QFileInfo(target).size() > 0;
    const QString written = isRerun ? partialName(target) : target;
    // The file grows in place and is then renamed, which would replace a FIFO or a device.
    std::optional<QTemporaryDir> scratch;
    const QString growing = isThrough ? scratch.emplace().filePath("trace") : written;
    const RecordingOutcome outcome =
        isHere ? recordProgram(spec, growing)
               : recordRemotely(spec, written, watchFromTerminal(stdout), stagesOnStandardError());
    for (const std::string& problem : outcome.problems)
        fmt::print(stderr, "streamscope: {}\n", problem);
    if (outcome.saved && isHere && (isThrough || path.endsWith(".gz")))
        ui::copyTrace(growing, written);
    const auto shown = [](const QString& name) { return core::printable(name.toStdString(), 400); };
    if (outcome.saved && isRerun && (outcome.exitCode != 0 || !outcome.complete)) {
        fmt::print(stderr, "streamscope: This run did not end well, so {} is kept. Saved {}.\n",
                   shown(path), shown(written));
    } else if (outcome.saved) {
        if (isRerun && std::rename(QFile::encodeName(written), QFile::encodeName(target)) != 0)
            ui::cannotSave(path,
                           fmt::format("{}. The new trace is {}.",
                                       std::generic_category().message(errno), shown(written)));
        fmt::print(stderr, "streamscope: Saved {}.\n", shown(path));
    }
    return static_cast<ExitCode>(outcome.exitCode);
}

ExitCode serveRecording(const Arguments& arguments)
{
    const auto qt = startQt<QCoreApplication>();
    recordForClient(takeOver(arguments.file));
    return Done;
}

} // namespace app
