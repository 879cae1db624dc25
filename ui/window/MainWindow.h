#pragma once

#include "core/workload/Fix.h"
#include "ui/DesktopTheme.h"
#include "ui/window/Documents.h"
#include "ui/window/Lab.h"
#include "ui/window/Preferences.h"

#include <QMainWindow>

class QCheckBox;
class QComboBox;
class QLabel;
class QProgressBar;
class QPushButton;
class QSplitter;

namespace ui {

class DevicePanel;
class ProgramDialog;
class ResultView;

/// Puts the panels together and keeps them in step. Its menus are in Menus.cpp.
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

    QWidget* makeSidebar();
    void connectParts();
    void makeFileMenu();
    void makeExperimentMenus();
    void makeViewMenus();

    void applyLook();
    /// Shows the form's code, and runs it or opens its recording where that is called for.
    void followForm();
    void openExample(const core::Workload& workload, const core::Example& example);
    void tryFix(const core::Fix& fix, core::Nanos estimate);
    void showCurrent(bool isNewRun);
    void compare();
    void traceProgram();
    void showDevices();
    void updateControls();

    Services m_services;
    QString m_recordings;
    Preferences m_preferences = Preferences::load();
    DesktopTheme m_desktop;
    int m_runCount = 0;
    std::shared_ptr<RunList::Entry> m_shown;
    std::optional<Trial> m_trial;

    ExperimentForm* m_form;
    RunList* m_runs;
    ResultView* m_result;
    DevicePanel* m_devicePanel;
    QSplitter* m_columns;
    QComboBox* m_runOn = nullptr;
    ProgramDialog* m_programDialog = nullptr;
    QPushButton* m_runButton;
    QCheckBox* m_runOnChange;
    QProgressBar* m_progress;
    QLabel* m_status;
    QAction* m_runAction = nullptr;
    QAction* m_cancelAction = nullptr;
    QList<QAction*> m_idleActions;  ///< usable while no job runs
    QList<QAction*> m_chartActions; ///< those that need a chart as well

    Lab m_lab;
    Documents m_documents;
    // Last, so that their threads end before anything they use does.
    Job m_comparing;
    Job m_job;
};

} // namespace ui
