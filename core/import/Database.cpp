#include "core/import/Database.h"

#include "core/input/InputFile.h"

#include <fmt/ranges.h>
#include <sqlite3.h>

#include <algorithm>
#include <filesystem>
#include <sstream>

namespace core {
namespace {

constexpr std::int64_t leastRowBytes = 20;
constexpr std::int64_t typicalRowBytes = 70;

/// "immutable" keeps SQLite from locking the file or making a journal beside it.
std::string uriOf(const std::string& path)
{
    std::string uri = "file:";
    for (const char c : std::filesystem::absolute(path).lexically_normal().string())
        uri += fmt::format("%{:02X}", static_cast<unsigned char>(c));
    return uri + "?immutable=1";
}

} // namespace

std::int64_t Database::Row::operator[](int column) const
{
    return sqlite3_column_int64(m_statement, column);
}

bool Database::Row::isNull(int column) const
{
    return sqlite3_column_type(m_statement, column) == SQLITE_NULL;
}

std::string_view Database::Row::bytes(int column) const
{
    const auto* data = static_cast<const char*>(sqlite3_column_blob(m_statement, column));
    return data != nullptr ? std::string_view(data, static_cast<std::size_t>(
                                                        sqlite3_column_bytes(m_statement, column)))
                           : "";
}

Database::Database(const std::string& path, const Progress& progress)
    : m_database(nullptr, sqlite3_close), m_progress(progress)
{
    std::error_code noSize;
    m_fileBytes = static_cast<std::int64_t>(std::filesystem::file_size(path, noSize));
    if (noSize)
        refuse("It is a database, which cannot be read from a pipe. Give the file's own name.");
    sqlite3* opened = nullptr;
    sqlite3_open_v2(uriOf(path).c_str(), &opened,
                    SQLITE_OPEN_READONLY | SQLITE_OPEN_URI | SQLITE_OPEN_NOMUTEX, nullptr);
    m_database.reset(opened);
    sqlite3_limit(opened, SQLITE_LIMIT_LENGTH, 16 * MiB);
    // Views and virtual tables would run code that came with the file, so only stored tables count.
    sqlite3_db_config(opened, SQLITE_DBCONFIG_ENABLE_VIEW, 0, nullptr);
    sqlite3_db_config(opened, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, nullptr);
    query("SELECT name FROM sqlite_master WHERE type = 'table' AND rootpage > 0",
          [&](const Row& row) { m_tables.emplace(row.bytes(0)); });
}

void Database::query(const std::string& sql, const std::function<void(const Row&)>& visit)
{
    sqlite3_stmt* prepared = nullptr;
    int status = sqlite3_prepare_v2(m_database.get(), sql.c_str(), -1, &prepared, nullptr);
    const std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> statement(prepared,
                                                                          sqlite3_finalize);
    while ((status == SQLITE_OK || status == SQLITE_ROW) &&
           (status = sqlite3_step(prepared)) == SQLITE_ROW) {
        visit(Row(prepared));
        checkRecordCount(++m_rowsRead);
        // Pages that point at each other give more rows than the file has bytes.
        if (m_rowsRead > m_fileBytes)
            break;
        if (m_rowsRead % 16'384 == 0)
            m_progress.report(static_cast<double>(m_rowsRead * typicalRowBytes) /
                                  static_cast<double>(m_fileBytes),
                              "Reading");
    }
    if (status != SQLITE_DONE) {
        refuse(fmt::format("It is a profiler's SQLite file that is cut off or damaged ({}). Copy "
                           "it again, or record again and let "
                           "the profiler finish.",
                           printable(sqlite3_errmsg(m_database.get()))));
    }
}

void Database::forEach(const std::string& table, const std::string& columns,
                       const std::function<void(const Row&)>& visit)
{
    if (!has(table))
        return;
    std::set<std::string> present;
    query("PRAGMA table_info(" + table + ')',
          [&](const Row& row) { present.emplace(row.bytes(1)); });
    std::vector<std::string> wanted;
    std::istringstream names(columns);
    for (std::string name; names >> name;)
        wanted.push_back(present.contains(name) ? '[' + name + ']' : "NULL");
    query(fmt::format("SELECT {} FROM {}", fmt::join(wanted, ","), table), visit);
}

std::size_t Database::size(const std::string& table)
{
    std::int64_t rows = 0;
    if (has(table))
        query("SELECT max(rowid) FROM " + table, [&](const Row& row) { rows = row[0]; });
    // Row ids can have gaps, so only a count can refuse.
    if (rows > mostRecords)
        query("SELECT count(*) FROM " + table, [](const Row& row) { checkRecordCount(row[0]); });
    return static_cast<std::size_t>(
        std::clamp<std::int64_t>(rows, 0, std::min(m_fileBytes / leastRowBytes, mostRecords)));
}

} // namespace core
