#include "ui/window/Recovery.h"

#include "ui/Saving.h"

#include <QStandardPaths>

namespace ui {
namespace {

constexpr int mostKeptRuns = 50;
constexpr std::size_t mostRecordsKept = 2'000'000;

QString rootFolder()
{
    const QString root = QStandardPaths::writableLocation(QStandardPaths::GenericCacheLocation) +
                         "/streamscope/unsaved";
    QDir().mkpath(root);
    return root;
}

} // namespace

Recovery::Recovery() : m_folder(rootFolder() + "/XXXXXX"), m_lock(m_folder.path() + ".lock")
{
    m_writer.setMaxThreadCount(1);
    if (m_folder.isValid())
        m_lock.tryLock();
}

Recovery::~Recovery()
{
    m_stop.request_stop();
    m_writer.clear();
    m_writer.waitForDone();
    m_folder.remove();
}

QStringList Recovery::adopt()
{
    QStringList adopted;
    if (!m_lock.isLocked())
        return adopted;
    for (const QFileInfo& other :
         QDir(rootFolder())
             .entryInfoList(QDir::Dirs | QDir::NoDotAndDotDot, QDir::Time | QDir::Reversed)) {
        // A lock gives way only once its process is gone, however old it is.
        QLockFile lock(other.filePath() + ".lock");
        lock.setStaleLockTime(0);
        if (other.filePath() == m_folder.path() || !lock.tryLock())
            continue;
        QDir folder(other.filePath());
        for (const QString& name : folder.entryList({"run-*.sstrace"}, QDir::Files)) {
            // Under another name, so that a run which itself caused the crash is tried only once.
            const QString path =
                m_folder.filePath(QString("recovered-%1.sstrace").arg(adopted.size() + 1));
            if (QFile::rename(folder.filePath(name), path))
                adopted << path;
        }
        folder.removeRecursively();
    }
    return adopted;
}

QString Recovery::pathOf(int number) const
{
    return m_folder.filePath(QString("run-%1.sstrace").arg(number, 8, 10, QChar('0')));
}

void Recovery::keep(int number, std::shared_ptr<const core::Trace> trace,
                    std::vector<core::Marker> markers)
{
    if (trace->operations.size() + trace->calls.size() > mostRecordsKept)
        return;
    forget(number - mostKeptRuns);
    queue(number, {std::move(trace), std::move(markers)});
}

void Recovery::forget(int number)
{
    queue(number, {});
}

void Recovery::queue(int number, Copy copy)
{
    if (!m_lock.isLocked() || number <= 0)
        return;
    const std::lock_guard lock(m_mutex);
    if (m_waiting.insert_or_assign(number, std::move(copy)).second)
        m_writer.start([this] { writeOne(); });
}

void Recovery::writeOne()
try {
    std::unique_lock lock(m_mutex);
    const auto next = m_waiting.extract(m_waiting.begin());
    lock.unlock();
    if (const Copy& copy = next.mapped(); copy.trace)
        saveTrace(*copy.trace, copy.markers, pathOf(next.key()), {{}, m_stop.get_token()});
    else
        QFile::remove(pathOf(next.key()));
} catch (const std::exception&) {
    return;
}

} // namespace ui
