#pragma once

#include "ui/workspace/course/Course.h"
#include "ui/workspace/files/Documents.h"
#include "ui/workspace/lab/Sweeper.h"
#include "ui/workspace/runs/Comparer.h"
#include "ui/workspace/runs/ProgramTracer.h"
#include "ui/workspace/workbook/Workbook.h"

namespace ui {

/// What the link under the Run button would do.
enum class Offer { Nothing, Calibration, Recording };

/// All the state of one window, with no widget in it. Views read its parts, follow their signals
/// and call their commands; the commands here are those that span several parts. It belongs to the
/// UI thread, and no call blocks.
class Workspace : public QObject {
    Q_OBJECT

public:
    /// `recordings` is the folder of the bundled ones, or empty.
    Workspace(Services services, QString recordings);

    /// Looks for GPUs, and opens `file`. With none it opens the last workbook, or a recording.
    void start(const QString& file = {});

    Preferences& preferences() { return m_preferences; }
    Messages& messages() { return m_messages; }
    Experiment& experiment() { return m_experiment; }
    ScenarioDocument& scenario() { return m_scenario; }
    Runs& runs() { return m_runs; }
    Selection& selection() { return m_selection; }
    WhatIfs& whatIfs() { return m_whatIfs; }
    Comparer& comparer() { return m_comparer; }
    Lab& lab() { return m_lab; }
    Predictor& predictor() { return m_predictor; }
    Sweeper& sweeper() { return m_sweeper; }
    ProgramTracer& tracer() { return m_tracer; }
    LessonPlayer& player() { return m_player; }
    Course& course() { return m_course; }
    Documents& documents() { return m_documents; }
    Workbook& workbook() { return m_workbook; }
    /// What the user waits for: a run, a calibration, a file that opens. Each cancels the last.
    const Job& task() const { return m_task; }
    const QString& recordings() const { return m_recordings; }

    /// Whether any work at all is under way.
    bool isBusy() const;
    /// The user waits for the task or for another machine, so the Run button cancels.
    bool isWaiting() const { return m_task.isBusy() || m_lab.isConnecting(); }
    /// A task may start.
    bool isIdle() const { return !isWaiting() && !m_player.isLocked(); }
    /// There is a GPU to run on, or a profile to predict for.
    bool hasTarget() const { return m_predictor.isTarget() || m_lab.obstacle().isEmpty(); }
    bool canRun() const { return isIdle() && hasTarget(); }
    bool canCancel() const
    {
        return isWaiting() || m_sweeper.job().isBusy() || m_whatIfs.search().isBusy() ||
               m_comparer.job().isBusy() || (m_whatIfs.isBusy() && m_whatIfs.isLarge());
    }
    /// The run in view was predicted here, so its hardware is the predictor's profile. Any other
    /// run's hardware is changed by edits in its list.
    bool showsPrediction() const;
    Offer offer() const;
    /// One line on the task, or else on how the last thing ended.
    QString status() const;

    /// On the GPU, or on the profile that is the target.
    void run();
    /// Stops the task, the sweep and a long what-if. Writes and recovery go on.
    void cancel();
    void takeOffer();
    void openExample(const core::Workload& workload, const core::Example& example);
    /// `estimate` is the GPU time that the finding expects.
    void tryFix(const core::Fix& fix, core::Nanos estimate);
    /// Brings the run's scenario into the editor, and writes the waits that it lacks.
    void removeRaces(const core::RunInfo& run);
    /// Shows the timeline of this point of the sweeper's sweep.
    void openSweepPoint(std::size_t index);
    /// `read` is called on the task's thread. The first of its profiles becomes the target.
    void addProfiles(const std::function<std::vector<core::Profile>()>& read);
    void startLesson(const SharedLesson& lesson, std::size_t step);
    /// Makes the change that the lesson waits for.
    void flipForLesson();

    /// With the first recording in it.
    void startNewWorkbook();
    /// Ends the task and the lesson, and starts the workbook's last write.
    void close();

signals:
    /// Any of the answers from `isWaiting` to `status` may have changed, or the lesson's cover.
    void stateChanged();
    /// The code of settings that may not have run yet. Empty lines clear it.
    void codePreviewed(const std::vector<std::string>& lines, const std::string& workload);
    /// A workbook has been opened, and the views are to take what they kept in it.
    void viewsRestored();
    /// The bars that a lesson points at; null for all.
    void barsPointedAt(const std::shared_ptr<const core::Spotlight>& bars);

private:
    void connectTask();
    void connectRuns();
    void connectLessons();
    void openFirstExample();
    void connectWorkbook();
    Book snapshot() const;
    void take(const Book& book, bool keepsWork);
    void followRunsGpu();
    /// Changes the predictor, with no prediction or edit in its wake.
    void aimQuietly(const SharedProfile& gpu, const core::Settings& hardware = {});
    /// Previews the experiment's code, and runs or predicts it where that is called for.
    void followExperiment();
    bool measuresOnChange() const;
    /// Puts these settings in the form, or the scenario with them in the editor.
    void restore(const core::Workload& workload, const core::Settings& settings);
    void previewCode();
    void followDevices();
    void followProfile();
    bool showsOwnWork() const;
    void presentStep();
    void showLessonRun(const ShownRun& run);

    Services m_services;
    QString m_recordings;
    Preferences m_preferences = Preferences::load();
    QString m_notice; ///< the last one given, so that it stays closed once the user closes it
    bool m_isAiming = false;
    Messages m_messages;
    Experiment m_experiment;
    ScenarioDocument m_scenario;
    Runs m_runs;
    Selection m_selection;
    WhatIfs m_whatIfs; ///< before the comparer, so that it hears of another run first
    Comparer m_comparer;
    Lab m_lab;
    Predictor m_predictor;
    Sweeper m_sweeper;
    ProgramTracer m_tracer;
    LessonPlayer m_player;
    Course m_course;
    Workbook m_workbook;
    Documents m_documents;
    // Last, so that its threads end before anything they use does.
    Job m_task;
};

} // namespace ui
