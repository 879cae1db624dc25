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
    return sqlite3_value_int64(m_values[column]);
}

bool Database::Row::isNull(int column) const
{
    return sqlite3_value_type(m_values[column]) == SQLITE_NULL;
}

std::string_view Database::Row::bytes(int column) const
{
    const auto* data = static_cast<const char*>(sqlite3_value_blob(m_values[column]));
    return data != nullptr
               ? std::string_view(data,
                                  static_cast<std::size_t>(sqlite3_value_bytes(m_values[column])))
               : "";
}

Database::Database(const std::string& path, const Progress& progress)
    : m_database(nullptr, sqlite3_close), m_path(path), m_progress(progress)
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
    query("name", "sqlite_master WHERE type = 'table' AND rootpage > 0",
          [&](const Row& row) { m_tables.emplace(row.bytes(0)); });
}

/// The rows are the arguments of an aggregate function. Stepping through a result, and asking it
/// for each column, takes half as long again.
void Database::query(const std::string& columns, const std::string& source,
                     const std::function<void(const Row&)>& visit)
{
    std::exception_ptr error;
    // An exception must not pass through SQLite.
    auto take = [&](sqlite3_value** values) noexcept {
        try {
            visit(Row(values));
            checkRecordCount(++m_rowsRead);
            if (m_rowsRead % 16'384 == 0)
                m_progress.report(static_cast<double>(m_rowsRead * typicalRowBytes) /
                                      static_cast<double>(m_fileBytes),
                                  "Reading");
        } catch (...) {
            error = std::current_exception();
        }
        // Pages that point at each other give more rows than the file has bytes.
        return !error && m_rowsRead <= m_fileBytes;
    };
    const auto step = [](sqlite3_context* context, int, sqlite3_value** values) {
        if (!(*static_cast<decltype(take)*>(sqlite3_user_data(context)))(values))
            sqlite3_result_error_code(context, SQLITE_CORRUPT);
    };
    sqlite3_create_function(m_database.get(), "visit", -1, SQLITE_UTF8 | SQLITE_DIRECTONLY, &take,
                            nullptr, step, [](sqlite3_context*) {});
    const std::string sql = fmt::format("SELECT visit({}) FROM {}", columns, source);
    const int status = sqlite3_exec(m_database.get(), sql.c_str(), nullptr, nullptr, nullptr);
    if (error)
        std::rethrow_exception(error);
    if (status != SQLITE_OK) {
        refuse(fmt::format("It is a profiler's SQLite file that is cut off or damaged ({}). Copy "
                           "it again, or record again and let "
                           "the profiler finish.",
                           printable(sqlite3_errmsg(m_database.get()))));
    }
}

void Database::forEach(const std::string& table, const std::string& columns,
                       const std::function<void(const Row&)>& visit, std::optional<int> most)
{
    if (!has(table))
        return;
    std::set<std::string> present;
    query("name", "pragma_table_info('" + table + "')",
          [&](const Row& row) { present.emplace(row.bytes(0)); });
    std::vector<std::string> wanted;
    std::istringstream names(columns);
    for (std::string name; names >> name;)
        wanted.push_back(present.contains(name) ? '[' + name + ']' : "NULL");
    query(fmt::format("{}", fmt::join(wanted, ",")),
          most ? fmt::format("(SELECT * FROM {} LIMIT {})", table, *most) : table, visit);
}

std::size_t Database::size(const std::string& table)
{
    std::int64_t rows = 0;
    if (has(table))
        query("n", "(SELECT max(rowid) n FROM " + table + ')',
              [&](const Row& row) { rows = row[0]; });
    // Row ids can have gaps, so only a count can refuse.
    if (rows > mostRecords)
        query("n", "(SELECT count(*) n FROM " + table + ')',
              [](const Row& row) { checkRecordCount(row[0]); });
    return static_cast<std::size_t>(
        std::clamp<std::int64_t>(rows, 0, std::min(m_fileBytes / leastRowBytes, mostRecords)));
}

} // namespace core
