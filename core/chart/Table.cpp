#include "core/chart/Table.h"

#include "core/chart/Details.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <unordered_map>

namespace core {
namespace {

using NumberOfRow = std::function<std::optional<double>(Index row)>;

/// Cells without a value are empty, and sort first.
TableColumn numbers(std::string title, const NumberOfRow& value,
                    const std::function<std::string(double)>& format)
{
    return {std::move(title), false,
            [=](Index row) {
                const std::optional<double> known = value(row);
                return known ? format(*known) : "";
            },
            [=](Index row) { return value(row).value_or(-1); }};
}

TableColumn durations(std::string title, const NumberOfRow& value)
{
    return numbers(std::move(title), value,
                   [](double time) { return formatDuration(std::llround(std::min(time, 9e18))); });
}

std::string kindOf(const Chart& chart, Record record)
{
    const Operation* op = chart.operationOf(record);
    return std::string(op != nullptr ? kindTitle(op->kind) : "Host call");
}

std::string shortNameOf(const Chart& chart, Record record)
{
    return shortKernelName(chart.nameOf(record));
}

/// The columns for name and kind. `totalOf` gives a row's place in the chart's totals.
std::vector<TableColumn> nameColumns(const Chart& chart,
                                     const std::function<Index(Index row)>& totalOf)
{
    std::vector<TableColumn> columns;
    for (const auto& [title, wording] : {std::pair("Name", &shortNameOf), {"Kind", &kindOf}}) {
        std::vector<std::string> texts;
        for (const NameTotal& total : chart.totals.all())
            texts.push_back(wording(chart, total.longest));
        std::vector<std::string> sorted = texts;
        std::ranges::sort(sorted);
        std::vector<double> ranks(texts.size());
        std::ranges::transform(texts, ranks.begin(), [&](const std::string& text) {
            return std::ranges::lower_bound(sorted, text) - sorted.begin();
        });
        columns.push_back({title, true, [=](Index row) { return texts[totalOf(row)]; },
                           [=](Index row) { return ranks[totalOf(row)]; }});
    }
    return columns;
}

} // namespace

Table operationsTable(const Chart& chart)
{
    const Trace& trace = *chart.trace;
    const std::vector<Operation>& ops = trace.operations;
    Table table{&chart, nameColumns(chart, [&](Index i) { return chart.totals.indexOf(ops[i]); }),
                static_cast<Index>(ops.size()),
                [](Index row) { return Record{Source::Operation, row}; },
                [&](Record record) {
                    if (record.source == Source::HostCall)
                        return chart.submitted[record.index];
                    return record.source == Source::Operation ? record.index : none;
                }};
    table.columns.insert(
        table.columns.end(),
        {{"Stream", true, [&](Index i) { return trace.streamName(ops[i].stream); },
          [&](Index i) { return chart.streamRanks[ops[i].stream]; }},
         {"Start", false, [&](Index i) { return formatInstant(ops[i].start, 1, chart.work.end); },
          [](Index i) { return i; }},
         durations("Duration", [&](Index i) { return ops[i].end - ops[i].start; }),
         durations("Queue delay", [&](Index i) { return queueDelay(trace, ops[i]); }),
         numbers(
             "Size",
             [&](Index i) { return ops[i].bytes > 0 ? std::optional(ops[i].bytes) : std::nullopt; },
             [](double bytes) { return formatBytes(std::llround(bytes)); }),
         numbers("Speed", [&](Index i) { return bandwidth(ops[i]); }, formatBandwidth)});
    return table;
}

Table summaryTable(const Chart& chart)
{
    const std::vector<NameTotal>& all = chart.totals.all();
    Table table{&chart, nameColumns(chart, [](Index i) { return i; }),
                static_cast<Index>(all.size()), [&](Index row) { return all[row].longest; },
                [&](Record record) {
                    if (record.source == Source::HostCall)
                        return chart.totals.indexOf(chart.trace->calls[record.index]);
                    return record.source == Source::Operation
                               ? chart.totals.indexOf(*chart.operationOf(record))
                               : none;
                }};
    table.columns.insert(
        table.columns.end(),
        {numbers(
             "Count", [&](Index i) { return all[i].count; },
             [](double count) { return formatCount(std::llround(count)); }),
         durations("Total", [&](Index i) { return all[i].total; }),
         numbers(
             "Share", [&](Index i) { return all[i].share; }, formatPercent),
         durations("Mean",
                   [&](Index i) { return all[i].total / static_cast<double>(all[i].count); }),
         durations("Shortest", [&](Index i) { return all[i].least; }),
         durations("Longest", [&](Index i) { return all[i].most; })});
    return table;
}

std::vector<Index> sortedRows(const Table& table, const Sorting& sorting, const Progress& progress)
{
    std::vector<std::pair<double, Index>> keyed;
    std::unordered_map<const char*, bool> matching;
    for (Index row = 0; row < table.rowCount; ++row) {
        if (row % (1U << 18U) == 0)
            progress.throwIfCancelled();
        const std::string_view name = table.chart->nameOf(table.recordOf(row));
        const auto [known, isNew] = matching.try_emplace(name.data());
        if (isNew)
            known->second = matches(name, sorting.search);
        const double key = sorting.column ? table.columns[*sorting.column].key(row) : 0;
        if (known->second)
            keyed.emplace_back(sorting.descending ? -key : key, row);
    }
    if (!std::ranges::is_sorted(keyed))
        std::ranges::sort(keyed);
    std::vector<Index> rows(keyed.size());
    std::ranges::transform(keyed, rows.begin(), [](const auto& entry) { return entry.second; });
    return rows;
}

} // namespace core
