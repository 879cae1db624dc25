#include "ui/window/Menus.h"

#include "ui/Widgets.h"
#include "ui/help/Manual.h"
#include "ui/lessons/LessonPanel.h"
#include "ui/panels/ExperimentForm.h"
#include "ui/scenario/ScenarioCommands.h"
#include "ui/scenario/ScenarioEditor.h"
#include "ui/scenario/ScenarioPanel.h"
#include "ui/timeline/TimelineActions.h"
#include "ui/whatif/HardwareForm.h"
#include "ui/window/ResultView.h"
#include "ui/window/RunOnMenu.h"
#include "ui/window/SideTabs.h"
#include "ui/window/Sidebar.h"
#include "ui/workspace/Workspace.h"

#include <QActionGroup>
#include <QApplication>
#include <QClipboard>
#include <QDateTime>
#include <QHBoxLayout>
#include <QKeyEvent>
#include <QMessageBox>

namespace ui {
namespace {

constexpr QKeyCombination exportKey = Qt::CTRL | Qt::Key_E;

} // namespace

Menus::Menus(Workspace& workspace, Sidebar& sidebar, ResultView& result, SideTabs& side)
    : m_workspace(workspace),
      m_sidebar(sidebar),
      m_result(result),
      m_side(side),
      m_files(workspace, result.timeline()),
      m_figures(workspace, result.timeline(), result.stack())
{
    makeFileMenus();
    makeEditMenu();
    makeExperimentMenus();
    makeLessonMenu();
    makeViewMenu();
    makeHelpMenu();
    // QMenuBar's own corner does not follow a widget that changes its width.
    auto* corner = new QHBoxLayout(this);
    corner->setContentsMargins(0, 0, 16, 0);
    corner->addWidget(new RunOnMenu(workspace), 0, Qt::AlignRight);

    connect(qApp, &QApplication::focusChanged, this, [this](QWidget*, QWidget* focused) {
        if (focused != nullptr && focused->window() == window())
            focused->installEventFilter(this);
    });
    connect(&workspace, &Workspace::stateChanged, this, &Menus::updateActions);
    connect(&workspace.documents(), &Documents::figureAsked, this,
            [this](const QString& path) { m_figures.openFile(path); });
    connect(&workspace.whatIfs(), &WhatIfs::changed, this, &Menus::updateActions);
    connect(&workspace.tracer().job(), &Job::busyChanged, this, &Menus::updateActions);
    updateActions();
}

/// On X11 a text field would take Ctrl+E for the end of the line.
bool Menus::eventFilter(QObject* watched, QEvent* event)
{
    return (event->type() == QEvent::ShortcutOverride &&
            static_cast<QKeyEvent*>(event)->keyCombination() == exportKey) ||
           QMenuBar::eventFilter(watched, event);
}

void Menus::updateActions()
{
    const bool idle = m_workspace.isIdle();
    const LessonPlayer& player = m_workspace.player();
    m_runAction->setEnabled(m_workspace.canRun());
    m_cancelAction->setEnabled(m_workspace.canCancel());
    m_againAction->setEnabled(m_workspace.tracer().canStartAgain());
    m_calibrateAction->setEnabled(idle && m_workspace.lab().obstacle().isEmpty());
    const bool isTyped = m_workspace.scenario().isOpen();
    m_undoAction->setEnabled((m_workspace.whatIfs().canUndo() || isTyped) && !player.isLocked());
    m_redoAction->setEnabled((m_workspace.whatIfs().canRedo() || isTyped) && !player.isLocked());
    m_saveTraceAction->setShortcut(isTyped ? QKeySequence() : QKeySequence::Save);
    m_saveScenarioAction->setShortcut(isTyped ? QKeySequence::Save : QKeySequence());
    for (QAction* action : std::as_const(m_scenarioActions))
        action->setEnabled(isTyped);
    m_sweepAction->setEnabled(!player.isLocked());
    for (QAction* action : std::as_const(m_handoutActions))
        action->setEnabled(player.lesson() && !m_workspace.isWaiting());
    for (QAction* action : std::as_const(m_idleActions))
        action->setEnabled(idle);
    for (QAction* action : std::as_const(m_chartActions))
        action->setEnabled(idle && m_workspace.comparer().shown() != nullptr);
}

void Menus::makeFileMenus()
{
    QMenu* menu = addMenu("&File");
    m_idleActions << menu->addAction("&Open…", QKeySequence::Open, this,
                                     [this] { m_files.open(); });
    m_idleActions << menu->addAction("Open all ran&ks of a job…", this,
                                     [this] { m_files.openRanks(); });
    m_idleActions << menu->addAction(
        "Paste a trace", Qt::CTRL | Qt::SHIFT | Qt::Key_V, this,
        [this] { m_workspace.documents().openText(QGuiApplication::clipboard()->text()); });
    QMenu* recent = menu->addMenu("Open &recent");
    m_idleActions << recent->menuAction();
    connect(recent, &QMenu::aboutToShow, this, [this, recent] { listRecent(*recent); });
    m_chartActions << menu->addAction("Open as &baseline…", Qt::CTRL | Qt::SHIFT | Qt::Key_O, this,
                                      [this] { m_files.openBaseline(); });
    menu->addSeparator();
    m_idleActions << menu->addAction("New workbook", Qt::CTRL | Qt::SHIFT | Qt::Key_N, &m_workspace,
                                     &Workspace::startNewWorkbook);
    m_idleActions << menu->addAction("Save &the workbook as…", Qt::CTRL | Qt::SHIFT | Qt::Key_S,
                                     this, [this] { m_files.saveWorkbook(); });
    menu->addSeparator();
    addScenarioActions(*menu);
    menu->addSeparator();
    m_saveTraceAction = menu->addAction("&Save trace…", this, [this] { m_files.save(); });
    m_chartActions << m_saveTraceAction;
    m_chartActions << menu->addAction("&Export picture…", exportKey, this,
                                      [this] { m_figures.exportPicture(); });
    QMenu* figures = menu->addMenu("&Figures");
    m_chartActions << figures->menuAction();
    connect(figures, &QMenu::aboutToShow, this, [this, figures] { m_figures.list(*figures); });
    for (const auto& [text, suffix] : {std::pair("Export report (&HTML)…", "html"),
                                       {"Export for &Perfetto (JSON)…", "json"},
                                       {"Export operations (&CSV)…", "csv"}})
        m_chartActions << menu->addAction(text, this,
                                          [this, ending = suffix] { m_files.exportData(ending); });
    menu->addSeparator();
    menu->addAction("&Quit", Qt::CTRL | Qt::Key_Q, this, [this] { window()->close(); });
}

void Menus::listRecent(QMenu& menu)
{
    constexpr qsizetype mostUntitled = 12;
    const auto offer = [&](const QString& text, const QString& path) {
        menu.addAction(menuText(text), this,
                       [this, path] { m_workspace.documents().open({path}); });
    };
    menu.clear();
    for (const QString& path : std::as_const(m_workspace.preferences().recentFiles))
        offer(path, path);
    for (const QFileInfo& file : Workbook::untitled().mid(0, mostUntitled)) {
        if (file != QFileInfo(m_workspace.workbook().path()))
            offer(file.lastModified().toString("'Untitled workbook of' d MMM, hh:mm"),
                  file.filePath());
    }
    if (menu.isEmpty())
        menu.addAction("None yet")->setEnabled(false);
}

void Menus::addScenarioActions(QMenu& menu)
{
    m_idleActions << menu.addAction("&Write a scenario", Qt::CTRL | Qt::Key_N, this, [this] {
        m_workspace.scenario().open();
        m_sidebar.form().focusFirstField();
    });
    QMenu* fresh = menu.addMenu("&New scenario");
    makeNewScenarioMenu(*fresh, m_workspace);
    m_idleActions << fresh->menuAction();
    QMenu* transcript = menu.addMenu("Open &as a scenario");
    makeTranscriptMenu(*transcript, m_workspace);
    m_chartActions << transcript->menuAction();
    m_saveScenarioAction = menu.addAction("Sa&ve the scenario", this,
                                          [this] { saveScenario(m_workspace, *this, false); });
    m_scenarioActions << m_saveScenarioAction;
    m_scenarioActions << menu.addAction("Save the scenar&io as…", this,
                                        [this] { saveScenario(m_workspace, *this, true); });
    m_scenarioActions << menu.addAction("Export it as a C&UDA program…", this,
                                        [this] { exportCuda(m_workspace, *this); });
}

void Menus::makeEditMenu()
{
    QMenu* edit = addMenu("&Edit");
    WhatIfs* whatIfs = &m_workspace.whatIfs();
    // A gesture in the chart is a step of the editor's, though the keys are not there.
    ScenarioEditor* editor = &m_sidebar.form().scenario().editor();
    m_undoAction = edit->addAction("&Undo the edit", QKeySequence::Undo, this,
                                   [=] { whatIfs->canUndo() ? whatIfs->undo() : editor->undo(); });
    m_redoAction = edit->addAction("&Redo the edit", this,
                                   [=] { whatIfs->canRedo() ? whatIfs->redo() : editor->redo(); });
    m_redoAction->setShortcuts({Qt::CTRL | Qt::SHIFT | Qt::Key_Z, Qt::CTRL | Qt::Key_Y});
    m_chartActions << edit->addAction("Find the &best plan", whatIfs, &WhatIfs::findBestPlan)
                   << edit->addAction("&What is worth speeding up?", whatIfs, &WhatIfs::rankWorth);
    edit->addSeparator();
    m_chartActions << edit->addAction("&Copy picture", Qt::CTRL | Qt::SHIFT | Qt::Key_C, this,
                                      [this] { m_figures.copyPicture(); });
    edit->addAction("&Find", QKeySequence::Find, &m_result, &ResultView::startSearch);
    edit->addAction("Find &next", Qt::Key_F3, this, [this] { m_result.findNext(false); });
    edit->addAction("Find &previous", Qt::SHIFT | Qt::Key_F3, this,
                    [this] { m_result.findNext(true); });
}

void Menus::makeExperimentMenus()
{
    QMenu* menu = addMenu("&Run");
    m_runAction = menu->addAction("&Run", Qt::CTRL | Qt::Key_R, &m_sidebar, &Sidebar::run);
    m_cancelAction = menu->addAction("&Cancel", Qt::Key_Escape, &m_workspace, &Workspace::cancel);
    m_sweepAction = menu->addAction("&Sweep…", Qt::CTRL | Qt::SHIFT | Qt::Key_R, &m_result,
                                    &ResultView::showSweep);
    menu->addAction("&Trace a program…", Qt::CTRL | Qt::Key_T, this,
                    [this] { emit programAsked(core::Purpose::Record); });
    menu->addAction("Chec&k a program for races…", this,
                    [this] { emit programAsked(core::Purpose::Check); });
    menu->addAction("Tr&y the cures on a program…", this,
                    [this] { emit programAsked(core::Purpose::Try); });
    m_againAction =
        menu->addAction("Record a&gain", Qt::CTRL | Qt::SHIFT | Qt::Key_T, this, [this] {
            emit programAsked(core::Purpose::Record);
            m_workspace.tracer().startAgain();
        });
    m_chartActions << menu->addAction("Set or clear the &baseline", Qt::CTRL | Qt::Key_B,
                                      &m_workspace.runs(), &Runs::toggleBaseline);
    m_chartActions << menu->addAction("Show all runs on one a&xis",
                                      Qt::CTRL | Qt::SHIFT | Qt::Key_A, this,
                                      [&runs = m_workspace.runs()] {
                                          for (const Run& run : runs.all())
                                              runs.setOnAxis(run.id, true);
                                      });
    menu->addSeparator();
    Lab* lab = &m_workspace.lab();
    HardwareForm* hardware = &m_side.hardware();
    m_calibrateAction = menu->addAction("C&alibrate the GPU", lab, &Lab::calibrate);
    m_idleActions << menu->addAction("&Open a device profile…", hardware, &HardwareForm::askToOpen)
                  << menu->addAction("&Paste deviceQuery's output…", hardware,
                                     &HardwareForm::askToPaste)
                  << menu->addAction("&Look for GPUs again", lab, &Lab::findDevices);

    QMenu* examples = addMenu("E&xamples");
    for (const core::Workload& workload : core::workloads()) {
        QMenu* ofWorkload = examples->addMenu(qt(workload.title));
        for (const core::Example& example : workload.examples)
            m_idleActions << ofWorkload->addAction(
                qt(example.title), this, [&] { m_workspace.openExample(workload, example); });
    }
}

void Menus::showSide()
{
    m_chartOnlyAction->setChecked(false);
    m_sideAction->setChecked(true);
}

void Menus::showLessons()
{
    showSide();
    m_side.showLessons();
}

void Menus::makeLessonMenu()
{
    QMenu* menu = addMenu("&Lessons");
    menu->addAction("Show the &lessons", Qt::Key_F2, this, &Menus::showLessons);
    menu->addAction("&Glossary", this, [this] {
        showLessons();
        m_side.lessons().showGlossary();
    });
    menu->addAction("&Play or pause the timeline", Qt::Key_F5, &m_result,
                    &ResultView::startPlayback);
    menu->addSeparator();
    m_handoutActions << menu->addAction("Export the open lesson as a &handout…", this,
                                        [this] { m_side.lessons().askForHandout(true); });
    m_handoutActions << menu->addAction("Export it &without the answers…", this,
                                        [this] { m_side.lessons().askForHandout(false); });
    m_idleActions << menu->addAction("Make an &exam with its key…", this,
                                     [this] { m_side.lessons().askForExam(); });
    menu->addAction("Grade a &class…", Qt::CTRL | Qt::Key_G, this, &Menus::classAsked);
    menu->addAction("Open a &folder of lessons…", this, [this] {
        showLessons();
        m_side.lessons().askForFolder();
    });
}

void Menus::makeViewMenu()
{
    Preferences& preferences = m_workspace.preferences();
    QMenu* menu = addMenu("&View");
    addTimelineActions(m_result.timeline(), *menu);
    menu->addSeparator();

    QMenu* themes = menu->addMenu("T&heme");
    auto* group = new QActionGroup(themes);
    using enum ThemeChoice;
    for (const auto& [text, choice] :
         {std::pair("&Follow the desktop", Desktop), {"&Light", Light}, {"&Dark", Dark}}) {
        QAction* action = themes->addAction(text, this, [this, chosen = choice] {
            m_workspace.preferences().theme = chosen;
            emit lookChanged();
        });
        group->addAction(action);
        action->setCheckable(true);
        action->setChecked(preferences.theme == choice);
    }

    // NOLINTNEXTLINE(clang-analyzer-cplusplus.NewDeleteLeaks): the menu owns the group
    const auto addSwitch = [&](const char* text, const QKeySequence& key, bool& value) {
        QAction* action = menu->addAction(text);
        action->setShortcut(key);
        action->setCheckable(true);
        action->setChecked(value);
        connect(action, &QAction::toggled, this, [this, &value](bool on) {
            value = on;
            emit lookChanged();
        });
        return action;
    };
    const std::array panels{
        addSwitch("Panels &under the chart", Qt::Key_F8, preferences.lowerPanels),
        addSwitch("Lessons and &device panel", Qt::Key_F9, preferences.devicePanel),
        addSwitch("Panel of the e&xperiment", Qt::Key_F7, preferences.leftPanel)};
    m_chartOnlyAction = menu->addAction("Only the &chart");
    m_chartOnlyAction->setShortcut(Qt::Key_F4);
    m_chartOnlyAction->setCheckable(true);
    connect(m_chartOnlyAction, &QAction::toggled, this, &Menus::chartOnlyChanged);
    // Large type leaves a projector room for little but the chart.
    const QAction* projector = addSwitch("&Projector mode", Qt::Key_F10, preferences.projector);
    m_sideAction = panels[1];
    // The editor and a lesson's switches are in that panel.
    const auto showLeft = [this, left = panels[2]] {
        m_chartOnlyAction->setChecked(false);
        left->setChecked(true);
    };
    connect(&m_workspace.scenario(), &ScenarioDocument::replaced, this, showLeft);
    connect(&m_workspace.player(), &LessonPlayer::presented, this, [this, showLeft] {
        if (m_workspace.player().awaitedFlip() != nullptr)
            showLeft();
    });
    connect(projector, &QAction::toggled, this, [this, panels](bool on) {
        panels[0]->setChecked(!on);
        panels[1]->setChecked(!on || m_workspace.player().lesson());
    });
    menu->addAction("Full &screen", Qt::Key_F11, this, [this] {
        window()->setWindowState(window()->windowState() ^ Qt::WindowFullScreen);
    });
}

void Menus::makeHelpMenu()
{
    QMenu* help = addMenu("&Help");
    help->addAction("&Help on what has the focus", Qt::Key_F1, this,
                    [this] { emit helpAsked(helpTopicOf(window()->focusWidget())); });
    help->addAction("&Keys and mouse", this, [this] { emit helpAsked("guide.md#keys-and-mouse"); });
    help->addAction("The scenario &language", this,
                    [this] { emit helpAsked("scenarios.md#the-language"); });
    help->addAction("&About Streamscope", this, [this] {
        QMessageBox::about(
            window(), "About Streamscope",
            "Streamscope " STREAMSCOPE_VERSION
            " shows how CUDA streams overlap.\n\nIt is free software under the MIT licence, and "
            "uses Qt under the LGPL. The notices of all its parts are in share/doc/streamscope.");
    });
}

} // namespace ui
