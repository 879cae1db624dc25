#include "ui/scenario/ScenarioCommands.h"

#include "core/scenario/Assist.h"
#include "ui/Saving.h"
#include "ui/ScenarioFiles.h"
#include "ui/Widgets.h"
#include "ui/controls/SaveDialog.h"
#include "ui/workspace/Workspace.h"

#include <QDir>
#include <QMenu>

namespace ui {
namespace {

QString stemOf(const ScenarioDocument& scenario)
{
    return scenario.path().isEmpty() ? "scenario"
                                     : QFileInfo(scenario.path())
                                           .dir()
                                           .filePath(QFileInfo(scenario.path()).completeBaseName());
}

} // namespace

void makeNewScenarioMenu(QMenu& menu, Workspace& workspace)
{
    QObject::connect(&menu, &QMenu::aboutToShow, &menu, [&] {
        menu.clear();
        for (const core::scenario::Template& listed : core::scenario::templates())
            menu.addAction(qt(listed.title), &workspace, [&] {
                workspace.scenario().load(std::string(listed.text), qt(listed.title));
            });
        const std::vector<ScenarioText>& earlier = workspace.scenario().texts().earlier;
        if (earlier.empty())
            return;
        menu.addSeparator();
        menu.addAction("Other texts in this workbook")->setEnabled(false);
        for (std::size_t i = earlier.size(); i-- > 0;)
            menu.addAction(QString("%1. ").arg(i + 1) + menuText(earlier[i].title), &workspace,
                           [&workspace, i] { workspace.scenario().reopen(i); });
    });
}

void makeTranscriptMenu(QMenu& menu, Workspace& workspace)
{
    QObject::connect(&menu, &QMenu::aboutToShow, &menu, [&] {
        menu.clear();
        const Shown* shown = workspace.comparer().shown();
        if (shown == nullptr)
            return;
        const std::shared_ptr<const core::Chart> chart = shown->chart;
        const auto offer = [&](const QString& text, const core::Focus& focus) {
            menu.addAction(menuText(text), &workspace, [&workspace, chart, focus] {
                workspace.documents().openAsScenario(chart->trace, focus,
                                                     qt(core::printable(chart->summary.title, 60)));
            });
        };
        offer(chart->focus.name.empty() ? "All of it" : qt(core::printable(chart->focus.name, 60)),
              chart->focus);
        if (chart->phase != core::none && chart->phases.all[chart->phase].steps.count > 0)
            offer("One typical step", stepFocus(*chart->trace, chart->phases.all[chart->phase]));
    });
}

void saveScenario(Workspace& workspace, QWidget& parent, bool asksName)
{
    QString path = workspace.scenario().path();
    if (asksName || path.isEmpty())
        path = askToSave(parent, workspace.messages(), "Save the scenario",
                         {"Scenarios (*.streams)"}, stemOf(workspace.scenario()));
    if (!path.isEmpty())
        workspace.documents().saveScenario(path);
}

void exportCuda(Workspace& workspace, QWidget& parent)
{
    // The ideal GPU's speeds would give a real one the wrong sizes.
    const SharedProfile real = workspace.lab().calibration()
                                   ? workspace.lab().calibration()
                                   : workspace.predictor().choices().front();
    const QString path = askToSave(parent, workspace.messages(), "Export as a CUDA program",
                                   {"CUDA source (*.cu)"}, stemOf(workspace.scenario()));
    if (!path.isEmpty())
        workspace.documents().write(
            path, [path, real, text = workspace.scenario().text()](const core::Progress& progress) {
                saveBytes(QByteArray::fromStdString(cudaProgram(text, real->device.rates)), path,
                          progress);
            });
}

} // namespace ui
