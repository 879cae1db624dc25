#pragma once

#include "core/Progress.h"

#include <QObject>

#include <future>

namespace ui {

/// Runs work off the UI thread, one piece at a time. Signals arrive on the UI thread.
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
    bool isBusy() const { return m_busy; }

signals:
    void busyChanged(bool busy);
    void progressed(double fraction, const QString& stage);
    void failed(core::Fault fault, const QString& message);
    /// Carries an action from the work's thread to this object's, unless it is cancelled on the
    /// way.
    void posted(const std::stop_token& stop, const std::function<void()>& action, bool isLast);

private:
    void setBusy(bool busy);

    std::vector<std::future<void>> m_threads; ///< cancelled work may still be winding down
    std::stop_source m_stop;
    bool m_busy = false;
};

} // namespace ui
