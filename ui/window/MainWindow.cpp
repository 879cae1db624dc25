#include "ui/window/MainWindow.h"

#include "ui/Widgets.h"
#include "ui/lessons/LessonPanel.h"
#include "ui/panels/Banner.h"
#include "ui/panels/DevicePanel.h"
#include "ui/panels/ExperimentForm.h"
#include "ui/panels/FindingsPanel.h"
#include "ui/panels/HardwareForm.h"
#include "ui/sweep/SweepPanel.h"
#include "ui/timeline/TimelineView.h"
#include "ui/window/ProgramDialog.h"
#include "ui/window/ResultView.h"

#include <QCheckBox>
#include <QDropEvent>
#include <QMimeData>
#include <QPushButton>
#include <QScrollArea>
#include <QTabWidget>
#include <QToolButton>

namespace ui {
namespace {

constexpr double projectorScale = 1.5;
constexpr int sideWidth = 264;

QStringList filesIn(const QMimeData& data)
{
    QStringList files;
    for (const QUrl& url : data.urls()) {
        if (url.isLocalFile())
            files << url.toLocalFile();
    }
    return files;
}

} // namespace

MainWindow::MainWindow(Services services, QString recordings, const QString& file)
    : m_services(std::move(services)),
      m_recordings(std::move(recordings)),
      m_form(new ExperimentForm),
      m_runs(new RunList),
      m_result(new ResultView),
      m_devicePanel(new DevicePanel),
      m_hardware(new HardwareForm),
      m_columns(new QSplitter),
      m_lab(m_services.ask, *m_form, m_job),
      m_predictor(m_lab, *m_form),
      m_player([this] { return gpuForLessons(); }, m_recordings, m_job),
      m_documents(*this, m_services, m_job, *m_runs, m_result->timeline(), m_preferences)
{
    setWindowTitle("Streamscope");
    setAcceptDrops(true);
    m_sidebar = new Sidebar(m_form, m_runs, m_job);
    m_sidebar->runOnChange->setChecked(m_preferences.runOnChange);
    m_columns->addWidget(m_sidebar);
    m_columns->addWidget(m_result);
    m_columns->addWidget(makeRightSide());
    m_columns->setHandleWidth(1);
    m_columns->setCollapsible(1, false);
    m_columns->setStretchFactor(1, 1);
    m_columns->setSizes({sideWidth, 1, sideWidth + 36});
    setCentralWidget(m_columns);
    makeFileMenu();
    makeExperimentMenus();
    makeLessonMenu();
    makeViewMenus();

    resize(1440, 860);
    restoreGeometry(m_preferences.geometry);
    m_columns->restoreState(m_preferences.columns);
    m_result->restoreState(m_preferences.rows);
    m_result->timeline().setLook({.colourBy = m_preferences.colourBy});
    applyLook();

    connectParts();
    connectPredictions();
    connectLessons();
    m_lab.findDevices();
    if (!file.isEmpty())
        m_documents.open({file});
    else if (!m_documents.recover() && !m_recordings.isEmpty())
        openExample(m_form->workload(), m_form->workload().examples.front());
}

MainWindow::~MainWindow()
{
    // Their threads use our services.
    delete m_programDialog;
    delete m_sweep;
    delete m_lessons;
}

QWidget* MainWindow::makeRightSide()
{
    m_lessons = new LessonPanel(m_player, m_job, m_preferences, m_recordings);
    m_side = new QTabWidget;
    m_side->setObjectName("right-side");
    m_side->addTab(m_lessons, "Lessons");
    m_side->addTab(makeScrollArea(m_devicePanel), "Device");
    m_side->addTab(makeScrollArea(m_hardware), "What if");
    m_side->setTabToolTip(2, "Change the hardware, and watch the predicted chart");
    m_side->setUsesScrollButtons(false);
    const bool isLearning = !m_preferences.welcomed || !m_preferences.lessonSteps.isEmpty();
    m_side->setCurrentIndex(isLearning && !m_recordings.isEmpty() ? 0 : 1);
    return m_side;
}

void MainWindow::connectParts()
{
    TimelineView* timeline = &m_result->timeline();
    connect(&m_desktop, &DesktopTheme::changed, this, &MainWindow::applyLook);
    connect(m_form, &ExperimentForm::changed, this, &MainWindow::followForm);
    connect(m_runs, &RunList::currentChanged, this, &MainWindow::showCurrent);
    connect(m_runs, &RunList::baselineChanged, this, &MainWindow::compare);
    connect(timeline, &TimelineView::markersChanged, this,
            [this, timeline] { m_runs->setMarkers(*m_shown, timeline->markers()); });
    connect(m_sidebar->runButton, &QPushButton::clicked, this, [this] {
        (m_job.isBusy() || m_lab.isConnecting() ? m_cancelAction : m_runAction)->trigger();
    });
    connect(m_sidebar->offer, &QToolButton::clicked, this, [this] {
        if (!m_predictor.isTarget())
            m_lab.calibrate();
        else if (const core::Example* example = m_form->workload().exampleWith(m_form->settings()))
            openExample(m_form->workload(), *example);
    });
    connect(&m_result->findings(), &FindingsPanel::fixChosen, this, &MainWindow::tryFix);
    connect(&m_lab, &Lab::devicesChanged, this, &MainWindow::showDevices);
    connect(&m_lab, &Lab::ran, this, [this](const auto& chart) { m_runs->addRun(chart); });
    connect(&m_documents, &Documents::finished, m_sidebar->status, &QLabel::setText);
    connect(&m_job, &Job::busyChanged, this, [this](bool busy) {
        if (busy)
            m_result->errors().setText({});
        updateControls();
    });
    for (const Job* job : {&m_job, &m_comparing})
        connect(job, &Job::failed, this, [this](core::Fault, const QString& message) {
            m_result->errors().setText(message);
        });
}

bool MainWindow::isBusy() const
{
    return m_job.isBusy() || m_comparing.isBusy() || m_lab.isSearching() || m_lab.hasRunWaiting() ||
           m_result->isBusy() || m_predictor.isBusy() || m_documents.isBusy() ||
           m_lessons->isBusy() || (m_sweep != nullptr && m_sweep->isBusy()) ||
           (m_programDialog != nullptr && m_programDialog->isBusy());
}

const core::Chart* MainWindow::chart() const
{
    return m_result->timeline().chart().get();
}

void MainWindow::applyLook()
{
    const bool dark = m_preferences.theme == ThemeChoice::Desktop
                          ? m_desktop.isDark()
                          : m_preferences.theme == ThemeChoice::Dark;
    Theme chosen = dark ? Theme::dark() : Theme::light();
    chosen.scale = m_preferences.projector ? projectorScale : 1;
    applyTheme(chosen);
    for (const int side : {0, 2})
        m_columns->widget(side)->setMinimumWidth(
            qRound(sideWidth * std::lerp(1.0, chosen.scale, 0.75)));
    m_columns->widget(2)->setVisible(m_preferences.devicePanel);
    m_result->widget(1)->setVisible(m_preferences.lowerPanels);
    m_lessons->refresh();
}

void MainWindow::closeEvent(QCloseEvent* event)
{
    if (m_runs->hasUnsavedMarkers() &&
        !confirmDiscard(this, "Some markers are not saved. Save trace keeps them.")) {
        event->ignore();
        return;
    }
    m_player.leave();
    m_preferences.welcomed = true;
    m_preferences.runOnChange = m_sidebar->runOnChange->isChecked();
    m_preferences.colourBy = m_result->timeline().look().colourBy;
    m_preferences.geometry = saveGeometry();
    m_preferences.columns = m_columns->saveState();
    m_preferences.rows = m_result->saveState();
    m_preferences.save();
}

void MainWindow::dragEnterEvent(QDragEnterEvent* event)
{
    if (!m_job.isBusy() && !filesIn(*event->mimeData()).isEmpty())
        event->acceptProposedAction();
}

void MainWindow::dropEvent(QDropEvent* event)
{
    m_documents.open(filesIn(*event->mimeData()));
}

} // namespace ui
