#pragma once

#include "ui/panels/RunList.h"
#include "ui/window/Recovery.h"
#include "ui/workspace/Job.h"

namespace ui {

class TimelineView;
struct PictureOptions;
struct Preferences;
struct Services;

/// Opening, saving and exporting, with their dialogs. The work goes through the window's job.
class Documents : public QObject {
    Q_OBJECT

public:
    Documents(QWidget& window, const Services& services, Job& job, RunList& runs,
              TimelineView& timeline, Preferences& preferences);

    /// Adds each file to the runs and shows the last.
    void open(const QStringList& paths);
    void openRecording(const QString& path, const QString& source);
    /// Opens the runs of windows that crashed. False if there are none.
    bool recover();
    bool isBusy() const { return m_recovery.isBusy(); }
    void askToOpen();
    void askForBaseline();
    void save();
    void exportPicture();
    void copyPicture();
    /// `suffix` is "html", "json" or "csv".
    void exportData(const QString& suffix);

signals:
    void finished(const QString& message);

private:
    QString askForTrace(const QString& title);
    QString askForName(const QString& title, const QString& filter);
    std::shared_ptr<const core::Chart> read(const QString& path,
                                            const core::Progress& progress) const;
    void load(const QString& path, const QString& source,
              const std::function<void(RunList::Entry)>& take);
    void write(const PictureOptions& options, const QString& path);
    void copy(const PictureOptions& options);

    QWidget& m_window;
    const Services& m_services;
    Job& m_job;
    RunList& m_runs;
    TimelineView& m_timeline;
    Preferences& m_preferences;
    Recovery m_recovery;
};

} // namespace ui
