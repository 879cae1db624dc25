#include "ui/window/FileCommands.h"

#include "ui/ScenarioFiles.h"
#include "ui/Text.h"
#include "ui/Widgets.h"
#include "ui/controls/SaveDialog.h"
#include "ui/export/Export.h"
#include "ui/timeline/TimelineView.h"
#include "ui/workspace/Workspace.h"

#include <QFileDialog>
#include <QRegularExpression>

// Jobs go on behind a dialog and can bring another run into view, so each command takes its run or
// chart before it opens one.

namespace ui {

FileCommands::FileCommands(Workspace& workspace, TimelineView& timeline)
    : m_workspace(workspace), m_timeline(timeline)
{
}

QString FileCommands::askForTrace(const QString& title)
{
    const QStringList& recent = m_workspace.preferences().recentFiles;
    return QFileDialog::getOpenFileName(
        m_timeline.window(), title, recent.isEmpty() ? "" : QFileInfo(recent.first()).path(),
        "Traces, scenarios and workbooks (*.ssbook *.sstrace *.streams *.ssfigure *.gz "
        "*.sqlite *.nsys-rep *.qdrep *.nvvp "
        "*.nvprof *.prof *.json *.csv *.txt *.log *.out);;All files (*)");
}

void FileCommands::open()
{
    if (const QString path = askForTrace("Open a trace"); !path.isEmpty())
        m_workspace.documents().open({path});
}

/// The last number in the file's name is taken for its rank.
void FileCommands::openRanks()
{
    static const QRegularExpression rank("[0-9]+(?=[^0-9/]*$)");
    if (QString path = askForTrace("Choose the trace of any one rank"); !path.isEmpty())
        m_workspace.documents().open({path.replace(rank, "%r")});
}

void FileCommands::openBaseline()
{
    if (const QString path = askForTrace("Open a trace as the baseline"); !path.isEmpty())
        m_workspace.documents().openBaseline(path);
}

QString FileCommands::askForName(const core::Trace& trace, const QString& title,
                                 const QString& filter)
{
    return askToSave(m_timeline, m_workspace.messages(), title, {filter}, fileStemOf(trace));
}

void FileCommands::save()
{
    const Run run = *m_workspace.runs().current();
    const QString path = askForName(*run.chart->trace, "Save the trace",
                                    "Streamscope traces (*.sstrace *.sstrace.gz)");
    if (!path.isEmpty())
        m_workspace.documents().save(run, path);
}

void FileCommands::exportData(const QString& suffix)
{
    const std::shared_ptr<const core::Chart> chart = m_timeline.chart();
    const PictureOptions options{.range = chart->allWork,
                                 .look = {.isTrueTime = m_timeline.look().isTrueTime},
                                 .markers = m_timeline.markers()};
    const QString path =
        askForName(*chart->trace, "Export", suffix.toUpper() + " (*." + suffix + ')');
    if (!path.isEmpty())
        m_workspace.documents().write(path, [=](const core::Progress& progress) {
            exportChart(suffix == "html" ? *withFindings(chart, progress) : *chart, options, path,
                        progress);
        });
}

void FileCommands::saveWorkbook()
{
    Workbook& workbook = m_workspace.workbook();
    const QString path = askToSave(m_timeline, m_workspace.messages(), "Save the workbook",
                                   {"Streamscope workbooks (*.ssbook)"},
                                   workbook.name().isEmpty() ? "workbook" : workbook.name());
    if (!path.isEmpty())
        workbook.saveAs(isWorkbookFile(path) ? path : path + ".ssbook");
}

} // namespace ui
