#pragma once

#include "ui/window/FigureCommands.h"
#include "ui/window/FileCommands.h"

#include <QMenuBar>

namespace ui {

class ResultView;
class SideTabs;
class Sidebar;

/// The menus and their keys. It keeps each entry enabled only while the workspace allows it.
class Menus : public QMenuBar {
    Q_OBJECT

public:
    Menus(Workspace& workspace, Sidebar& sidebar, ResultView& result, SideTabs& side);

    /// Brings the right column into view.
    void showSide();

signals:
    /// The theme or the choice of panels changed in the preferences.
    void lookChanged();
    void programAsked(core::Purpose purpose);
    void classAsked();
    void helpAsked(const QString& topic);
    /// Whether the chart is to have the whole window.
    void chartOnlyChanged(bool isOn);

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    void makeFileMenus();
    void addScenarioActions(QMenu& menu);
    void listRecent(QMenu& menu);
    void makeEditMenu();
    void makeExperimentMenus();
    void makeLessonMenu();
    void makeViewMenu();
    void makeHelpMenu();
    void showLessons();
    void updateActions();

    Workspace& m_workspace;
    Sidebar& m_sidebar;
    ResultView& m_result;
    SideTabs& m_side;
    FileCommands m_files;
    FigureCommands m_figures;
    QAction* m_runAction = nullptr;
    QAction* m_cancelAction = nullptr;
    QAction* m_againAction = nullptr;
    QAction* m_calibrateAction = nullptr;
    QAction* m_sideAction = nullptr;
    QAction* m_chartOnlyAction = nullptr;
    QAction* m_undoAction = nullptr;
    QAction* m_redoAction = nullptr;
    QAction* m_sweepAction = nullptr;
    QList<QAction*> m_handoutActions;
    QAction* m_saveTraceAction = nullptr;
    QAction* m_saveScenarioAction = nullptr;
    QList<QAction*> m_scenarioActions; ///< usable while the editor is open
    QList<QAction*> m_idleActions;     ///< usable while a task may start
    QList<QAction*> m_chartActions;    ///< those that need a chart as well
};

} // namespace ui
