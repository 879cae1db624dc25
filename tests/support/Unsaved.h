#pragma once
// For tests of saving: work that stays under way, and the recovery copies of release 1.

#include "tests/support/Samples.h"
#include "ui/Saving.h"
#include "ui/workspace/Workspace.h"

#include <QDirIterator>

#include <condition_variable>

namespace test {

/// Holds work on its thread until it is opened, or the work is cancelled. It stands for a large
/// trace or a slow disk, without a clock. Copies share one state.
class Gate {
public:
    void pass(const core::Progress& progress) const
    {
        std::unique_lock lock(m_state->mutex);
        m_state->isReached = true;
        m_state->opened.wait(lock, progress.stop, [this] { return m_state->isOpen; });
        progress.throwIfCancelled();
    }

    void open() const
    {
        const std::lock_guard lock(m_state->mutex);
        m_state->isOpen = true;
        m_state->opened.notify_all();
    }

    bool isReached() const { return m_state->isReached; }

    /// Starts a write of `path` that waits here. Later writes wait behind it.
    void holdWrites(ui::Workspace& workspace, const QString& path) const
    {
        workspace.documents().write(path, [*this, path](const core::Progress& progress) {
            pass(progress);
            ui::saveBytes("held", path, progress);
        });
    }

    /// `services`, but opening a file waits here.
    ui::Services holdReads(ui::Services services) const
    {
        services.open = [*this](const std::string& path, const core::Progress& progress) {
            pass(progress);
            return core::openTrace(path, progress);
        };
        return services;
    }

private:
    struct State {
        std::mutex mutex;
        std::condition_variable_any opened;
        bool isOpen = false;
        std::atomic<bool> isReached = false;
    };

    std::shared_ptr<State> m_state = std::make_shared<State>();
};

inline QString cachePath(const QString& name)
{
    return qEnvironmentVariable("XDG_CACHE_HOME") + "/streamscope/" + name;
}

/// The paths of all windows' recovery copies, or of those that were set aside.
inline QStringList copiesOnDisk(const QString& folder = "unsaved")
{
    QStringList paths;
    for (QDirIterator files(cachePath(folder), {"*.sstrace"}, QDir::Files,
                            QDirIterator::Subdirectories);
         files.hasNext();)
        paths << files.next();
    return paths;
}

/// Leaves what a crash of release 1.0 does: a folder that nobody holds the lock of, with a copy
/// for each of these stream counts.
inline QDir leaveCrashedWindow(const std::vector<std::uint32_t>& streamCounts)
{
    const QDir folder(cachePath("unsaved/aB3xYz"));
    folder.mkpath(".");
    for (int number = 1; const std::uint32_t streams : streamCounts)
        ui::saveTrace(pipelineTrace(streams),
                      folder.filePath(QString("run-0000000%1.sstrace").arg(number++)));
    return folder;
}

/// The stream count of each run, in the order of the list.
inline std::vector<int> streamsOfRuns(ui::Workspace& workspace)
{
    std::vector<int> counts;
    for (const ui::Run& run : workspace.runs().all())
        counts.push_back(static_cast<int>(run.chart->activities.at(0).streams));
    return counts;
}

inline core::Trace traceIn(const QString& path)
{
    return core::openTrace(QFile::encodeName(path).toStdString(), {});
}

} // namespace test
