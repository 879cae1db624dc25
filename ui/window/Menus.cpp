#include "ui/Widgets.h"
#include "ui/lessons/LessonPanel.h"
#include "ui/sweep/SweepPanel.h"
#include "ui/timeline/TimelineActions.h"
#include "ui/window/MainWindow.h"
#include "ui/window/ResultView.h"
#include "ui/window/RunOnMenu.h"

#include <QActionGroup>
#include <QHBoxLayout>
#include <QMenuBar>
#include <QMessageBox>

namespace ui {
namespace {

constexpr const char* controls = R"(<table cellspacing="6" style="white-space: nowrap">
<tr><td>Zoom at the pointer</td><td>wheel, pinch, <b>W</b> and <b>S</b></td></tr>
<tr><td>Move in time</td><td>drag, Shift+wheel, <b>A</b> and <b>D</b>, the overview</td></tr>
<tr><td>Fit the selection or the work</td><td><b>F</b>, double-click</td></tr>
<tr><td>Measure a range</td><td>Shift+drag, or drag on the axis</td></tr>
<tr><td>Zoom to a range</td><td>Ctrl+drag</td></tr>
<tr><td>Back and forward</td><td>Alt+Left and Alt+Right</td></tr>
<tr><td>Select a bar</td><td>click, arrow keys; Esc clears</td></tr>
<tr><td>Add a marker</td><td><b>M</b></td></tr>
<tr><td>Open or close a group of rows</td><td>click its name</td></tr>
<tr><td>Scroll the rows</td><td>wheel over their names, Page Up and Down</td></tr>
</table>)";

} // namespace

void MainWindow::makeFileMenu()
{
    Documents* files = &m_documents;
    QMenu* menu = menuBar()->addMenu("&File");
    m_idleActions << menu->addAction("&Open…", QKeySequence::Open, files, &Documents::askToOpen);
    QMenu* recent = menu->addMenu("Open &recent");
    m_idleActions << recent->menuAction();
    connect(recent, &QMenu::aboutToShow, this, [this, recent] {
        recent->clear();
        for (const QString& path : std::as_const(m_preferences.recentFiles))
            recent->addAction(menuText(path), this, [this, path] { m_documents.open({path}); });
        if (recent->isEmpty())
            recent->addAction("None yet")->setEnabled(false);
    });
    m_chartActions << menu->addAction("Open as &baseline…", Qt::CTRL | Qt::SHIFT | Qt::Key_O, files,
                                      &Documents::askForBaseline);
    menu->addSeparator();
    m_chartActions << menu->addAction("&Save trace…", QKeySequence::Save, files, &Documents::save)
                   << menu->addAction("&Export picture…", Qt::CTRL | Qt::Key_E, files,
                                      &Documents::exportPicture)
                   << menu->addAction("Export report (&HTML)…", files,
                                      [files] { files->exportData("html"); })
                   << menu->addAction("Export for &Perfetto (JSON)…", files,
                                      [files] { files->exportData("json"); })
                   << menu->addAction("Export operations (&CSV)…", files,
                                      [files] { files->exportData("csv"); });
    menu->addSeparator();
    menu->addAction("&Quit", Qt::CTRL | Qt::Key_Q, this, &QWidget::close);

    QMenu* edit = menuBar()->addMenu("&Edit");
    m_chartActions << edit->addAction("&Copy picture", Qt::CTRL | Qt::SHIFT | Qt::Key_C, files,
                                      &Documents::copyPicture);
    edit->addAction("&Find", QKeySequence::Find, m_result, &ResultView::startSearch);
    edit->addAction("Find &next", Qt::Key_F3, m_result, [this] { m_result->findNext(false); });
    edit->addAction("Find &previous", Qt::SHIFT | Qt::Key_F3, m_result,
                    [this] { m_result->findNext(true); });
}

