#include "ui/MainWindow.h"

#include "core/formats/TraceFile.h"
#include "core/workload/Listing.h"
#include "ui/Banner.h"
#include "ui/DevicePanel.h"
#include "ui/ExperimentForm.h"
#include "ui/Export.h"
#include "ui/ResultView.h"
#include "ui/TimelineView.h"
#include "ui/Widgets.h"

#include <QComboBox>
#include <QFileDialog>
#include <QMenuBar>
#include <QMessageBox>
#include <QProgressBar>
#include <QPushButton>
#include <QScrollArea>
#include <QVBoxLayout>

namespace ui {
namespace {

constexpr const char* traceFilter = "Streamscope traces (*.sstrace *.sstrace.gz)";

} // namespace

MainWindow::MainWindow(Backend backend, QString recordings, const QString& file)
    : m_backend(std::move(backend)),
      m_recordings(std::move(recordings)),
      m_form(new ExperimentForm),
      m_runs(new RunList),
      m_result(new ResultView),
      m_devicePanel(new DevicePanel),
      m_runOn(new QComboBox),
      m_runButton(new QPushButton),
      m_progress(new QProgressBar),
      m_status(makeLabel({}, "small"))
{
    setWindowTitle("Streamscope");
    makeMenus();
    QScrollArea* deviceArea = makeScrollArea(m_devicePanel);
    deviceArea->setMinimumWidth(250);
    auto* columns = new QSplitter;
    columns->addWidget(makeSidebar());
    columns->addWidget(m_result);
    columns->addWidget(deviceArea);
    columns->setHandleWidth(1);
    columns->setCollapsible(1, false);
    columns->setStretchFactor(1, 1);
    columns->setSizes({260, 1, 270});
    setCentralWidget(columns);
    resize(1440, 860);

    connect(m_runs, &RunList::currentChanged, this, &MainWindow::showCurrent);
    connect(m_form, &ExperimentForm::changed, this, &MainWindow::followForm);
    connect(m_runOn, &QComboBox::activated, this, [this] { setDevices(m_devices); });
    connect(&m_job, &Job::busyChanged, this, &MainWindow::updateControls);
    connect(&m_job, &Job::progressed, this, [this](double fraction, const QString& stage) {
        m_progress->setValue(static_cast<int>(std::clamp(fraction, 0.0, 1.0) * 100));
        m_status->setText(stage + "…");
    });
    connect(&m_job, &Job::failed, this,
            [this](core::Fault, const QString& message) { m_result->errors().setText(message); });
    connect(&m_search, &Job::failed, this,
            [this](core::Fault, const QString& message) { setUnavailable(message); });

    findDevices();
    if (!file.isEmpty())
        open(file);
    else if (!m_recordings.isEmpty())
        openExample(m_form->workload(), m_form->workload().examples.front());
    else
        followForm();
}

QWidget* MainWindow::makeSidebar()
{
    m_runButton->setObjectName("run");
    connect(m_runButton, &QPushButton::clicked, this,
            [this] { (m_job.isBusy() ? m_cancelAction : m_runAction)->trigger(); });
    m_progress->setTextVisible(false);
    m_progress->setAccessibleName("Progress");
    QSizePolicy keepsItsPlace = m_progress->sizePolicy();
    keepsItsPlace.setRetainSizeWhenHidden(true);
    m_progress->setSizePolicy(keepsItsPlace);
    m_status->setObjectName("status");

    auto* below = new QVBoxLayout;
    below->setContentsMargins(16, 8, 16, 8);
    below->setSpacing(4);
    below->addWidget(m_runButton);
    below->addWidget(m_progress);
    below->addWidget(m_status);
    below->addWidget(m_runs, 1);
    m_runs->setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Ignored);
    m_runs->setMinimumHeight(90);
    auto* sidebar = new QWidget;
    sidebar->setMinimumWidth(250);
    auto* column = new QVBoxLayout(sidebar);
    column->setContentsMargins({});
    column->setSpacing(0);
    column->addWidget(makeScrollArea(m_form), 5);
    column->addLayout(below, 2);
    return sidebar;
}

