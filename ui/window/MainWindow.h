#pragma once

#include "ui/DesktopTheme.h"
#include "ui/workspace/Workspace.h"

#include <QMainWindow>

class QSplitter;

namespace ui {

class ClassDialog;
class ProgramDialog;
class ResultView;
class SideTabs;
class Sidebar;

/// Puts the views of a workspace together, and remembers how they were laid out.
class MainWindow : public QMainWindow {
    Q_OBJECT

public:
    /// The workspace must outlive the window, and be started only after the window is made.
    explicit MainWindow(Workspace& workspace);

    /// Whether the workspace or a view has work under way.
    bool isBusy() const;
    /// The one in view; null until there is one.
    const core::Chart* chart() const;

protected:
    void closeEvent(QCloseEvent* event) override;
    void dragEnterEvent(QDragEnterEvent* event) override;
    void dropEvent(QDropEvent* event) override;

private:
    void applyLook();
    void connectEditor();
    /// Each side is as wide as what it shows needs.
    void fitColumns();
    void showTitle();
    void showProgramDialog(core::Purpose purpose, const std::vector<std::string>& causes);

    Workspace& m_workspace;
    DesktopTheme m_desktop;
    Sidebar* m_sidebar;
    ResultView* m_result;
    SideTabs* m_side;
    QSplitter* m_columns;
    bool m_isChartOnly = false;
    std::pair<int, int> m_neededWidths{}; ///< of the two sides, as they were last fitted
    ProgramDialog* m_programDialog = nullptr;
    ClassDialog* m_classDialog = nullptr;
};

} // namespace ui
