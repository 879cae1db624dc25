#include "ui/workspace/workbook/BookStore.h"

#include "ui/Saving.h"
#include "ui/Text.h"
#include "ui/workspace/workbook/BookJson.h"

#include <QDir>
#include <QJsonDocument>
#include <QTemporaryDir>

namespace ui {

BookStore::BookStore(const QString& path) : m_path(followLinks(path)), m_lock(m_path + ".lock")
{
    // A lock gives way only once its process is gone, however old it is.
    m_lock.setStaleLockTime(0);
}

bool BookStore::lock()
{
    return m_lock.isLocked() || m_lock.tryLock() || m_lock.error() != QLockFile::LockFailedError;
}

bool BookStore::isWritable() const
{
    return m_file && m_lock.isLocked() && QFileInfo(m_path).isWritable();
}

Book BookStore::read(const Services& services, QStringList& problems,
                     const core::Progress& progress)
{
    const BookFile& file = m_file.emplace(m_path, BookFile::Mode::Open);
    const QJsonObject state = QJsonDocument::fromJson(file.state()).object();
    const QTemporaryDir scratch;
    std::map<qint64, std::shared_ptr<const core::Trace>> read;
    const auto open = [&](const QString& path) {
        return std::make_shared<const core::Trace>(
            services.open(QFile::encodeName(path).toStdString(), {{}, progress.stop}));
    };
    const auto fetch = [&](const QJsonValue& kept) -> std::shared_ptr<const core::Trace> {
        const QString unpacked = scratch.filePath("trace");
        try {
            if (kept.isString() && !QFileInfo(kept.toString()).isFile())
                core::refuse("The file " + core::printable(kept.toString().toStdString(), 400) +
                             " is missing, and was too large to be kept in the workbook.");
            if (kept.isString())
                return open(kept.toString());
            std::shared_ptr<const core::Trace>& trace = read[kept.toInteger()];
            if (!trace) {
                saveBytes(file.trace(kept.toInteger()), unpacked);
                m_keys[trace = open(unpacked)] = kept.toInteger();
            }
            return trace;
        } catch (const core::Error& error) {
            progress.throwIfCancelled();
            problems << qt(error.what()).replace(unpacked, "one of its traces");
            return nullptr;
        }
    };
    try {
        return bookFrom(state, fetch, progress);
    } catch (const core::Error& error) {
        throw core::Error(error.fault(), "Cannot open " +
                                             core::printable(m_path.toStdString(), 400) + ". " +
                                             error.what());
    }
}

void BookStore::write(const Book& book, const core::Progress& progress)
{
    if (m_file && QFile::exists(m_path)) {
        fill(*m_file, book, progress);
        return;
    }
    // An older file of this name stays until the new one is whole.
    checkWritable(m_path);
    if (!lock())
        cannotSave(m_path, "Another window has that workbook open. Choose another name.");
    const QTemporaryDir beside(m_path + "-XXXXXX");
    m_file.reset();
    m_keys.clear();
    {
        BookFile fresh(beside.filePath("new"), BookFile::Mode::Create);
        fill(fresh, book, progress);
    }
    if (std::rename(QFile::encodeName(beside.filePath("new")), QFile::encodeName(m_path)) != 0)
        cannotSave(m_path, std::generic_category().message(errno) + ". Choose another name.");
    m_file.emplace(m_path, BookFile::Mode::Open);
}

void BookStore::fill(BookFile& file, const Book& book, const core::Progress& progress)
{
    decltype(m_keys) keys;
    file.update([&](std::set<qint64>& kept) {
        const auto keep = [&](const std::shared_ptr<const core::Trace>& trace,
                              const QString& path) -> QJsonValue {
            if (!m_keys.contains(trace) && QFileInfo(path).isFile() &&
                trace->operations.size() + trace->calls.size() > mostRecords)
                return QFileInfo(path).absoluteFilePath();
            qint64& key =
                keys.try_emplace(trace, m_keys.contains(trace) ? m_keys[trace] : 0).first->second;
            if (key == 0) {
                const QTemporaryDir scratch;
                QFile packed(scratch.filePath("trace.gz"));
                saveTrace(*trace, packed.fileName(), progress);
                key = file.addTrace(packed.open(QFile::ReadOnly) ? packed.readAll() : QByteArray());
            }
            kept.insert(key);
            return key;
        };
        return QJsonDocument(toJson(book, keep)).toJson(QJsonDocument::Compact);
    });
    m_keys = std::move(keys);
}

} // namespace ui
