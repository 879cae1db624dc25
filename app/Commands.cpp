#include "app/CommandParts.h"

#include "app/Ranks.h"
#include "app/Services.h"
#include "app/WorkerThread.h"
#include "core/formats/BundledProfiles.h"
#include "core/formats/TraceFile.h"
#include "core/report/Report.h"
#include "core/workload/Fix.h"
#include "core/workload/Prediction.h"
#include "core/workload/ScenarioWorkload.h"
#include "core/workload/Workload.h"
#include "ui/Saving.h"
#include "ui/ScenarioFiles.h"
#include "ui/Theme.h"
#include "ui/window/MainWindow.h"

#include <QApplication>
#include <QFileInfo>
#include <QScreen>
#include <fmt/format.h>

#include <QStandardPaths>
#include <filesystem>
#include <unistd.h>

namespace app {

using core::Error;
using core::Fault;

std::pair<std::string, std::string> splitAssignment(const std::string& assignment,
                                                    std::string_view example)
{
    const std::size_t equals = assignment.find('=');
    if (equals == std::string::npos)
        core::refuse(fmt::format("{} takes KEY=VALUE, as in {}, and got '{}'.",
                                 example.substr(0, example.find(' ')), example,
                                 core::printable(assignment, 40)));
    return {assignment.substr(0, equals), assignment.substr(equals + 1)};
}

core::Workload namedWorkload(const std::string& name)
{
    const QString path = qtPath(name);
    if (core::findWorkload(name) != nullptr ||
        (!ui::isScenarioFile(path) && !QFileInfo(path).isFile()))
        return core::workload(name);
    return core::scenarioWorkload(ui::readScenario(path), QFileInfo(path).fileName().toStdString());
}

core::Trace inputTrace(const std::string& file, const Arguments& arguments)
{
    if (ui::isScenarioFile(qtPath(file))) {
        const core::Workload workload = namedWorkload(file);
        const core::Settings settings = settingsFrom(workload, arguments);
        return predict(workload, settings, targetProfile(arguments));
    }
    if (!arguments.profile.empty() || !arguments.hardware.empty() || !arguments.assignments.empty())
        core::refuse("--profile, --hardware and --set are for a .streams file. 'streamscope "
                     "what-if' moves a trace to another GPU.");
    return openAnyTrace(file);
}

core::Settings settingsFrom(const core::Workload& workload, const Arguments& arguments)
{
    core::Settings given;
    if (!arguments.streams.empty())
        given.values["streams"] = arguments.streams;
    for (const std::string& assignment : arguments.assignments) {
        const auto [key, value] = splitAssignment(assignment, "--set size=256MiB");
        given.values[key] = value;
    }
    return workload.validated(given);
}

core::Progress stagesOnStandardError()
{
    return {[last = std::string()](double, const std::string& stage) mutable {
        if ((isatty(STDERR_FILENO) != 0 || stage.starts_with("Waiting")) &&
            std::exchange(last, stage) != stage)
            fmt::print(stderr, "{}…\n", stage);
    }};
}

void refuseToReplaceInputs(const Arguments& arguments)
{
    const std::vector<std::string>& program = arguments.program.command;
    std::vector<std::string> names = arguments.files;
    // The last two name a file only if they name nothing built in.
    names.insert(names.end(),
                 {arguments.file, arguments.baseline,
                  core::findWorkload(arguments.workload) == nullptr ? arguments.workload : "",
                  core::findBundledProfile(arguments.profile) == nullptr ? arguments.profile : ""});
    QStringList inputs;
    for (const std::string& name : names) {
        inputs << (name == "-" ? "/dev/stdin" : qtPath(name));
        if (arguments.output.empty())
            continue;
        for (const core::RankFile& rank : filesOfPattern(qtPath(name)))
            inputs << qtPath(rank.path);
    }
    if (!program.empty() && arguments.program.remote.command.empty())
        inputs << QStandardPaths::findExecutable(qtPath(program.front()));
    for (const std::string& word : program)
        inputs << qtPath(word);
    for (const std::string& output :
         {program.empty() ? arguments.output : recordingName(arguments), arguments.key})
        ui::refuseToReplace(qtPath(output), inputs);
}

void print(std::string_view text)
{
    std::ignore = std::fwrite(text.data(), 1, text.size(), stdout);
}

std::shared_ptr<QCoreApplication> startForOutput(const Arguments& arguments)
{
    // NOLINTBEGIN(modernize-make-shared): neither can be moved
    return isExportName(qtPath(arguments.output))
               ? std::shared_ptr<QCoreApplication>(new auto(startOffscreen()))
               : std::shared_ptr<QCoreApplication>(new auto(startQt<QCoreApplication>()));
    // NOLINTEND(modernize-make-shared)
}

ExitCode exitCodeFor(Fault fault)
{
    return fault == Fault::BadInput ? BadInput : core::meansNoGpu(fault) ? NoGpu : RunFailed;
}

ExitCode listWorkloads(const Arguments& arguments)
{
    print(arguments.json ? core::workloadsJson() : core::workloadsText());
    return Done;
}

ExitCode runWorkload(const Arguments& arguments)
{
    const auto qt = startForOutput(arguments);
    const core::Workload workload = namedWorkload(arguments.workload);
    const core::Request request =
        requestFor(workload, settingsFrom(workload, arguments), arguments.device, arguments.remote);
    if (!arguments.output.empty())
        ui::checkWritable(qtPath(arguments.output));
    const auto trace = WorkerClient().ask(request, stagesOnStandardError()).trace;
    const ExitCode verdict = judge(*trace, arguments);
    saveResult(trace, arguments);
    return verdict;
}

ExitCode recordExamples(const Arguments& arguments)
{
    const auto qt = startQt<QCoreApplication>();
    WorkerClient worker;
    for (const core::Workload& workload : core::workloads()) {
        for (const core::Example& example : workload.examples) {
            const std::string name = workload.recordingName(example);
            const QString path = qtPath(arguments.output + '/' + name);
            ui::checkWritable(path);
            const auto trace = worker
                                   .ask({workload.id, workload.validated(example.settings),
                                         arguments.device, arguments.remote})
                                   .trace;
            ui::saveTrace(*trace, path);
            print(name);
            for (const core::Figure& figure :
                 core::summarise(*trace, core::analyse(*trace)).headline)
                print(fmt::format(" · {} {}", figure.value, figure.caption));
            print("\n");
        }
    }
    return Done;
}

ExitCode showWindow(const Arguments& arguments)
{
    // Without this, Qt aborts with advice to reinstall.
    if (std::ranges::all_of(std::array{"DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"},
                            qEnvironmentVariableIsEmpty)) {
        throw Error(Fault::BadInput, "The window needs a display, and there is none. The commands "
                                     "work without one; 'streamscope --help' lists them.");
    }
    ui::prepareFonts();
    const auto qt = startQt<QApplication>();
    QGuiApplication::setDesktopFileName("app.streamscope.Streamscope");
    QGuiApplication::setWindowIcon(ui::programIcon());
    ui::applyTheme(ui::startedDark() ? ui::Theme::dark() : ui::Theme::light());
    WorkerThread worker;
    ui::Workspace workspace(windowServices(std::ref(worker)), recordingsFolder());
    ui::MainWindow window(workspace);
    workspace.start(qtPath(arguments.file));
    // The title bar's height is not known until the window is on the screen.
    const QSize room = window.screen()->availableSize();
    const QSize framed = window.size() + QSize(16, 48);
    if (framed.boundedTo(room) != framed) {
        window.resize(window.size().boundedTo(room));
        window.setWindowState(window.windowState() | Qt::WindowMaximized);
    }
    window.show();
    QApplication::exec();
    return Done;
}

} // namespace app
