#include "core/chart/details/Table.h"

#include "core/chart/details/Details.h"
#include "core/chart/model/Search.h"

#include <algorithm>
#include <cmath>
#include <fmt/format.h>
#include <numeric>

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
    return std::string(op != nullptr                       ? kindTitle(op->kind)
                       : record.source == Source::Operator ? "Operator"
                                                           : "Host call");
}

std::string shortNameOf(const Chart& chart, Record record)
{
    return chart.shortNameOf(record);
}

/// The columns for name and kind. `totalOf` gives a row's place in the totals.
std::vector<TableColumn> nameColumns(const Chart& chart, const NameTotals& totals,
                                     const std::function<Index(Index row)>& totalOf)
{
    std::vector<TableColumn> columns;
    for (const auto& [title, wording] : {std::pair("Name", &shortNameOf), {"Kind", &kindOf}}) {
        std::vector<std::string> texts;
        for (const NameTotal& total : totals.all())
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

/// Each name's total time in the baseline, or else in the first phase that does the same work.
/// There are no columns if there is neither.
std::vector<TableColumn> comparisonColumns(const Chart& chart, const std::vector<NameTotal>& all)
{
    const Index phase = chart.focus.phase;
    const Index earlier = phase == none ? none : chart.phases.all[phase].sameWorkAs;
    const bool hasBaseline = chart.summary.baselineTime > 0;
    if (!hasBaseline && earlier == none)
        return {};
    const Trace& trace = hasBaseline ? *chart.baseline.trace : *chart.trace;
    const NameTotals others(trace, hasBaseline ? partOf(trace, chart.baseline.compared())
                                               : chart.phases.all[earlier].part);
    std::map<std::string_view, double> byName;
    for (const NameTotal& other : others.all()) {
        if (other.longest.source == Source::Operation)
            byName[chart.nameOf({hasBaseline ? Source::Baseline : Source::Operation,
                                 other.longest.index})] = other.total;
    }
    std::vector<std::optional<double>> before;
    std::vector<std::optional<double>> ratios;
    for (const NameTotal& own : all) {
        const auto found = byName.find(chart.nameOf(own.longest));
        const bool isKnown = found != byName.end() && found->second > 0;
        before.push_back(isKnown ? std::optional(found->second) : std::nullopt);
        ratios.push_back(isKnown ? std::optional(own.total / found->second) : std::nullopt);
    }
    return {durations(hasBaseline ? "Baseline" : chart.phases.all[earlier].name,
                      [before](Index i) { return before[i]; }),
            numbers(
                "Change", [ratios](Index i) { return ratios[i]; },
                [](double ratio) { return fmt::format("{:+.1f}%", (ratio - 1) * 100); })};
}

} // namespace

Table operationsTable(const Chart& chart)
{
    const Trace& trace = *chart.trace;
    const std::vector<Operation>& ops = trace.operations;
    Table table{
        &chart,
        nameColumns(chart, chart.totals, [&](Index i) { return chart.totals.indexOf(ops[i]); }),
        static_cast<Index>(ops.size()), [](Index row) { return Record{Source::Operation, row}; },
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
    const auto totals = std::make_shared<const NameTotals>(*chart.trace, chart.focus.part);
    const std::vector<NameTotal>& all = totals->all();
    // The table's copies of `totals` keep `all` alive for the columns.
    Table table{&chart, nameColumns(chart, *totals, [](Index i) { return i; }),
                static_cast<Index>(all.size()),
                [totals](Index row) { return totals->all()[row].longest; },
                [&chart, totals](Record record) {
                    const Trace& trace = *chart.trace;
                    switch (record.source) {
                    case Source::Operation: return totals->indexOf(trace.operations[record.index]);
                    case Source::HostCall: return totals->indexOf(trace.calls[record.index]);
                    case Source::Operator: return totals->indexOf(trace.operators[record.index]);
                    case Source::Range:
                    case Source::Sampled:
                    case Source::Overhead:
                    case Source::Baseline:
                    case Source::Prediction: break;
                    }
                    return none;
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
    const std::vector<TableColumn> compared = comparisonColumns(chart, all);
    constexpr std::ptrdiff_t afterTotal = 4;
    table.columns.insert(table.columns.begin() + afterTotal, compared.begin(), compared.end());
    return table;
}

std::vector<Index> sortedRows(const Table& table, const Sorting& sorting, const Progress& progress)
{
    std::vector<std::pair<double, Index>> keyed;
    Search search(*table.chart, sorting.search);
    for (Index row = 0; row < table.rowCount; ++row) {
        if (row % (1U << 18U) == 0)
            progress.throwIfCancelled();
        const double key = sorting.column ? table.columns[*sorting.column].key(row) : 0;
        if (sorting.search.empty() || search.finds(table.recordOf(row)))
            keyed.emplace_back(sorting.descending ? -key : key, row);
    }
    if (!std::ranges::is_sorted(keyed))
        std::ranges::sort(keyed);
    std::vector<Index> rows(keyed.size());
    std::ranges::transform(keyed, rows.begin(), [](const auto& entry) { return entry.second; });
    return rows;
}

} // namespace core
