#include "app/CommandParts.h"

#include "app/RemoteRecording.h"
#include "app/Rerunning.h"
#include "app/Services.h"
#include "core/report/FindingsReport.h"
#include "core/trace/Reruns.h"
#include "ui/Saving.h"

#include <QCoreApplication>
#include <QTemporaryDir>
#include <fmt/format.h>

namespace app {
namespace {

/// The races and the cures alone. `report` on the saved trace tells the rest.
std::string checkText(const core::Report& report)
{
    std::string text;
    for (const core::Finding& finding : report.diagnosis.findings) {
        if (causeKind(finding.cause) == core::CauseKind::Fault)
            text += findingText(finding, report.diagnosis);
    }
    if (const auto& cures = report.trace.reruns->cures)
        text += cures->empty() && report.trace.reruns->unchecked.empty()
                    ? '\n' + report.diagnosis.verdict + '\n'
                    : curesText(*cures);
    return fmt::format("{}\n{}\nThe program's own exit code was {}.\n", text,
                       describeReruns(report.trace), report.trace.reruns->exitCode);
}

ExitCode rerun(const Arguments& arguments, core::Purpose purpose)
{
    const auto qt = startQt<QCoreApplication>();
    const QTemporaryDir scratch;
    const QString path =
        arguments.output.empty() ? scratch.filePath("checked.sstrace") : qtPath(arguments.output);
    if (isExportName(path))
        ui::cannotSave(path, "This command writes a trace. Name it .sstrace, and give that to "
                             "'streamscope export'.");
    ui::checkWritable(path);
    core::ProgramSpec spec = arguments.program;
    spec.purpose = purpose;
    const ui::ProgramWatch watch = watchFromTerminal(arguments.json ? stderr : stdout);
    RepeatedInput input;
    const RecordingOutcome outcome =
        spec.remote.command.empty() ? rerunProgram(spec, path, watch, {}, &input)
                                    : recordRemotely(spec, path, watch, stagesOnStandardError());
    for (const std::string& problem : outcome.problems)
        fmt::print(stderr, "streamscope: {}\n", problem);
    if (!outcome.saved)
        return RunFailed;
    const core::Trace trace = openAnyTrace(QFile::encodeName(path).toStdString());
    if (!trace.reruns) {
        fmt::print(stderr, "streamscope: The program was only recorded. Behind --via, this "
                           "needs this release there, and one task.\n");
        return RunFailed;
    }
    const core::Report report(trace, findPhases(trace), {}, {});
    print(arguments.json ? reportJson(report) : checkText(report));
    if (const auto& cures = trace.reruns->cures)
        return cures->empty() && !trace.reruns->unchecked.empty() ? RunFailed : Done;
    return !trace.races.empty() ? CheckFailed : trace.reruns->couldCheck ? Done : RunFailed;
}

} // namespace

ExitCode check(const Arguments& arguments)
{
    return rerun(arguments, core::Purpose::Check);
}

ExitCode tryCures(const Arguments& arguments)
{
    return rerun(arguments, core::Purpose::Try);
}

} // namespace app
