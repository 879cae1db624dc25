#pragma once

#include <QDir>
#include <QLockFile>

#include <vector>

namespace ui {

/// One window's folder of recovery copies, which are traces named by a number. A lock beside it
/// tells other windows that it is in use. No step loses a copy, wherever the process dies.
/// The const and static functions run on any thread.
class RecoveryFolder {
public:
    /// A copy that another window left.
    struct Orphan {
        int number = 0;
        bool afterCrash = true;
        int deaths = 0; ///< of processes, while they were reading it
    };

    RecoveryFolder();
    /// Removes the folder if it holds no copy. Otherwise the next start adopts it.
    ~RecoveryFolder();
    RecoveryFolder(const RecoveryFolder&) = delete;
    RecoveryFolder& operator=(const RecoveryFolder&) = delete;

    /// Moves in the copies of the windows that are gone, and lists them oldest first.
    std::vector<Orphan> adopt();
    int newNumber() { return ++m_lastNumber; }
    /// A copy's name counts the deaths, so that one rename changes the count.
    QString pathOf(int number, int deaths = 0) const;
    /// Moves a copy to where no window reads or removes it. Returns its path, moved or not.
    static QString setAside(const QString& path);
    /// Tells the next start that the copies were left on purpose.
    void markClosed() const;

private:
    void adoptFrom(const QDir& other, std::vector<Orphan>& orphans);

    QString m_path;
    QLockFile m_lock;
    int m_lastNumber = 0;
};

} // namespace ui
