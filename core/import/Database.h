#pragma once

#include "core/base/Progress.h"
#include "core/input/Decoding.h"

#include <memory>
#include <optional>
#include <set>

struct sqlite3;
struct sqlite3_value;

namespace core {

/// A profiler's SQLite file, opened read-only. Tables and columns come and go between versions, so
/// a missing table reads as empty and a missing column as null.
class Database {
public:
    class Row {
    public:
        explicit Row(sqlite3_value** values) : m_values(values) {}
        /// 0 for null.
        std::int64_t operator[](int column) const;
        bool isNull(int column) const;
        /// Text or a blob, valid until the next row.
        std::string_view bytes(int column) const;
        std::string text(int column) const { return decoded(bytes(column)); }

    private:
        sqlite3_value** m_values;
    };

    Database(const std::string& path, const Progress& progress);

    /// Another connection to the file, for another thread.
    Database reopened(const Progress& progress) const { return {m_path, progress}; }
    const Progress& progress() const { return m_progress; }

    bool has(const std::string& table) const { return m_tables.contains(table); }
    bool hasPrefixed(const std::string& prefix) const
    {
        const auto next = m_tables.lower_bound(prefix);
        return next != m_tables.end() && next->starts_with(prefix);
    }
    /// `columns` are names with spaces between them.
    void forEach(const std::string& table, const std::string& columns,
                 const std::function<void(const Row&)>& visit, std::optional<int> most = {});
    /// About how many rows the table has, found without reading them.
    std::size_t size(const std::string& table);

private:
    void query(const std::string& columns, const std::string& source,
               const std::function<void(const Row&)>& visit);

    std::unique_ptr<sqlite3, int (*)(sqlite3*)> m_database;
    std::string m_path;
    const Progress& m_progress;
    std::set<std::string> m_tables;
    std::int64_t m_rowsRead = 0;
    std::int64_t m_fileBytes = 0;
};

} // namespace core
