#pragma once

#include "core/base/Progress.h"

#include <QObject>

#include <deque>
#include <future>
#include <mutex>

namespace ui {

/// Runs work off the UI thread, for results of which only the latest matters: new work cancels the
/// old, and so does the destructor. Work that must not be lost goes in a JobQueue. Signals arrive
/// on the UI thread.
class Job : public QObject {
    Q_OBJECT

public:
    /// What to do on the UI thread once the work has succeeded.
    using Finish = std::function<void()>;
    using Work = std::function<Finish(const core::Progress&)>;

    Job();
    ~Job() override;

    /// Cancels the work in hand, if any.
    void start(Work work);
    /// Takes effect at once: whatever the work still produces is discarded.
    void cancel();
    /// For the work to hand over a part of its result, unless it is cancelled on the way.
    void post(const core::Progress& progress, Finish action)
    {
        send({progress.stop, std::move(action)});
    }
    /// Blocks until the work's thread has ended. Its Finish still waits for the event loop.
    void wait() { m_threads.clear(); }
    bool isBusy() const { return m_busy; }
    /// What the work in hand last reported: from 0 to 1, and "Reading". At first 0 and empty.
    double fraction() const { return m_fraction; }
    const QString& stage() const { return m_stage; }

signals:
    void busyChanged(bool busy);
    void progressed();
    void failed(core::Fault fault, const QString& message);
    /// One for each message in the inbox.
    void posted();

private:
    /// An action on its way from the work's thread to this object's. A cancel drops it.
    struct Message {
        std::stop_token stop;
        Finish action;
        bool isLast = false;
    };

    void send(Message message);
    void deliver();
    void setBusy(bool busy);

    // ThreadSanitizer cannot see Qt's own locks, so messages do not travel in the signal.
    std::mutex m_mutex;
    std::deque<Message> m_inbox;
    std::vector<std::future<void>> m_threads; ///< cancelled work may still be winding down
    std::stop_source m_stop;
    bool m_busy = false;
    double m_fraction = 0;
    QString m_stage;
};

} // namespace ui
