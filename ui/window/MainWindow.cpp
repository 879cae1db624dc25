#include "ui/window/MainWindow.h"

#include "core/workload/Listing.h"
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
#include <QComboBox>
#include <QDropEvent>
#include <QMimeData>
#include <QProgressBar>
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

    showFormCode();
    if (m_player.notice(workload, settings))
        m_predictor.cancel();
    else if (m_sidebar->runOnChange->isChecked() && !m_predictor.isTarget())
        m_lab.runSoon();
    else
        m_predictor.follow();
    updateOffer();
}

void MainWindow::showFormCode()
{
    // Automatic values are those of the next chart or else of this one, so that the marks last.
    const bool measures = m_sidebar->runOnChange->isChecked() && !m_predictor.isTarget();
    const SharedProfile profile = measures ? nullptr : m_predictor.profile();
    const bool known = chart() != nullptr && !chart()->trace->devices.empty();
    const core::Device device = profile ? profile->unedited.value_or(profile->device)
                                : known ? chart()->trace->devices.front()
                                        : core::Device();
    const core::Workload& workload = m_form->workload();
    m_result->showCode(printPlan(workload.plan(workload.resolve(m_form->settings(), device))).lines,
                       workload.id);
}

void MainWindow::run()
{
    m_predictor.cancel();
    if (m_predictor.isTarget())
        m_predictor.predictThrough(m_job);
    else
        m_lab.run();
}

void MainWindow::openExample(const core::Workload& workload, const core::Example& example)
{
    const QString source = "Bundled recording: " + qt(example.title);
    m_job.cancel();
    m_predictor.cancel();
    if (!m_runs->select(source, workload.id))
        m_documents.openRecording(m_recordings + '/' + qt(workload.recordingName(example)), source);
}

void MainWindow::tryFix(const core::Fix& fix, core::Nanos estimate)
{
    m_trial = {m_shown, fix, estimate};
    m_form->restore({fix.workload->id, fix.settings});
    // With no GPU, a recording's fix is best shown by another recording.
    const core::Example* example = fix.workload->exampleWith(fix.settings);
    if (m_predictor.isTarget() && !m_shown->profile && example != nullptr &&
        !m_recordings.isEmpty())
        openExample(*fix.workload, *example);
    else
        run();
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
    if (m_sweep != nullptr)
        m_sweep->followForm();
    listDevices(false);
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
    const auto prediction = entry->chart->prediction;
    const core::Comparison with =
        chosenBaseline(*trace, baseline->chart->trace,
                       trial ? "the unfixed run" : baseline->shortName().toStdString());
    m_comparing.start([=](const core::Progress& progress) -> Job::Finish {
        return [show, chart = core::makeChart(trace, progress, with, prediction)] { show(chart); };
    });
}

void MainWindow::traceProgram()
{
    if (m_programDialog == nullptr) {
        m_programDialog = new ProgramDialog(m_services, m_preferences, this);
        connect(m_programDialog, &ProgramDialog::traced, this, [this](const auto& chart) {
            m_runs->addNumbered({chart, "Run %1, traced program"});
        });
    }
    m_programDialog->show();
    m_programDialog->activateWindow();
}

void MainWindow::showDevices()
{
    const bool worthSaying = !m_lab.obstacle().isEmpty() && !m_lab.isSearching();
    const QString notice =
        worthSaying ? "With no GPU to run on, your changes are predicted. " + m_lab.obstacle() : "";
    if (std::exchange(m_notice, notice) != notice)
        m_result->notices().setText(notice);
    m_hardware->setProfile(m_predictor.profile(), m_predictor.profile() != m_predictor.unedited());
    listDevices(!m_predictor.isTarget());
    updateControls();
}

void MainWindow::listDevices(bool prefersLocal)
{
    std::vector<DevicePanel::Source> sources;
    for (const core::Device& device : m_lab.devices())
        sources.push_back({QString("GPU %1 of ").arg(device.index) + m_lab.place(), device,
                           sources.size() == m_lab.chosenDevice() ? m_lab.calibration() : nullptr});
    std::size_t shown = m_lab.chosenDevice();
    const std::shared_ptr<RunList::Entry> entry = m_runs->current();
    const bool ofCalibration = entry && entry->profile && entry->profile == m_lab.calibration();
    for (core::Device device :
         entry && !ofCalibration ? entry->chart->trace->devices : std::vector<core::Device>()) {
        if (entry->ranHere && std::ranges::count(m_lab.devices(), device) > 0)
            continue;
        const bool predicted = entry->chart->trace->origin == core::Origin::Predicted;
        if (predicted)
            device.rates = {}; // the panel would call them measured
        shown = prefersLocal ? shown : m_lab.devices().size();
        sources.push_back(
            {predicted ? "The modelled GPU" : QString("GPU %1 of the trace").arg(device.index),
             device, entry->profile,
             predicted ? "The GPU that the prediction is for"
                       : "The GPU that the trace was made on"});
    }
    m_devicePanel->setSources(std::move(sources), shown);
}

void MainWindow::updateOffer()
{
    const bool predicts = m_predictor.isTarget();
    const bool recorded = !m_recordings.isEmpty() && !m_player.lesson() && m_shown &&
                          m_shown->profile &&
                          m_form->workload().exampleWith(m_form->settings()) != nullptr;
    m_sidebar->offer->setText(predicts ? "Show a real H100 recording of this"
                                       : "Calibrate, to predict as you slide");
    m_sidebar->offer->setVisible(predicts ? recorded
                                          : m_lab.obstacle().isEmpty() && !m_lab.calibration());
    m_sidebar->offer->setEnabled(!m_job.isBusy() && !isLocked());
}

void MainWindow::updateControls()
{
    const bool busy = m_job.isBusy() || m_lab.isConnecting();
    const bool idle = !busy && !isLocked();
    const bool predicts = m_predictor.isTarget();
    const bool canRun = predicts || m_lab.obstacle().isEmpty();
    m_runAction->setEnabled(canRun && idle);
    m_calibrateAction->setEnabled(m_lab.obstacle().isEmpty() && idle);
    m_sweepAction->setEnabled(!isLocked());
    m_handoutAction->setEnabled(m_player.lesson() && !busy);
    m_hardware->setEnabled(!isLocked());
    m_cancelAction->setEnabled(busy || (m_sweep != nullptr && m_sweep->isBusy()));
    for (QAction* action : std::as_const(m_idleActions))
        action->setEnabled(idle);
    for (QAction* action : std::as_const(m_chartActions))
        action->setEnabled(idle && chart() != nullptr);
    m_sidebar->runButton->setText(busy       ? "Cancel   Esc"
                                  : predicts ? "Predict   Ctrl+R"
                                             : "Run   Ctrl+R");
    m_sidebar->runButton->setEnabled(busy || (canRun && idle));
    m_sidebar->runButton->setToolTip(
        plainTip(predicts ? "Nothing runs. The prediction is kept in the list of runs."
                 : canRun ? "Measure it on the GPU."
                          : m_lab.obstacle()));
    m_sidebar->runOnChange->setVisible(canRun && !predicts);
    updateOffer();
    m_result->findings().setFixesEnabled(canRun && idle);
    m_runOn->setEnabled(idle);
    m_sidebar->progress->setVisible(busy);
    if (!m_job.isBusy())
        m_sidebar->status->setText(m_lab.isSearching() ? m_lab.obstacle() : "");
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
