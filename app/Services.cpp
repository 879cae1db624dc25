#include "app/Services.h"

#include "app/Ranks.h"
#include "app/RemoteRecording.h"
#include "app/Rerunning.h"
#include "core/formats/BundledProfiles.h"
#include "core/trace/Reruns.h"
#include "core/workload/Prediction.h"
#include "core/workload/ScenarioWorkload.h"
#include "ui/ProfileFiles.h"
#include "ui/ScenarioFiles.h"

#include <QFileInfo>
#include <QProcess>
#include <QStandardPaths>
#include <QTemporaryDir>
#include <fmt/ranges.h>

namespace app {
namespace {

/// Empty if nsys is not installed.
std::string convertReport(const std::string& report, const QString& output,
                          const core::Progress& progress)
{
    const QString nsys = QStandardPaths::findExecutable("nsys");
    if (nsys.isEmpty())
        return {};
    QProcess process;
    process.setProcessChannelMode(QProcess::MergedChannels);
    // Absolute, so that no name can be taken for an option.
    process.start(nsys, {"export", "--type", "sqlite", "--output", output,
                         QFileInfo(QFile::decodeName(report.c_str())).absoluteFilePath()});
    while (!process.waitForFinished(50) && process.state() != QProcess::NotRunning) {
        if (progress.stop.stop_requested())
            process.kill();
        else
            progress.report(0, "Converting with nsys");
    }
    progress.throwIfCancelled();
    if (process.exitStatus() != QProcess::NormalExit || process.exitCode() != 0 ||
        !QFile::exists(output)) {
        core::refuse(fmt::format(
            "It is a Nsight Systems report that this nsys could not export. It said: {} A report "
            "needs an nsys at "
            "least as new as the one that recorded it.",
            core::printable(process.readAll().trimmed().split('\n').last().toStdString())));
    }
    return QFile::encodeName(output).toStdString();
}

} // namespace

core::Trace openAnyTrace(const std::string& path, const core::Progress& progress)
{
    if (const QString name = QFile::decodeName(path.c_str()); ui::isScenarioFile(name)) {
        const core::Workload workload = core::scenarioWorkload(
            ui::readScenario(name), QFileInfo(name).fileName().toStdString());
        return predict(workload, workload.defaults(), core::bundledProfiles().front().profile,
                       progress);
    }
    std::optional<QTemporaryDir> scratch;
    const auto convert = [&](const std::string& report) {
        return convertReport(report, scratch.emplace().filePath("report.sqlite"), progress);
    };
    const std::vector<core::RankFile> ranks = filesOfPattern(QFile::decodeName(path.c_str()));
    core::Trace trace = ranks.empty() ? core::openTrace(path, progress, convert)
                                      : core::openTogether(ranks, progress, convert);
    for (const core::Device& device : trace.devices) {
        if (const ui::SharedProfile calibration = ui::cachedProfileOfName(device.name))
            trace.references[device.index] = {calibration, true};
    }
    return trace;
}

ui::Services windowServices(ui::Backend ask, const QString& tracer)
{
    const auto trace = [tracer](const core::ProgramSpec& spec, const ui::ProgramWatch& watch,
                                const core::Progress& progress) {
        const QTemporaryDir scratch;
        const QString path = scratch.filePath("program.sstrace");
        const RecordingOutcome outcome =
            !spec.remote.command.empty()            ? recordRemotely(spec, path, watch, progress)
            : spec.purpose != core::Purpose::Record ? rerunProgram(spec, path, watch, tracer)
                                                    : recordProgram(spec, path, &watch, tracer);
        ui::TracedProgram traced{
            nullptr, fmt::format("{} {}", outcome.ending, fmt::join(outcome.problems, " "))};
        if (outcome.saved)
            traced.trace = std::make_shared<const core::Trace>(
                openAnyTrace(QFile::encodeName(path).toStdString(), progress));
        if (traced.trace && traced.trace->reruns)
            traced.message += ' ' + describeReruns(*traced.trace);
        return traced;
    };
    return {std::move(ask), openAnyTrace, trace};
}

} // namespace app
