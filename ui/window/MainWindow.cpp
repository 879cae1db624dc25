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
constexpr int listWidth = 220;
constexpr int editorWidth = 372;
constexpr int helpWidth = 440;

} // namespace

MainWindow::MainWindow(Workspace& workspace)
    : m_workspace(workspace),
      m_sidebar(new Sidebar(workspace)),
      m_result(new ResultView(workspace)),
      m_side(new SideTabs(workspace)),
      m_columns(new QSplitter)
{
    setAcceptDrops(true);
    m_columns->addWidget(m_sidebar);
    m_columns->addWidget(m_result);
    m_columns->addWidget(m_side);
    m_columns->setHandleWidth(1);
    m_columns->setCollapsible(1, false);
    m_columns->setStretchFactor(1, 1);
    setCentralWidget(m_columns);
    auto* menus = new Menus(workspace, *m_sidebar, *m_result, *m_side);
    setMenuBar(menus);

    const Preferences& preferences = workspace.preferences();
    resize(1440, 860);
    restoreGeometry(preferences.geometry);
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
    connect(m_side, &SideTabs::programAsked, this,
            [this] { showProgramDialog(core::Purpose::Record, {}); });
    connect(menus, &Menus::chartOnlyChanged, this, [this](bool isOn) {
        m_isChartOnly = isOn;
        applyLook();
    });
    const auto showHelp = [this, menus](const QString& topic) {
        menus->showSide();
        m_side->showHelp(topic);
    };
    connect(menus, &Menus::helpAsked, this, showHelp);
    connect(&m_sidebar->form().scenario(), &ScenarioPanel::helpAsked, this, showHelp);
    connect(m_side, &QTabWidget::currentChanged, this, &MainWindow::fitColumns);
    connect(&workspace.experiment(), &Experiment::replaced, this, &MainWindow::fitColumns);
    connect(&workspace.runs(), &Runs::currentChanged, this, &MainWindow::fitColumns);
    connect(&workspace.runs(), &Runs::arranged, this, &MainWindow::showTitle);
    connect(&workspace.workbook(), &Workbook::renamed, this, &MainWindow::showTitle);
    showTitle();
}

void MainWindow::connectEditor()
{
    TimelineView* timeline = &m_result->timeline();
    new BarEditing(m_workspace, *timeline);
    // NOLINTNEXTLINE(clang-analyzer-cplusplus.NewDeleteLeaks): the timeline owns it
    connect(&m_sidebar->form().scenario(), &ScenarioPanel::barsChosen, timeline,
            &TimelineView::setOutlined);
}

void MainWindow::fitColumns()
{
    const bool isResting = m_sidebar->form().isResting();
    const std::pair needed{isResting                         ? listWidth
                           : m_workspace.scenario().isOpen() ? editorWidth
                                                             : sideWidth,
                           m_side->showsHelp() ? helpWidth : sideWidth + 16};
    // Larger type widens the side panels only as far as the screen has room for.
    const int room = (screen()->availableSize().width() - m_result->minimumWidth()) / 2 - 1;
    for (const int side : {0, 2}) {
        const int least = side == 0 && isResting ? listWidth : sideWidth;
        m_columns->widget(side)->setMinimumWidth(
            std::max(least, std::min(room, qRound(least * std::lerp(1.0, theme().scale, 0.75)))));
    }
    // A width that the user has dragged stays until that side shows something else.
    const auto [left, right] = std::exchange(m_neededWidths, needed);
    QList<int> sizes = m_columns->sizes();
    sizes[0] = left == needed.first && sizes[0] > 0 ? sizes[0] : needed.first;
    sizes[2] = right == needed.second && sizes[2] > 0 ? sizes[2] : needed.second;
    sizes[1] = std::max(1, width() - sizes[0] - sizes[2]);
    if (std::pair(left, right) != needed)
        m_columns->setSizes(sizes);
}

void MainWindow::showTitle()
{
    const QString name = m_workspace.workbook().name();
    const Run* run = m_workspace.runs().current();
    QStringList parts{name.isEmpty() ? "Untitled workbook" : name, "Streamscope"};
    if (run != nullptr)
        parts.prepend(run->title());
    // Qt takes these three characters for the place of a star.
    setWindowTitle(parts.join(" – ").replace("[*]", "[*][*]"));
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
    m_sidebar->setVisible(preferences.leftPanel && !m_isChartOnly);
    m_side->setVisible(preferences.devicePanel && !m_isChartOnly);
    m_result->widget(1)->setVisible(preferences.lowerPanels && !m_isChartOnly);
    fitColumns();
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
