#pragma once

#include "core/workload/Fix.h"
#include "ui/DesktopTheme.h"
#include "ui/lab/Lab.h"
#include "ui/lab/Predictor.h"
#include "ui/window/Documents.h"
#include "ui/window/Sidebar.h"
#include "ui/workspace/LessonPlayer.h"
#include "ui/workspace/Preferences.h"

#include <QMainWindow>

class QComboBox;
class QSplitter;
class QTabWidget;

namespace core {
struct Sweep;
}

namespace ui {

class DevicePanel;
class HardwareForm;
class LessonPanel;
class ProgramDialog;
class ResultView;
class SweepPanel;

/// Puts the panels together. Its menus are in Menus.cpp, its runs in Runs.cpp, the state of its
/// controls in Controls.cpp, its predictions in WhatIf.cpp and its lessons in Teaching.cpp.
class MainWindow : public QMainWindow {
    Q_OBJECT

public:
    /// Opens on `file`, or with none on a recording from the folder `recordings`.
    MainWindow(Services services, QString recordings, const QString& file = {});

    ~MainWindow() override;

    bool isBusy() const;
    /// Null until there is one.
    const core::Chart* chart() const;

protected:
    void closeEvent(QCloseEvent* event) override;
    void dragEnterEvent(QDragEnterEvent* event) override;
    void dropEvent(QDropEvent* event) override;

private:
    /// A fix that was asked for. Its result is compared with the run that it cures.
    struct Trial {
        std::shared_ptr<RunList::Entry> before;
        core::Fix fix;
        core::Nanos estimate = 0;
    };

    QWidget* makeRightSide();
    void connectParts();
    void makeFileMenu();
    void makeExperimentMenus();
    void makeLessonMenu();
    void makeViewMenus();
    void applyLook();

    /// Shows the form's code, and runs or predicts it where that is called for.
    void followForm();
    void showFormCode();
    /// On the GPU, or on the profile that is the target.
    void run();
    void openExample(const core::Workload& workload, const core::Example& example);
    void tryFix(const core::Fix& fix, core::Nanos estimate);
    void showCurrent(bool isNewRun);
    void compare();
    void traceProgram();

    void showDevices();
    /// Shows the chart's GPU, unless the lab's is preferred.
    void listDevices(bool prefersLocal);
    void updateControls();
    void updateOffer();

    void connectPredictions();
    void addProfiles(const std::function<std::vector<core::Profile>()>& read);
    void openProfile();
    void saveProfile();
    void pasteDeviceQuery();
    void showSweep();
    void openSweepPoint(const std::shared_ptr<const core::Sweep>& sweep, std::size_t index,
                        const SharedProfile& profile);

    void connectLessons();
    std::optional<GpuLink> gpuForLessons() const;
    void showLessons();
    /// A lesson's question is open, and nothing may run that would give its answer away.
    bool isLocked() const;
    void applyCover();
    void presentStep();
    void showLessonRun(const ShownRun& run, const core::Workload& workload);
    void exportLesson();

    Services m_services;
    QString m_recordings;
    Preferences m_preferences = Preferences::load();
    DesktopTheme m_desktop;
    QString m_notice; ///< the last one given, so that it stays closed once the user closes it
    std::shared_ptr<RunList::Entry> m_shown;
    std::optional<Trial> m_trial;

    ExperimentForm* m_form;
    RunList* m_runs;
    ResultView* m_result;
    DevicePanel* m_devicePanel;
    HardwareForm* m_hardware;
    Sidebar* m_sidebar = nullptr;
    LessonPanel* m_lessons = nullptr;
    QTabWidget* m_side = nullptr;
    QSplitter* m_columns;
    QComboBox* m_runOn = nullptr;
    ProgramDialog* m_programDialog = nullptr;
    SweepPanel* m_sweep = nullptr;
    QAction* m_runAction = nullptr;
    QAction* m_cancelAction = nullptr;
    QAction* m_calibrateAction = nullptr;
    QAction* m_sideAction = nullptr;
    QAction* m_sweepAction = nullptr;
    QAction* m_handoutAction = nullptr;
    QList<QAction*> m_idleActions;  ///< usable while no job runs
    QList<QAction*> m_chartActions; ///< those that need a chart as well

    Lab m_lab;
    Predictor m_predictor;
    LessonPlayer m_player;
    Documents m_documents;
    // Last, so that their threads end before anything they use does.
    Job m_comparing;
    Job m_job;
};

} // namespace ui
