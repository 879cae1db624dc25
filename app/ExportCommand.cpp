#include "app/CommandParts.h"

#include "app/PartArguments.h"
#include "app/PictureArguments.h"
#include "core/formats/BundledProfiles.h"
#include "core/report/Interchange.h"
#include "core/workload/ScenarioWorkload.h"
#include "ui/Saving.h"
#include "ui/ScenarioFiles.h"
#include "ui/export/Export.h"
#include "ui/export/FigureFile.h"
#include "ui/export/LivePage.h"

#include <QFileInfo>
#include <QRegularExpression>
#include <fmt/format.h>

namespace app {
namespace {

/// The text of FILE, or of the part of its trace that the arguments choose.
std::string scenarioToExport(const Arguments& arguments)
{
    if (ui::isScenarioFile(qtPath(arguments.files.front()))) {
        const core::Workload workload = namedWorkload(arguments.files.front());
        return scenarioText(workload, settingsFrom(workload, arguments));
    }
    const core::Trace trace = inputTrace(arguments.files.front(), arguments);
    const core::Phases phases = findPhases(trace);
    const core::Focus focus =
        chosenFocus(trace, phases, arguments).value_or(mainFocus(trace, phases));
    if (arguments.oneStep && focus.phase == core::none)
        core::refuse("--step takes one step of a phase. Choose that with --phase, or leave it to "
                     "be the main one.");
    return ui::scenarioOf(trace, arguments.oneStep ? ui::stepFocus(trace, phases.all[focus.phase])
                                                   : focus);
}

bool isSourceName(const QString& path)
{
    return ui::formatOf(path) == "cu" || ui::formatOf(path) == "streams";
}

void saveSource(std::string scenario, const Arguments& arguments)
{
    const QString path = qtPath(arguments.output);
    if (ui::formatOf(path) == "cu")
        scenario = ui::cudaProgram(scenario, (arguments.profile.empty()
                                                  ? core::bundledProfiles().front().profile
                                                  : targetProfile(arguments))
                                                 .device.rates);
    ui::saveBytes(QByteArray::fromStdString(scenario), path);
}

std::shared_ptr<const core::Chart> chartOf(const std::string& file, const Arguments& arguments)
{
    const auto trace = std::make_shared<const core::Trace>(inputTrace(file, arguments));
    core::ChosenPart part{.phase = arguments.phase ? chosenPhase(findPhases(*trace), arguments)
                                                   : core::none,
                          .withIdeal = arguments.withIdeal};
    if (arguments.range)
        part.narrow = [name = *arguments.range](const core::Trace& whole) {
            return rangeFocus(whole, name);
        };
    return core::makeChart(trace, {}, baselineFor(*trace, arguments), {}, part);
}

std::vector<core::Panel> panelsOf(const Arguments& arguments)
{
    if (arguments.files.size() > core::mostPanels)
        core::refuse(fmt::format("One picture can hold {} runs. Make several.", core::mostPanels));
    std::vector<core::Panel> panels(arguments.files.size());
    std::vector<const core::Trace*> traces(panels.size());
    std::vector<std::string> names(panels.size());
    for (std::size_t i = 0; i < panels.size(); ++i) {
        const std::shared_ptr<const core::Chart> chart = chartOf(arguments.files[i], arguments);
        panels[i] = {chart, {}, panelLook(*chart), chart->trace->markers};
        traces[i] = chart->trace.get();
        names[i] = core::printable(QFileInfo(qtPath(arguments.files[i])).fileName().toStdString());
    }
    names = distinctNames(traces, std::move(names));
    for (std::size_t i = 0; i < panels.size(); ++i)
        panels[i].name = names[i];
    return panels;
}

void exportTo(const QString& path, const core::Chart& chart, const ui::PictureOptions& options)
{
    ui::exportChart(chart, options, path);
    if (const std::string reason = ui::whyStill(chart, options);
        path.endsWith(".html", Qt::CaseInsensitive) && !reason.empty())
        fmt::print(stderr, "streamscope: It is a still page. {}\n", reason);
}

void exportPicture(const Arguments& arguments, const QString& suffix)
{
    if ((arguments.phase || arguments.range) && (suffix == "csv" || suffix == "json"))
        core::refuse("A .csv or .json export holds the whole trace. Leave out --phase and --range, "
                     "or export a picture or a page.");
    std::shared_ptr<const core::Chart> chart;
    ui::PictureOptions options;
    if (const QString first = qtPath(arguments.files.front());
        arguments.files.size() == 1 && ui::isFigureFile(first)) {
        ui::KeptFigure figure = ui::openFigure(first);
        chart = loadCharts(figure, [&](const QString& file) {
            ui::refuseToReplace(qtPath(arguments.output), {file});
            return inputTrace(QFile::encodeName(file).toStdString(), arguments);
        });
        options = std::move(figure.options);
    } else {
        std::vector<core::Panel> panels =
            arguments.files.size() > 1 ? panelsOf(arguments) : std::vector<core::Panel>();
        chart = panels.empty() ? chartOf(arguments.files.front(), arguments) : panels.front().chart;
        options = usualOptions(*chart, std::move(panels), arguments);
    }
    applyArguments(options, *chart, arguments);
    exportTo(qtPath(arguments.output), *chart, options);
}

} // namespace

bool isExportName(const QString& path)
{
    static const QRegularExpression ending(
        R"(\.(png|svg|pdf|html|csv|json|streams|cu|ssfigure)(\.gz)?$)",
        QRegularExpression::CaseInsensitiveOption);
    return path.contains(ending);
}

void saveResult(const std::shared_ptr<const core::Trace>& trace, const Arguments& arguments)
{
    const QString path = qtPath(arguments.output);
    if (isSourceName(path)) {
        saveSource(ui::scenarioOf(*trace, mainFocus(*trace, findPhases(*trace))), arguments);
    } else if (isExportName(path)) {
        const std::shared_ptr<const core::Chart> chart = core::makeChart(trace);
        exportTo(path, *chart, {.range = chart->work, .markers = trace->markers});
    } else if (!path.isEmpty()) {
        ui::saveTrace(*trace, path);
    }
}

ExitCode exportFile(const Arguments& arguments)
{
    const auto qt = startOffscreen();
    const QString path = qtPath(arguments.output);
    if (path.endsWith(".sstrace") || path.endsWith(".sstrace.gz")) {
        if (arguments.files.size() > 1)
            core::refuse("A trace is made of one file. Export them one at a time.");
        ui::saveTrace(inputTrace(arguments.files.front(), arguments), path);
        return Done;
    }
    if (arguments.ofCalls) {
        if (ui::formatOf(path) != "csv" || arguments.files.size() > 1)
            core::refuse("--calls writes the calls of one file, and its name must end in .csv.");
        const std::shared_ptr<const core::Chart> chart =
            chartOf(arguments.files.front(), arguments);
        ui::saveText(path, chart->trace->calls.size(), {},
                     [&](const core::Sink& sink) { writeCallsCsv(*chart, sink); });
        return Done;
    }
    if (!isSourceName(path)) {
        if (arguments.oneStep)
            core::refuse(
                "--step is for a .streams or .cu file. For a picture, use --from and --to.");
        exportPicture(arguments, ui::formatOf(path));
        return Done;
    }
    if (arguments.files.size() > 1)
        core::refuse("A .streams or .cu file is made of one file. Export them one at a time.");
    saveSource(scenarioToExport(arguments), arguments);
    return Done;
}

} // namespace app
