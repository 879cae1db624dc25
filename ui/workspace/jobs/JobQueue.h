#pragma once

#include "ui/workspace/jobs/Job.h"

namespace ui {

/// Runs work off the UI thread in the order given, for work that must not be lost. Unlike with a
/// Job, new work cancels nothing, and the destructor waits until all of it is done.
class JobQueue : public QObject {
    Q_OBJECT

public:
    /// Called on the UI thread in place of the work's Finish.
    using Failure = std::function<void(core::Fault, const QString& message)>;

    JobQueue();
    /// Calls no Finish and no Failure.
    ~JobQueue() override;

    /// `title` is for the user: "Saving mine.sstrace".
    void add(QString title, Job::Work work, Failure failure);
    /// Asks the work in hand to stop. It fails with Fault::Cancelled, unless it was too near its
    /// end to notice, so the outcome is always what truly happened.
    void cancelFirst();
    /// Likewise, and drops the waiting work unheard.
    void cancelAll();

    bool isBusy() const { return !m_items.empty(); }
    /// "Saving mine.sstrace (2 more to come)…"; empty while there is no work.
    QString status() const;
    /// Of the work in hand, from 0 to 1.
    double fraction() const { return m_job.fraction(); }

signals:
    /// Work was added, advanced or ended.
    void changed();

private:
    struct Item {
        QString title;
        Job::Work work;
        Failure failure;
        std::stop_source stop{};
    };

    void startFirst();
    void endFirst(const Job::Finish& finish);

    std::deque<Item> m_items; ///< the first is in hand
    Job m_job;
};

} // namespace ui
