#pragma once

#include "core/formats/Protocol.h"
#include "core/workload/Workload.h"
#include "ui/Job.h"
#include "ui/RunList.h"

#include <QMainWindow>

class QComboBox;
class QLabel;
class QProgressBar;
class QPushButton;

namespace ui {

class DevicePanel;
class ExperimentForm;
class ResultView;

/// Answers a request from the GPU. It is called off the UI thread, and may block or throw.
using Backend = std::function<core::Reply(const core::Request&, const core::Progress&)>;

class MainWindow : public QMainWindow {
    Q_OBJECT

public:
    /// Opens on `file`, or with none on a recording from the folder `recordings`.
    MainWindow(Backend backend, QString recordings, const QString& file = {});

    void open(const QString& path);
    bool isBusy() const { return m_job.isBusy() || m_search.isBusy(); }
    /// Null until there is one.
    const core::Chart* chart() const;

private:
    QWidget* makeSidebar();
    void makeMenus();

    void findDevices();
    void setDevices(const std::vector<core::Device>& devices);
    void setUnavailable(const QString& reason);
    void run();
    /// Shows the form's code and, where nothing can run, its recording if there is one.
    void followForm();
    void openExample(const core::Workload& workload, const core::Example& example);
    void load(const QString& path, const QString& source);
    void save();
    void exportPicture();
    QString askForName(const QString& title, const QString& filter, const QString& suffix);

    void start(Job::Work work);
    void showCurrent();
    void updateControls();

    Backend m_backend;
    QString m_recordings;
    std::vector<core::Device> m_devices;
    QString m_unavailable = "Looking for a GPU…"; ///< empty when workloads can run
    int m_runCount = 0;

    ExperimentForm* m_form;
    RunList* m_runs;
    ResultView* m_result;
    DevicePanel* m_devicePanel;
    QComboBox* m_runOn;
    QPushButton* m_runButton;
    QProgressBar* m_progress;
    QLabel* m_status;
    QAction* m_runAction = nullptr;
    QAction* m_cancelAction = nullptr;
    QList<QAction*> m_idleActions;  ///< usable while no job runs
    QList<QAction*> m_chartActions; ///< those that need a chart as well

    // Last, so that their threads end before anything they use does.
    Job m_search;
    Job m_job;
};

} // namespace ui
