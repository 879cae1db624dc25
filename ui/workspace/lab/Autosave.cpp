#include "ui/workspace/lab/Autosave.h"

#include "core/scenario/Parser.h"
#include "ui/Saving.h"
#include "ui/ScenarioFiles.h"

#include <QDateTime>
#include <QDir>
#include <QStandardPaths>

namespace ui {
namespace {

QDir autosaveFolder(const char* name)
{
    QDir folder(QStandardPaths::writableLocation(QStandardPaths::GenericCacheLocation) +
                "/streamscope/" + name);
    folder.mkpath(".");
    return folder;
}

QFileInfoList autosavesIn(const char* name)
{
    return autosaveFolder(name).entryInfoList({"*.streams"}, QDir::Files, QDir::Time);
}

void moveAside(const QString& path)
{
    QFile::rename(path, autosaveFolder("earlier-scenarios").filePath(QFileInfo(path).fileName()));
}

/// Null if another window has it. A lock gives way only once its process is gone.
std::shared_ptr<QLockFile> lockOf(const QString& path)
{
    auto lock = std::make_shared<QLockFile>(path + ".lock");
    lock->setStaleLockTime(0);
    return lock->tryLock() ? lock : nullptr;
}

} // namespace

Autosave::~Autosave()
{
    release([](const QString&) {});
}

void Autosave::keep(const Text& latest)
{
    if (m_path.isEmpty()) {
        const QString stem = QString(latest.title).replace('/', '-').left(60);
        m_path = autosaveFolder("scenarios")
                     .filePath(QDateTime::currentDateTime().toString("yyyyMMdd-hhmmss-zzz ") +
                               stem + ".streams");
        m_lock = lockOf(m_path);
    }
    m_unwritten = latest.text;
    // Keystrokes that come during a write go into the next one together.
    if (!m_writes.isBusy())
        write();
}

void Autosave::write()
{
    const std::optional<std::string> text = std::exchange(m_unwritten, std::nullopt);
    if (!text)
        return;
    m_writes.add(
        {},
        [this, path = m_path,
         bytes = QByteArray::fromStdString(*text)](const core::Progress&) -> Job::Finish {
            saveBytes(bytes, path);
            return [this] { write(); };
        },
        [this](core::Fault, const QString&) { write(); });
}

void Autosave::release(const std::function<void(const QString&)>& move)
{
    if (m_path.isEmpty())
        return;
    write();
    m_writes.add(
        {},
        [this, move, path = std::exchange(m_path, {}),
         lock = std::exchange(m_lock, {})](const core::Progress&) -> Job::Finish {
            move(path);
            return [this] { write(); };
        },
        [](core::Fault, const QString&) {});
}

void Autosave::drop()
{
    m_unwritten.reset();
    release([](const QString& path) { QFile::remove(path); });
}

void Autosave::setAside()
{
    release(moveAside);
}

std::optional<Autosave::Text> Autosave::adopt()
{
    std::optional<Text> newest;
    for (const QFileInfo& copy : autosavesIn("scenarios")) {
        const std::shared_ptr<QLockFile> lock = lockOf(copy.filePath());
        if (!lock)
            continue;
        if (newest || copy.size() > static_cast<qint64>(core::scenario::mostTextBytes) ||
            !copy.isReadable()) {
            moveAside(copy.filePath());
            continue;
        }
        newest = {readScenario(copy.filePath()), titleOf(copy)};
        m_path = copy.filePath();
        m_lock = lock;
    }
    return newest;
}

QFileInfoList Autosave::earlier()
{
    return autosavesIn("earlier-scenarios");
}

QString Autosave::titleOf(const QFileInfo& copy)
{
    return copy.completeBaseName().section(' ', 1);
}

} // namespace ui
