#include "ui/window/MainWindow.h"

#include "core/workload/Listing.h"
#include "ui/Widgets.h"
#include "ui/panels/Banner.h"
#include "ui/panels/DevicePanel.h"
#include "ui/panels/ExperimentForm.h"
#include "ui/panels/FindingsPanel.h"
#include "ui/timeline/TimelineView.h"
#include "ui/window/ProgramDialog.h"
#include "ui/window/ResultView.h"

#include <QCheckBox>
#include <QComboBox>
#include <QDropEvent>
#include <QMimeData>
#include <QProgressBar>
#include <QPushButton>
#include <QScrollArea>
#include <QVBoxLayout>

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
      m_columns(new QSplitter),

      m_runButton(new QPushButton),
      m_runOnChange(new QCheckBox("Run on change")),
      m_progress(new QProgressBar),
      m_status(makeLabel({}, "small")),
      m_lab(m_services.ask, *m_form, m_job),
      m_documents(*this, m_services, m_job, *m_runs, m_result->timeline(), m_preferences)
{
    setWindowTitle("Streamscope");
    setAcceptDrops(true);
    m_columns->addWidget(makeSidebar());
    m_columns->addWidget(m_result);
    m_columns->addWidget(makeScrollArea(m_devicePanel));
    m_columns->setHandleWidth(1);
    m_columns->setCollapsible(1, false);
    m_columns->setStretchFactor(1, 1);
    m_columns->setSizes({sideWidth, 1, sideWidth + 10});
    setCentralWidget(m_columns);
    makeFileMenu();
    makeExperimentMenus();
    makeViewMenus();

    resize(1440, 860);
    restoreGeometry(m_preferences.geometry);
    m_columns->restoreState(m_preferences.columns);
    m_result->restoreState(m_preferences.rows);
    m_result->timeline().setLook({.colourBy = m_preferences.colourBy});
    applyLook();

    connectParts();
    m_lab.findDevices();
    if (!file.isEmpty())
        m_documents.open({file});
    else if (!m_recordings.isEmpty())
        openExample(m_form->workload(), m_form->workload().examples.front());
}

MainWindow::~MainWindow()
{
    delete m_programDialog; // its thread uses our services
}

QWidget* MainWindow::makeSidebar()
{
    m_runButton->setObjectName("run");
    m_runOnChange->setObjectName("run-on-change");
    m_runOnChange->setToolTip("Run again whenever a setting changes");
    m_runOnChange->setChecked(m_preferences.runOnChange);
    m_progress->setTextVisible(false);
    m_progress->setAccessibleName("Progress");
    QSizePolicy keepsItsPlace = m_progress->sizePolicy();
    keepsItsPlace.setRetainSizeWhenHidden(true);
    m_progress->setSizePolicy(keepsItsPlace);
    m_status->setObjectName("status");
    m_status->setMinimumWidth(1);
    m_runs->setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Ignored);
    m_runs->setMinimumHeight(90);

    auto* below = new QVBoxLayout;
    below->setContentsMargins(16, 8, 16, 8);
    below->setSpacing(3);
    for (QWidget* part :
         std::initializer_list<QWidget*>{m_runButton, m_progress, m_runOnChange, m_status})
        below->addWidget(part);
    below->addWidget(m_runs, 1);

    auto* sidebar = new QWidget;
    auto* column = new QVBoxLayout(sidebar);
    column->setContentsMargins({});
    column->setSpacing(0);
    QScrollArea* form = makeScrollArea(m_form);
    form->setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Ignored);
    column->addWidget(form, 3);
    column->addLayout(below, 1);
    return sidebar;
}

