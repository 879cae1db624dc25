#pragma once

#include "ui/Services.h"
#include "ui/workspace/files/Preferences.h"
#include "ui/workspace/jobs/JobQueue.h"
#include "ui/workspace/jobs/Messages.h"
#include "ui/workspace/lab/ScenarioDocument.h"
#include "ui/workspace/runs/Runs.h"
#include <QFile>

namespace core {
struct Workload;
}

namespace ui {

/// Opens files as runs, and writes every file that the user asks for. Opening is a task, which the
/// next task cancels. Writes take turns in a queue that only the user's own Cancel stops.
class Documents : public QObject {
    Q_OBJECT

public:
    /// Runs on another thread, so it must own all that it uses.
    using Write = std::function<void(const core::Progress&)>;

    /// `recordings` is the folder of the bundled ones.
    Documents(const Services& services, QString recordings, Job& task, Runs& runs,
              Messages& messages, Preferences& preferences, ScenarioDocument& scenario);

    /// Adds each file to the runs and shows the last. A scenario goes to the editor.
    void open(const QStringList& paths);
    /// For a trace on the clipboard.
    void openText(const QString& text);
    void openBaseline(const QString& path);
    /// Goes to its run, if it is open already.
    void openRecording(const core::Workload& workload, const core::Example& example);

    /// Saves the trace with the markers and edits that `run` has now.
    void save(const Run& run, const QString& path);
    /// Writes this part of a trace out as a scenario, and puts that in the editor.
    void openAsScenario(const std::shared_ptr<const core::Trace>& trace, const core::Focus& focus,
                        const QString& title);
    void saveScenario(const QString& path);
    /// For an export or any other file. `writer` is to make the file at `path`.
    void write(const QString& path, Write writer);
    /// For a result that goes elsewhere than to a file, such as the clipboard.
    void produce(const QString& title, Job::Work work);
    /// For a job's thread.
    core::Trace read(const QString& path, const core::Progress& progress) const
    {
        return m_services.open(QFile::encodeName(path).toStdString(), progress);
    }

    JobQueue& writes() { return m_writes; }
    const JobQueue& writes() const { return m_writes; }

signals:
    /// A figure is the views' to open.
    void figureAsked(const QString& path);
    void workbookAsked(const QString& path);
    /// Not for one that the user cancelled. The reason is in Channel::FileError.
    void writeFailed();

private:
    /// Reads the file into `run`, and hands that to `take`.
    void load(const QString& path, const Run& run, const std::function<void(Run)>& take);
    /// No write may replace these.
    QStringList openedFiles() const;
    void reportSaved(const QString& path);
    void reportFailure(core::Fault fault, const QString& message);

    const Services& m_services;
    QString m_recordings;
    Job& m_task;
    Runs& m_runs;
    Messages& m_messages;
    Preferences& m_preferences;
    ScenarioDocument& m_scenario;
    JobQueue m_writes;
};

} // namespace ui
