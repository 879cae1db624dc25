#include "ui/workspace/workbook/BookFile.h"

#include "core/base/Error.h"
#include "core/base/Units.h"

#include <QFile>
#include <QScopeGuard>
#include <fmt/ranges.h>
#include <sqlite3.h>

namespace ui {

BookFile::BookFile(const QString& path, Mode mode)
    : m_path(path), m_database(nullptr, sqlite3_close)
{
    constexpr const char* applicationId = "1397965387"; // "SSBK"
    sqlite3* opened = nullptr;
    const int status = sqlite3_open_v2(
        QFile::encodeName(path), &opened,
        SQLITE_OPEN_READWRITE | (mode == Mode::Create ? SQLITE_OPEN_CREATE : 0), nullptr);
    m_database.reset(opened);
    if (status != SQLITE_OK)
        core::refuse(fmt::format("Cannot open the workbook {}: {}. Check its name and its folder.",
                                 core::printable(path.toStdString(), 400),
                                 std::generic_category().message(sqlite3_system_errno(opened))));
    // Someone else's file must not run code of its own.
    for (const int feature : {SQLITE_DBCONFIG_ENABLE_TRIGGER, SQLITE_DBCONFIG_ENABLE_VIEW,
                              SQLITE_DBCONFIG_TRUSTED_SCHEMA})
        sqlite3_db_config(opened, feature, 0, nullptr);
    if (mode == Mode::Create) {
        run("PRAGMA auto_vacuum = FULL");
        run(QByteArray("PRAGMA application_id = ") + applicationId);
        run("CREATE TABLE state (json BLOB)");
        run("CREATE TABLE traces (key INTEGER PRIMARY KEY AUTOINCREMENT, sstrace_gz BLOB)");
    } else if (run("PRAGMA application_id") != applicationId) {
        core::refuse(core::printable(path.toStdString(), 400) +
                     " is not a Streamscope workbook. Open a file that the window saved as one.");
    }
}

QByteArray BookFile::run(const QByteArray& statement, const QByteArray& bytes) const
{
    sqlite3_stmt* prepared = nullptr;
    const auto finalise = qScopeGuard([&] { sqlite3_finalize(prepared); });
    int status = sqlite3_prepare_v2(m_database.get(), statement, -1, &prepared, nullptr);
    if (status == SQLITE_OK && !bytes.isEmpty())
        status = sqlite3_bind_blob64(prepared, 1, bytes.constData(),
                                     static_cast<sqlite3_uint64>(bytes.size()), nullptr);
    if (status == SQLITE_OK)
        status = sqlite3_step(prepared);
    if (status == SQLITE_ROW)
        return {static_cast<const char*>(sqlite3_column_blob(prepared, 0)),
                sqlite3_column_bytes(prepared, 0)};
    if (status != SQLITE_DONE)
        core::refuse(fmt::format("Cannot use the workbook {}: {}. Check that it is whole, and that "
                                 "its folder can be written to and has room.",
                                 core::printable(m_path.toStdString(), 400),
                                 sqlite3_errstr(status)));
    return {};
}

QByteArray BookFile::state() const
{
    return run("SELECT json FROM state");
}

QByteArray BookFile::trace(qint64 key) const
{
    return run("SELECT sstrace_gz FROM traces WHERE key = " + QByteArray::number(key));
}

qint64 BookFile::addTrace(const QByteArray& packed)
{
    run("INSERT INTO traces (sstrace_gz) VALUES (?)", packed);
    return sqlite3_last_insert_rowid(m_database.get());
}

void BookFile::update(const std::function<QByteArray(std::set<qint64>&)>& change)
{
    run("BEGIN");
    // After a commit it does nothing.
    const auto undo = qScopeGuard(
        [this] { sqlite3_exec(m_database.get(), "ROLLBACK", nullptr, nullptr, nullptr); });
    std::set<qint64> kept;
    const QByteArray state = change(kept);
    run("DELETE FROM state");
    run("INSERT INTO state VALUES (?)", state);
    run(QByteArray::fromStdString(
        fmt::format("DELETE FROM traces WHERE key NOT IN ({})", fmt::join(kept, ","))));
    run("COMMIT");
}

} // namespace ui