void MainWindow::connectParts()
{
    TimelineView* timeline = &m_result->timeline();
    connect(&m_desktop, &DesktopTheme::changed, this, &MainWindow::applyLook);
    connect(m_form, &ExperimentForm::changed, this, &MainWindow::followForm);
    connect(m_runs, &RunList::currentChanged, this, &MainWindow::showCurrent);
    connect(m_runs, &RunList::baselineChanged, this, &MainWindow::compare);
    connect(timeline, &TimelineView::markersChanged, this, [this, timeline] {
        m_shown->markers = timeline->markers();
        m_shown->markersUnsaved = true;
    });
    connect(m_runButton, &QPushButton::clicked, this,
            [this] { (m_cancelAction->isEnabled() ? m_cancelAction : m_runAction)->trigger(); });
    connect(&m_result->findings(), &FindingsPanel::fixChosen, this, &MainWindow::tryFix);
    connect(&m_lab, &Lab::devicesChanged, this, &MainWindow::showDevices);
    connect(&m_lab, &Lab::ran, this, [this](const auto& chart) {
        m_runs->add({chart, QString("Run %1").arg(++m_runCount), true});
    });
    connect(&m_documents, &Documents::finished, m_status, &QLabel::setText);
    connect(&m_job, &Job::busyChanged, this, [this](bool busy) {
        if (busy)
            m_result->errors().setText({});
        m_progress->setValue(0);
        updateControls();
    });
    connect(&m_job, &Job::progressed, this, [this](double fraction, const QString& stage) {
        m_progress->setValue(static_cast<int>(std::clamp(fraction, 0.0, 1.0) * 100));
        m_status->setText(stage + "…");
    });
    for (const Job* job : {&m_job, &m_comparing})
        connect(job, &Job::failed, this, [this](core::Fault, const QString& message) {
            m_result->errors().setText(message);
        });
}

bool MainWindow::isBusy() const
{
    return m_job.isBusy() || m_comparing.isBusy() || m_lab.isSearching() || m_lab.hasRunWaiting() ||
           m_result->isBusy() || (m_programDialog != nullptr && m_programDialog->isBusy());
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
}

void MainWindow::followForm()
{
    const core::Workload& workload = m_form->workload();
    const core::Settings settings = m_form->settings();
    try {
        workload.refuseConflicts(settings);
    } catch (const core::Error& error) {
        m_result->errors().setText(qt(error.what()));
        return;
    }
    m_result->errors().setText({});

    // Automatic values are those of the GPU in the chart, so that only the user's change shows.
    const bool known = chart() != nullptr && !chart()->trace->devices.empty();
    const core::Device device = known ? chart()->trace->devices.front() : core::Device();
    m_result->showCode(printPlan(workload.plan(workload.resolve(settings, device))).lines,
                       workload.id);

    if (m_runOnChange->isChecked())
        m_lab.runSoon();
    if (m_lab.obstacle().isEmpty() || m_lab.isSearching() || m_recordings.isEmpty())
        return;
    if (const core::Example* example = workload.exampleWith(settings))
        openExample(workload, *example);
    else
        m_status->setText("No GPU, and no recording of these settings. See the Examples menu.");
}

void MainWindow::openExample(const core::Workload& workload, const core::Example& example)
{
    const QString source = "Bundled recording: " + qt(example.title);
    m_job.cancel();
    if (!m_runs->select(source, workload.id))
        m_documents.openRecording(m_recordings + '/' + qt(workload.recordingName(example)), source);
}

void MainWindow::tryFix(const core::Fix& fix, core::Nanos estimate)
{
    m_trial = {m_shown, fix, estimate};
    m_form->restore({fix.workload->id, fix.settings});
    if (m_lab.obstacle().isEmpty())
        m_lab.run();
    else
        followForm();
}

void MainWindow::showCurrent(bool isNewRun)
{
    const std::shared_ptr<RunList::Entry> entry = m_runs->current();
    if (!entry)
        return;
    const core::Trace& trace = *entry->chart->trace;
    // After a run the form may already hold the next settings.
    if (trace.run && !isNewRun)
        m_form->restore(*trace.run);
    const bool onCurrentGpu =
        entry->ranHere && std::ranges::all_of(trace.devices, [&](const core::Device& used) {
            return std::ranges::count(m_lab.devices(), used) > 0;
        });
    m_devicePanel->setTraceDevices(onCurrentGpu ? std::vector<core::Device>() : trace.devices,
                                   m_lab.chosenDevice());
    compare();
}