void MainWindow::makeMenus()
{
    QMenu* file = menuBar()->addMenu("&File");
    m_idleActions << file->addAction("&Open…", QKeySequence::Open, this, [this] {
        const QString path = QFileDialog::getOpenFileName(this, "Open a trace", {},
                                                          traceFilter + QString(";;All files (*)"));
        if (!path.isEmpty())
            open(path);
    });
    m_chartActions << file->addAction("&Save trace…", QKeySequence::Save, this, &MainWindow::save)
                   << file->addAction("&Export picture…", Qt::CTRL | Qt::Key_E, this,
                                      &MainWindow::exportPicture);
    file->addSeparator();
    file->addAction("&Quit", Qt::CTRL | Qt::Key_Q, this, &QWidget::close);

    QMenu* experiment = menuBar()->addMenu("&Experiment");
    m_runAction = experiment->addAction("&Run", Qt::CTRL | Qt::Key_R, this, &MainWindow::run);
    m_cancelAction = experiment->addAction("&Cancel", Qt::Key_Escape, this, [this] {
        m_job.cancel();
        m_status->setText("Cancelled.");
    });
    m_idleActions << experiment->addAction("&Look for GPUs again", this, &MainWindow::findDevices);

    QMenu* examples = menuBar()->addMenu("E&xamples");
    for (const core::Workload& workload : core::workloads()) {
        QMenu* menu = examples->addMenu(qt(workload.title));
        for (const core::Example& example : workload.examples)
            m_idleActions << menu->addAction(qt(example.title), this,
                                             [&] { openExample(workload, example); });
    }

    QMenu* view = menuBar()->addMenu("&View");
    TimelineView* timeline = &m_result->timeline();
    view->addAction("Zoom &in", QKeySequence::ZoomIn, timeline, [timeline] { timeline->zoom(2); });
    view->addAction("Zoom &out", QKeySequence::ZoomOut, timeline,
                    [timeline] { timeline->zoom(0.5); });
    view->addAction("&Fit the work", Qt::CTRL | Qt::Key_0, timeline, &TimelineView::fit);
    view->addSeparator();
    QAction* dark = view->addAction("&Dark theme", this, [](bool isDark) {
        applyTheme(isDark ? Theme::dark() : Theme::light());
    });
    dark->setCheckable(true);
    dark->setChecked(theme().isDark);

    menuBar()->addMenu("&Help")->addAction("&About Streamscope", this, [this] {
        QMessageBox::about(this, "About Streamscope",
                           "Streamscope " STREAMSCOPE_VERSION " shows how CUDA streams overlap.\n\n"
                           "In the chart, the wheel zooms, a drag pans, and F fits the work. "
                           "Point at a bar or a setting to learn about it.");
    });

    m_runOn->setObjectName("run-on");
    m_runOn->setAccessibleName("GPU to run on");
    m_runOn->setSizeAdjustPolicy(QComboBox::AdjustToContents);
    // QMenuBar's own corner does not follow a widget that changes its width.
    auto* corner = new QHBoxLayout(menuBar());
    corner->setContentsMargins(0, 0, 16, 0);
    corner->addWidget(m_runOn, 0, Qt::AlignRight);
}

const core::Chart* MainWindow::chart() const
{
    return m_runs->current() != nullptr ? m_runs->current()->chart.get() : nullptr;
}

void MainWindow::findDevices()
{
    m_search.start([this](const core::Progress& progress) -> Job::Finish {
        return [this, devices = m_backend({}, progress).devices] {
            m_runOn->clear();
            for (const core::Device& device : devices)
                m_runOn->addItem(QString("Run on GPU %1: ").arg(device.index) + qt(device.name));
            const auto usable = std::ranges::find(devices, "", &core::Device::unusable);
            m_runOn->setCurrentIndex(
                usable == devices.end() ? 0 : static_cast<int>(usable - devices.begin()));
            setDevices(devices);
        };
    });
    updateControls();
}

void MainWindow::setDevices(const std::vector<core::Device>& devices)
{
    m_devices = devices;
    const auto chosen = static_cast<std::size_t>(m_runOn->currentIndex());
    m_devicePanel->setLocalDevices(m_devices, chosen);
    setUnavailable(qt(m_devices.at(chosen).unusable));
}

void MainWindow::setUnavailable(const QString& reason)
{
    m_unavailable = reason;
    m_result->notices().setText(reason.isEmpty() ? "" : "Run is unavailable. " + reason);
    updateControls();
}

void MainWindow::start(Job::Work work)
{
    m_result->errors().setText({});
    m_progress->setValue(0);
    m_job.start(std::move(work));
}

