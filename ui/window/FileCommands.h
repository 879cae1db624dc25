#pragma once

#include "core/chart/model/Chart.h"

#include <QString>

namespace ui {

class TimelineView;
class Workspace;

/// The File menu's dialogs. Each asks its questions, and hands the work to the workspace.
class FileCommands {
public:
    FileCommands(Workspace& workspace, TimelineView& timeline);

    void open();
    void openRanks();
    void saveWorkbook();
    // These need a chart in view.
    void openBaseline();
    void save();
    /// `suffix` is "html", "json" or "csv".
    void exportData(const QString& suffix);

private:
    QString askForTrace(const QString& title);
    QString askForName(const core::Trace& trace, const QString& title, const QString& filter);

    Workspace& m_workspace;
    TimelineView& m_timeline;
};

} // namespace ui
