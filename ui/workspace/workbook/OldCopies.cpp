#include "ui/workspace/workbook/OldCopies.h"

#include "ui/ScenarioFiles.h"
#include "ui/Text.h"
#include "ui/workspace/runs/Charts.h"

#include <QDateTime>
#include <QDir>
#include <QLockFile>
#include <QStandardPaths>

namespace ui {
namespace {

QDir cacheFolder(const char* name)
{
    return {QStandardPaths::writableLocation(QStandardPaths::GenericCacheLocation) +
            "/streamscope/" + name};
}

bool isHeld(const QString& path)
{
    QLockFile lock(path + ".lock");
    lock.setStaleLockTime(0);
    return !lock.tryLock();
}

} // namespace

QStringList findOldCopies()
{
    constexpr QDir::SortFlags oldestFirst = QDir::Time | QDir::Reversed;
    QStringList paths;
    for (const QFileInfo& window :
         cacheFolder("unsaved").entryInfoList(QDir::Dirs | QDir::NoDotAndDotDot, oldestFirst)) {
        for (const QFileInfo& copy :
             QDir(window.filePath()).entryInfoList({"*.sstrace"}, QDir::Files, QDir::Name))
            paths += QStringList(isHeld(window.filePath()) ? 0 : 1, copy.filePath());
    }
    for (const char* folder : {"earlier-scenarios", "scenarios"}) {
        for (const QFileInfo& copy :
             cacheFolder(folder).entryInfoList({"*.streams"}, QDir::Files, oldestFirst))
            paths += QStringList(isHeld(copy.filePath()) ? 0 : 1, copy.filePath());
    }
    return paths;
}

void addOldCopies(const QStringList& paths, Book& book, const Services& services,
                  QStringList& problems, const core::Progress& progress)
{
    for (const QString& path : paths) {
        try {
            if (isScenarioFile(path)) {
                book.scenarios.earlier.push_back(
                    {QFileInfo(path).completeBaseName().section(' ', 1), readScenario(path)});
                continue;
            }
            const auto chart = chartOfFile(services, path, progress);
            book.runs.push_back({.kind = RunKind::Pasted,
                                 .chart = chart,
                                 .name = QString("Recovered run %1").arg(book.runs.size() + 1),
                                 .markers = chart->trace->markers,
                                 .changes = chart->trace->changes});
        } catch (const core::Error& error) {
            progress.throwIfCancelled();
            const QDir aside = cacheFolder("unreadable");
            const QString moved =
                aside.filePath(QDateTime::currentDateTime().toString("yyyyMMdd-hhmmss-zzz-") +
                               QFileInfo(path).fileName());
            aside.mkpath(".");
            problems << qt(error.what()).replace(path, QFile::rename(path, moved) ? moved : path);
        }
    }
}

} // namespace ui
