#pragma once
// A chart's records as tables. Cells are worked out when asked for, so a table costs nothing to
// make.

#include "core/chart/model/Chart.h"

namespace core {

struct TableColumn {
    std::string title;
    bool isText = false;
    std::function<std::string(Index row)> text;
    std::function<double(Index row)> key; ///< what it sorts by
};

/// It refers to the chart, which must outlive it.
struct Table {
    const Chart* chart = nullptr;
    std::vector<TableColumn> columns{};
    Index rowCount = 0;
    std::function<Record(Index row)> recordOf{};
    std::function<Index(Record record)> rowOf{}; ///< `none` if it has no row for it
};

Table operationsTable(const Chart& chart);
/// A row for each name in the chart's focus. Its record is the longest of that name.
Table summaryTable(const Chart& chart);

struct Sorting {
    std::optional<std::size_t> column{}; ///< empty for the table's own order
    bool descending = false;
    std::string search{};
};

/// The rows whose names match the search, in order. O(n log n).
std::vector<Index> sortedRows(const Table& table, const Sorting& sorting,
                              const Progress& progress = {});

} // namespace core
