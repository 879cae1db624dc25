#include "ui/workspace/files/RecoveryFolder.h"

#include <QDateTime>
#include <QStandardPaths>
#include <QUuid>

namespace ui {
namespace {

constexpr const char* closedMark = "closed";
constexpr const char* deathMark = ".died";

QDir cacheFolder(const char* name)
{
    return {QStandardPaths::writableLocation(QStandardPaths::GenericCacheLocation) +
            "/streamscope/" + name};
}

/// In the order of their numbers. Release 1.0 calls those that it was recovering "recovered-N".
QStringList copiesIn(const QDir& folder)
{
    return folder.entryList({"run-*.sstrace", "recovered-*.sstrace"}, QDir::Files, QDir::Name);
}

/// With the folder go its marks, and what a death in mid-write left.
void removeIfNoCopies(const QString& path)
{
    QDir folder(path);
    if (copiesIn(folder).isEmpty())
        folder.removeRecursively();
}

} // namespace

RecoveryFolder::RecoveryFolder()
    : m_path(cacheFolder("unsaved").filePath(QUuid::createUuid().toString(QUuid::Id128))),
      m_lock(m_path + ".lock")
{
    // The lock comes first, or a window that starts now would take the folder for an orphan.
    // Without the lock there is no folder, and each write or move into it fails.
    if (cacheFolder("unsaved").mkpath(".") && m_lock.tryLock())
        QDir().mkpath(m_path);
}

RecoveryFolder::~RecoveryFolder()
{
    removeIfNoCopies(m_path);
}

std::vector<RecoveryFolder::Orphan> RecoveryFolder::adopt()
{
    std::vector<Orphan> orphans;
    for (const QFileInfo& other : cacheFolder("unsaved").entryInfoList(
             QDir::Dirs | QDir::NoDotAndDotDot, QDir::Time | QDir::Reversed)) {
        // A lock gives way only once its process is gone, however old it is.
        QLockFile lock(other.filePath() + ".lock");
        lock.setStaleLockTime(0);
        if (other.filePath() != m_path && lock.tryLock())
            adoptFrom(other.filePath(), orphans);
    }
    return orphans;
}

void RecoveryFolder::adoptFrom(const QDir& other, std::vector<Orphan>& orphans)
{
    const bool afterCrash = !other.exists(closedMark);
    for (const QString& name : copiesIn(other)) {
        const Orphan orphan{newNumber(), afterCrash, static_cast<int>(name.count(deathMark))};
        if (QFile::rename(other.filePath(name), pathOf(orphan.number, orphan.deaths)))
            orphans.push_back(orphan);
    }
    removeIfNoCopies(other.path());
}

QString RecoveryFolder::pathOf(int number, int deaths) const
{
    return m_path + QString("/run-%1").arg(number, 8, 10, QChar('0')) +
           QString(deathMark).repeated(deaths) + ".sstrace";
}

QString RecoveryFolder::setAside(const QString& path)
{
    const QDir aside = cacheFolder("unreadable");
    const QString moved = aside.filePath(QDateTime::currentDateTime().toString("yyyyMMdd-hhmmss-") +
                                         QFileInfo(path).fileName());
    return aside.mkpath(".") && QFile::rename(path, moved) ? moved : path;
}

void RecoveryFolder::markClosed() const
{
    // Without the mark the copies still come back, as after a crash.
    std::ignore = QFile(m_path + '/' + closedMark).open(QFile::WriteOnly);
}

} // namespace ui