void MainWindow::compare()
{
    const std::shared_ptr<RunList::Entry> entry = m_runs->current();
    m_comparing.cancel();
    if (!entry)
        return;
    const std::optional<core::RunInfo>& run = entry->chart->trace->run;
    std::optional<Trial> trial = std::exchange(m_trial, std::nullopt);
    if (trial &&
        !(run && run->workload == trial->fix.workload->id && run->requested == trial->fix.settings))
        trial.reset();
    const std::shared_ptr<RunList::Entry> baseline = trial ? trial->before : m_runs->baseline();
    const auto show = [this, entry, trial](const std::shared_ptr<const core::Chart>& chart) {
        m_shown = entry;
        m_result->setChart(chart, entry->source, entry->markers);
        if (trial)
            m_result->showEstimate(trial->estimate);
        updateControls();
    };
    if (!baseline || baseline == entry) {
        show(entry->chart);
        return;
    }
    const auto trace = entry->chart->trace;
    const core::Comparison with =
        chosenBaseline(*trace, baseline->chart->trace,
                       trial ? "the unfixed run" : baseline->shortName().toStdString());
    m_comparing.start([=](const core::Progress& progress) -> Job::Finish {
        return [show, chart = core::makeChart(trace, progress, with)] { show(chart); };
    });
}

void MainWindow::traceProgram()
{
    if (m_programDialog == nullptr) {
        m_programDialog = new ProgramDialog(m_services, m_preferences, this);
        connect(m_programDialog, &ProgramDialog::traced, this, [this](const auto& chart) {
            m_runs->add({chart, QString("Run %1").arg(++m_runCount) + ", traced program"});
        });
    }
    m_programDialog->show();
    m_programDialog->activateWindow();
}

void MainWindow::showDevices()
{
    m_devicePanel->setLocalDevices(m_lab.devices(), m_lab.chosenDevice(), m_lab.place());
    const bool worthSaying = !m_lab.obstacle().isEmpty() && !m_lab.isSearching();
    m_result->notices().setText(worthSaying ? "Run is unavailable. " + m_lab.obstacle() : "");
    updateControls();
}

void MainWindow::updateControls()
{
    const bool busy = m_job.isBusy() || m_lab.isConnecting();
    const bool canRun = m_lab.obstacle().isEmpty();
    m_runAction->setEnabled(canRun && !busy);
    m_cancelAction->setEnabled(busy);
    for (QAction* action : std::as_const(m_idleActions))
        action->setEnabled(!busy);
    for (QAction* action : std::as_const(m_chartActions))
        action->setEnabled(!busy && chart() != nullptr);
    m_runButton->setText(busy ? "Cancel   Esc" : "Run   Ctrl+R");
    m_runButton->setEnabled(busy || canRun);
    m_runButton->setToolTip(canRun ? QString() : plainTip(m_lab.obstacle()));
    m_runOnChange->setVisible(canRun);

    m_result->findings().setObstacle([=, this](const core::Fix& fix) -> QString {
        if (busy || m_lab.isSearching())
            return "Wait for the current job to end.";
        const bool recorded =
            !m_recordings.isEmpty() && fix.workload->exampleWith(fix.settings) != nullptr;
        return canRun || recorded ? "" : "That needs a GPU, since no recording has these settings.";
    });
    m_runOn->setEnabled(!busy);
    m_progress->setVisible(busy);
    if (!m_job.isBusy())
        m_status->setText(m_lab.isSearching() ? m_lab.obstacle()
                          : canRun            ? ""
                                              : "No GPU to run on.");
}

void MainWindow::closeEvent(QCloseEvent* event)
{
    if (m_runs->hasUnsavedMarkers() &&
        !confirmDiscard(this, "Some markers are not saved. Save trace keeps them.")) {
        event->ignore();
        return;
    }
    m_preferences.runOnChange = m_runOnChange->isChecked();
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