void MainWindow::makeExperimentMenus()
{
    QMenu* menu = menuBar()->addMenu("&Run");
    m_runAction = menu->addAction("&Run", Qt::CTRL | Qt::Key_R, this, &MainWindow::run);
    m_cancelAction = menu->addAction("&Cancel", Qt::Key_Escape, this, [this] {
        m_lab.cancel();
        if (m_sweep != nullptr)
            m_sweep->cancel();
        m_sidebar->status->setText("Cancelled.");
    });
    m_sweepAction =
        menu->addAction("&Sweep…", Qt::CTRL | Qt::SHIFT | Qt::Key_R, this, &MainWindow::showSweep);
    menu->addAction("&Trace a program…", Qt::CTRL | Qt::Key_T, this, &MainWindow::traceProgram);
    m_chartActions << menu->addAction("Set or clear the &baseline", Qt::CTRL | Qt::Key_B, m_runs,
                                      &RunList::toggleBaseline);
    menu->addSeparator();
    m_calibrateAction = menu->addAction("C&alibrate the GPU", &m_lab, &Lab::calibrate);
    m_idleActions << menu->addAction("&Open a device profile…", this, &MainWindow::openProfile)
                  << menu->addAction("&Paste deviceQuery's output…", this,
                                     &MainWindow::pasteDeviceQuery);
    m_idleActions << menu->addAction("&Look for GPUs again", &m_lab, &Lab::findDevices);

    QMenu* examples = menuBar()->addMenu("E&xamples");
    for (const core::Workload& workload : core::workloads()) {
        QMenu* ofWorkload = examples->addMenu(qt(workload.title));
        for (const core::Example& example : workload.examples)
            m_idleActions << ofWorkload->addAction(qt(example.title), this,
                                                   [&] { openExample(workload, example); });
    }

    m_runOn = new RunOnMenu(m_lab, m_predictor, m_preferences);
    // QMenuBar's own corner does not follow a widget that changes its width.
    auto* corner = new QHBoxLayout(menuBar());
    corner->setContentsMargins(0, 0, 16, 0);
    corner->addWidget(m_runOn, 0, Qt::AlignRight);
}

void MainWindow::makeLessonMenu()
{
    QMenu* menu = menuBar()->addMenu("&Lessons");
    menu->addAction("Show the &lessons", Qt::Key_F2, this, &MainWindow::showLessons);
    menu->addAction("&Glossary", this, [this] {
        showLessons();
        m_lessons->showGlossary();
    });
    menu->addAction("&Play or pause the timeline", Qt::Key_F5, m_result,
                    &ResultView::startPlayback);
    menu->addSeparator();
    m_handoutAction =
        menu->addAction("Export the open lesson as a &handout…", this, &MainWindow::exportLesson);
    menu->addAction("Open a &folder of lessons…", this, [this] {
        showLessons();
        m_lessons->askForFolder();
    });
}

void MainWindow::makeViewMenus()
{
    QMenu* menu = menuBar()->addMenu("&View");
    addTimelineActions(m_result->timeline(), *menu);
    menu->addSeparator();

    QMenu* themes = menu->addMenu("&Theme");
    auto* group = new QActionGroup(themes);
    using enum ThemeChoice;
    for (const auto& [text, choice] :
         {std::pair("&Follow the desktop", Desktop), {"&Light", Light}, {"&Dark", Dark}}) {
        QAction* action = themes->addAction(text, this, [this, chosen = choice] {
            m_preferences.theme = chosen;
            applyLook();
        });
        group->addAction(action);
        action->setCheckable(true);
        action->setChecked(m_preferences.theme == choice);
    }

    // NOLINTNEXTLINE(clang-analyzer-cplusplus.NewDeleteLeaks): the menu owns the group
    const auto addSwitch = [&](const char* text, const QKeySequence& key, bool& value) {
        QAction* action = menu->addAction(text);
        action->setShortcut(key);
        action->setCheckable(true);
        action->setChecked(value);
        connect(action, &QAction::toggled, this, [this, &value](bool on) {
            value = on;
            applyLook();
        });
        return action;
    };
    const std::array panels{
        addSwitch("Panels &under the chart", Qt::Key_F8, m_preferences.lowerPanels),
        addSwitch("Lessons and &device panel", Qt::Key_F9, m_preferences.devicePanel)};
    // Large type leaves a projector room for little but the chart.
    const QAction* projector = addSwitch("&Projector mode", Qt::Key_F10, m_preferences.projector);
    m_sideAction = panels[1];
    connect(projector, &QAction::toggled, this, [this, panels](bool on) {
        panels[0]->setChecked(!on);
        panels[1]->setChecked(!on || m_player.lesson());
    });
    menu->addAction("Full &screen", Qt::Key_F11, this,
                    [this] { setWindowState(windowState() ^ Qt::WindowFullScreen); });

    QMenu* help = menuBar()->addMenu("&Help");
    help->addAction("&Keys and mouse", Qt::Key_F1, this,
                    [this] { QMessageBox::about(this, "Keys and mouse", controls); });
    help->addAction("&About Streamscope", this, [this] {
        QMessageBox::about(
            this, "About Streamscope",
            "Streamscope " STREAMSCOPE_VERSION
            " shows how CUDA streams overlap.\n\nIt is free software under the MIT licence, and "
            "uses Qt under the LGPL. The notices of all its parts are in share/doc/streamscope.");
    });
}

} // namespace ui
