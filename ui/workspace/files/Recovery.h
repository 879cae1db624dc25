#pragma once

#include "ui/Services.h"
#include "ui/workspace/files/RecoveryFolder.h"
#include "ui/workspace/jobs/JobQueue.h"
#include "ui/workspace/jobs/Messages.h"
#include "ui/workspace/runs/Runs.h"

#include <map>

namespace ui {

/// What closing the window does with the runs that are not saved.
enum class Unsaved { Keep, Discard };

/// Keeps a copy of each unsaved run on disk, and brings back the copies that other windows left.
/// A copy stays until its run is saved, removed from the list, or discarded by `close`. To be
/// destroyed without `close` counts as a crash. Nothing that the user does cancels this work.
class Recovery : public QObject {
    Q_OBJECT

public:
    /// Past this many copies, the oldest goes unless its run is precious.
    static constexpr std::size_t mostCopies = 50;
    /// A larger trace gets no copy, which would take seconds and gigabytes.
    static constexpr std::size_t mostRecords = 2'000'000;

    Recovery(const Services& services, Runs& runs, Messages& messages);

    /// Starts to read the copies that other windows left. False if there are none. The runs join
    /// the list all at once, and none of them becomes current.
    bool recover();
    const Job& reading() const { return m_reading; }
    const JobQueue& copying() const { return m_copying; }
    /// Whether the run, with its latest markers and edits, is on disk. A copy that cannot be
    /// written is not reported: it is no fault of the run.
    bool hasCopy(RunId id) const;
    /// Copies that are still being read stay either way, since the user has not seen their runs.
    void close(Unsaved unsaved);

signals:
    /// The reading has ended, whether or not it gave any runs.
    void recovered();

private:
    struct Copy {
        int number = 0;
        core::Annotations annotations{}; ///< of the last write that was asked for
        int writesUnderWay = 0;
        bool isWritten = false;
    };

    /// What reading one orphan gave: a chart, or else where the copy is and what is wrong with it.
    struct Reading {
        RecoveryFolder::Orphan orphan;
        std::shared_ptr<const core::Chart> chart{};
        QString problem{};
    };

    Reading read(const RecoveryFolder::Orphan& orphan, const core::Progress& progress) const;
    void take(const std::vector<Reading>& readings);
    void follow(RunId id);
    void write(const Run& run);
    void endWrite(RunId id, int number, bool succeeded);
    void forget(RunId id);
    void forgetOldest();
    void removeFile(int number);

    const Services& m_services;
    Runs& m_runs;
    Messages& m_messages;
    std::map<RunId, Copy> m_copies;
    std::vector<int> m_removing;   ///< the numbers of the files that are still to be removed
    std::optional<int> m_adopting; ///< the number of the copy whose run is joining the list
    RecoveryFolder m_folder;
    // Last, so that their threads end while the folder is still locked.
    JobQueue m_copying;
    Job m_reading;
};

} // namespace ui
