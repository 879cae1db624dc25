#pragma once

#include "core/trace/Trace.h"

#include <QLockFile>
#include <QTemporaryDir>
#include <QThreadPool>

#include <map>
#include <mutex>
#include <stop_token>

namespace ui {

/// Keeps a copy of each run on disk while its window is open, so that a crash loses none. A copy
/// that cannot be written is no fault of the run, and is not reported.
class Recovery {
public:
    Recovery();
    /// Removes the copies.
    ~Recovery();
    Recovery(const Recovery&) = delete;
    Recovery& operator=(const Recovery&) = delete;

    /// Takes over the copies of windows that crashed, and returns their paths, oldest first.
    QStringList adopt();
    /// Writes in the background. The same `number` again replaces that copy.
    void keep(int number, std::shared_ptr<const core::Trace> trace,
              std::vector<core::Marker> markers);
    void forget(int number);
    bool isBusy() const { return m_writer.activeThreadCount() > 0; }

private:
    struct Copy {
        std::shared_ptr<const core::Trace> trace; ///< null to remove the file
        std::vector<core::Marker> markers;
    };

    QString pathOf(int number) const;
    void queue(int number, Copy copy);
    void writeOne();

    QTemporaryDir m_folder;
    QLockFile m_lock;
    std::stop_source m_stop;
    std::mutex m_mutex;
    std::map<int, Copy> m_waiting; ///< by number, so that quick edits of one run are written once
    QThreadPool m_writer;
};

} // namespace ui
