#include "ui/window/MainWindow.h"

#include "ui/Widgets.h"
#include "ui/lessons/ClassDialog.h"
#include "ui/lessons/LessonPanel.h"
#include "ui/panels/ExperimentForm.h"
#include "ui/scenario/BarEditing.h"
#include "ui/scenario/ScenarioPanel.h"
#include "ui/timeline/TimelineView.h"
#include "ui/window/Closing.h"
#include "ui/window/Menus.h"
#include "ui/window/ProgramDialog.h"
#include "ui/window/ResultView.h"
#include "ui/window/SideTabs.h"
#include "ui/window/Sidebar.h"

#include <QDropEvent>

#include <QScreen>

namespace ui {
namespace {

constexpr double projectorScale = 1.5;
constexpr int sideWidth = 264;
constexpr int editorWidth = 372;

} // namespace

MainWindow::MainWindow(Workspace& workspace)
    : m_workspace(workspace),
      m_sidebar(new Sidebar(workspace)),
      m_result(new ResultView(workspace)),
      m_side(new SideTabs(workspace)),
      m_columns(new QSplitter)
{
    setWindowTitle("Streamscope");
    setAcceptDrops(true);
    m_columns->addWidget(m_sidebar);
    m_columns->addWidget(m_result);
    m_columns->addWidget(m_side);
    m_columns->setHandleWidth(1);
    m_columns->setCollapsible(1, false);
    m_columns->setStretchFactor(1, 1);
    m_columns->setSizes({sideWidth, 1, sideWidth + 36});
    setCentralWidget(m_columns);
    auto* menus = new Menus(workspace, *m_sidebar, *m_result, *m_side);
    setMenuBar(menus);

    const Preferences& preferences = workspace.preferences();
    resize(1440, 860);
    restoreGeometry(preferences.geometry);
    m_columns->restoreState(preferences.columns);
    m_result->restoreState(preferences.rows);
    m_result->timeline().setLook({.colourBy = preferences.colourBy});
    applyLook();

    connectEditor();
    connect(&m_desktop, &DesktopTheme::changed, this, &MainWindow::applyLook);
    connect(menus, &Menus::lookChanged, this, &MainWindow::applyLook);
    connect(menus, &Menus::classAsked, this, [this] {
        if (m_classDialog == nullptr)
            m_classDialog = new ClassDialog(m_workspace, this);
        m_classDialog->show();
        m_classDialog->activateWindow();
    });
    connect(menus, &Menus::programAsked, this,
            [this](core::Purpose purpose) { showProgramDialog(purpose, {}); });
    connect(m_result, &ResultView::rerunAsked, this, &MainWindow::showProgramDialog);
    connect(&m_side->lessons(), &LessonPanel::programAsked, this,
            [this] { showProgramDialog(core::Purpose::Record, {}); });
    connect(&m_side->lessons(), &LessonPanel::experimentAsked, this, [this] {
        m_side->showDevice();
        m_sidebar->form().focusFirstField();
    });
}

void MainWindow::connectEditor()
{
    TimelineView* timeline = &m_result->timeline();
    new BarEditing(m_workspace, *timeline);
    // NOLINTNEXTLINE(clang-analyzer-cplusplus.NewDeleteLeaks): the timeline owns it
    connect(&m_sidebar->form().scenario(), &ScenarioPanel::barsChosen, timeline,
            &TimelineView::setOutlined);
    connect(&m_workspace.predictor(), &Predictor::standInChanged, this, [this] {
        const int width = m_workspace.scenario().isOpen() ? editorWidth : sideWidth;
        const QList<int> sizes = m_columns->sizes();
        m_columns->setSizes({width, sizes[0] + sizes[1] - width, sizes[2]});
    });
}

bool MainWindow::isBusy() const
{
    return m_workspace.isBusy() || m_result->isBusy() ||
           (m_classDialog != nullptr && m_classDialog->isBusy());
}

const core::Chart* MainWindow::chart() const
{
    return m_result->timeline().chart().get();
}

void MainWindow::applyLook()
{
    const Preferences& preferences = m_workspace.preferences();
    const bool dark = preferences.theme == ThemeChoice::Desktop
                          ? m_desktop.isDark()
                          : preferences.theme == ThemeChoice::Dark;
    Theme chosen = dark ? Theme::dark() : Theme::light();
    chosen.scale = preferences.projector ? projectorScale : 1;
    applyTheme(chosen);
    // Larger type widens the side panels only as far as the screen has room for.
    const int room = (screen()->availableSize().width() - m_result->minimumWidth()) / 2 - 1;
    for (const int side : {0, 2})
        m_columns->widget(side)->setMinimumWidth(std::max(
            sideWidth, std::min(room, qRound(sideWidth * std::lerp(1.0, chosen.scale, 0.75)))));
    m_sidebar->setVisible(preferences.leftPanel);
    m_side->setVisible(preferences.devicePanel);
    m_result->widget(1)->setVisible(preferences.lowerPanels);
    m_side->lessons().refresh();
}

void MainWindow::showProgramDialog(core::Purpose purpose, const std::vector<std::string>& causes)
{
    if (m_programDialog == nullptr)
        m_programDialog = new ProgramDialog(m_workspace.tracer(), m_workspace.preferences(), this);
    m_programDialog->choose(purpose, causes);
    m_programDialog->show();
    m_programDialog->activateWindow();
}

void MainWindow::closeEvent(QCloseEvent* event)
{
    if (!closeWithConsent(*this, m_workspace)) {
        event->ignore();
        return;
    }
    Preferences& preferences = m_workspace.preferences();
    preferences.colourBy = m_result->timeline().look().colourBy;
    preferences.geometry = saveGeometry();
    if (!m_workspace.scenario().isOpen())
        preferences.columns = m_columns->saveState();
    preferences.rows = m_result->saveState();
    preferences.save();
}

void MainWindow::dragEnterEvent(QDragEnterEvent* event)
{
    if (!m_workspace.task().isBusy() && !filesIn(*event->mimeData()).isEmpty())
        event->acceptProposedAction();
}

void MainWindow::dropEvent(QDropEvent* event)
{
    m_workspace.documents().open(filesIn(*event->mimeData()));
}

} // namespace ui