void MainWindow::run()
{
    if (!m_form->commit())
        return;
    const core::Request request{m_form->workload().id, m_form->settings(), m_runOn->currentIndex()};
    start([this, request](const core::Progress& progress) -> Job::Finish {
        return [this, chart = core::makeChart(m_backend(request, progress).trace, progress)] {
            m_runs->add({chart, QString("Run %1").arg(++m_runCount), true});
        };
    });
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

    if (m_unavailable.isEmpty() || m_search.isBusy() || m_recordings.isEmpty())
        return;
    m_job.cancel();
    const auto example =
        std::ranges::find(workload.examples, settings, [&](const core::Example& one) {
            return workload.validated(one.settings);
        });
    if (example != workload.examples.end())
        openExample(workload, *example);
    else
        m_status->setText("No GPU, and no recording of these settings. See the Examples menu.");
}

void MainWindow::openExample(const core::Workload& workload, const core::Example& example)
{
    const QString source = "Bundled recording: " + qt(example.title);
    if (!m_runs->select(source, workload.id))
        load(m_recordings + '/' + qt(workload.recordingName(example)), source);
}

void MainWindow::open(const QString& path)
{
    load(path, QFileInfo(path).fileName());
}

void MainWindow::load(const QString& path, const QString& source)
{
    start([this, path, source](const core::Progress& progress) -> Job::Finish {
        auto trace = std::make_shared<const core::Trace>(
            core::loadTrace(QFile::encodeName(path).toStdString(), progress));
        return [this, source, chart = core::makeChart(std::move(trace), progress)] {
            m_runs->add({chart, source});
        };
    });
}

QString MainWindow::askForName(const QString& title, const QString& filter, const QString& suffix)
{
    const auto& run = chart()->trace->run;
    const bool known = run && core::findWorkload(run->workload) != nullptr;
    QFileDialog dialog(this, title, {}, filter);
    dialog.setAcceptMode(QFileDialog::AcceptSave);
    dialog.setDefaultSuffix(suffix);
    dialog.selectFile((known ? qt(run->workload) : "timeline") + '.' + suffix);
    return dialog.exec() == QDialog::Accepted ? dialog.selectedFiles().value(0) : QString();
}

void MainWindow::save()
{
    const QString path = askForName("Save the trace", traceFilter, "sstrace");
    if (path.isEmpty())
        return;
    start([this, path, trace = chart()->trace](const core::Progress& progress) -> Job::Finish {
        saveTrace(*trace, path, progress);
        return [this, path] { m_status->setText("Saved " + QFileInfo(path).fileName()); };
    });
}

void MainWindow::exportPicture()
{
    const QString path = askForName("Export a picture", "PNG pictures (*.png)", "png");
    if (path.isEmpty())
        return;
    start([this, path, shown = m_runs->current()->chart, range = m_result->timeline().range(),
           colours = theme()](const core::Progress& progress) -> Job::Finish {
        ui::exportPicture(*shown, range, colours, path, progress);
        return [this, path] { m_status->setText("Saved " + QFileInfo(path).fileName()); };
    });
}

void MainWindow::showCurrent()
{
    const RunList::Entry* entry = m_runs->current();
    if (entry == nullptr)
        return;
    const core::Trace& trace = *entry->chart->trace;
    m_result->setChart(entry->chart, entry->source);
    if (trace.run)
        m_form->restore(*trace.run);
    m_devicePanel->setTraceDevices(entry->ranHere ? std::vector<core::Device>() : trace.devices);
    for (const core::Device& used : trace.devices) {
        // A run adds the speeds that it measured to what is known of this computer's GPU.
        if (const auto index = static_cast<std::size_t>(used.index);
            entry->ranHere && index < m_devices.size()) {
            m_devices[index] = used;
            m_devicePanel->setLocalDevices(m_devices, index);
        }
    }
    updateControls();
}

void MainWindow::updateControls()
{
    const bool busy = m_job.isBusy();
    const bool canRun = m_unavailable.isEmpty();
    m_runAction->setEnabled(canRun && !busy);
    m_cancelAction->setEnabled(busy);
    for (QAction* action : std::as_const(m_idleActions))
        action->setEnabled(!busy);
    for (QAction* action : std::as_const(m_chartActions))
        action->setEnabled(!busy && chart() != nullptr);
    m_runButton->setText(busy ? "Cancel   Esc" : "Run   Ctrl+R");
    m_runButton->setEnabled(busy || canRun);
    m_runButton->setToolTip(canRun ? QString() : plainTip(m_unavailable));
    m_runOn->setVisible(!m_devices.empty());
    m_runOn->setEnabled(!busy);
    m_progress->setVisible(busy);
    if (!busy)
        m_status->setText(m_search.isBusy() ? m_unavailable : canRun ? "" : "No GPU to run on.");
}

} // namespace ui
