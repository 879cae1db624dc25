#include "core/report/ClassTable.h"

#include "core/input/Decoding.h"
#include "core/records/Json.h"
#include "core/report/Interchange.h"
#include "core/trace/Reruns.h"

#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

namespace core {
namespace {

/// In UTF-8 whatever the name's own bytes are.
std::string fileText(const ClassRow& row)
{
    return printable(decoded(row.file), 4096);
}

/// No two real runs have the same times, but all right answers may be predicted alike.
std::size_t fingerprintOf(const Trace& trace)
{
    if (trace.origin == Origin::Predicted)
        return trace.run && !trace.run->scenario.empty()
                   ? std::hash<std::string>()(trace.run->scenario)
                   : 0;
    constexpr std::size_t prime = 16'777'619;
    std::size_t hash = 0;
    for (const Operation& op : trace.operations)
        hash = hash * prime + static_cast<std::size_t>(op.end - op.start);
    return hash;
}

} // namespace

std::string remarksOf(const ClassRow& row)
{
    std::vector<std::string> all = row.failures;
    all.insert(all.end(), row.warnings.begin(), row.warnings.end());
    return printable(decoded(fmt::format("{}", fmt::join(all, " "))), 2000);
}

ClassRow classRow(std::string file, const Report& report, const Standard& standard, bool withJson)
{
    const auto [summary, failures] = gradeOf(report, standard);
    ClassRow row{std::move(file), report.trace.origin,  summary.gpu,
                 summary.gpuTime, summary.overlapShare, summary.speedUp};
    if (report.diagnosis.problemCount() > 0) {
        row.problem = causeName(report.diagnosis.findings.front().cause);
        row.problemTitle = report.diagnosis.findings.front().title;
    }
    row.failures = failures;
    row.warnings = summary.warnings;
    row.json = withJson ? reportJson(report) : "";
    row.isChecked = report.trace.reruns && report.trace.reruns->couldCheck;
    row.fingerprint = fingerprintOf(report.trace);
    return row;
}

void addRow(ClassRow row, std::vector<ClassRow>& rows)
{
    const auto same = std::ranges::find(rows, row.fingerprint, &ClassRow::fingerprint);
    if (row.fingerprint != 0 && same != rows.end())
        row.warnings.insert(row.warnings.begin(), "It is identical to " + fileText(*same) + '.');
    rows.push_back(std::move(row));
}

ClassCells classHeadings()
{
    return {"File",     "Origin",        "GPU",     "Time", "Overlap",
            "Speed-up", "First problem", "Checked", "Pass"};
}

ClassCells classCells(const ClassRow& row)
{
    const char* outcome = row.passes() ? "yes" : "no";
    if (!row.origin)
        return {fileText(row), "error", "–", "–", "–", "–", "–", "–", outcome};
    return {fileText(row),
            std::string(originNames[*row.origin]),
            row.gpu,
            formatDuration(row.time),
            formatPercent(row.overlap),
            row.speedUp ? formatRatio(*row.speedUp) : "–",
            row.problem.empty() ? "–" : row.problemTitle,
            row.isChecked ? "for races" : "–",
            outcome};
}

std::string classTally(std::span<const ClassRow> rows)
{
    return fmt::format("{} of {} passed.", std::ranges::count_if(rows, &ClassRow::passes),
                       rows.size());
}

std::string classText(std::span<const ClassRow> rows)
{
    std::vector<ClassCells> table{classHeadings()};
    std::string remarks;
    for (const ClassRow& row : rows) {
        table.push_back(classCells(row));
        if (const std::string said = remarksOf(row); !said.empty())
            remarks += fmt::format("{}: {}\n", fileText(row), said);
    }
    std::array<std::size_t, std::tuple_size_v<ClassCells>> widths{};
    for (const ClassCells& cells : table) {
        for (std::size_t i = 0; i < cells.size(); ++i)
            widths[i] =
                std::max(widths[i], static_cast<std::size_t>(std::ranges::count_if(
                                        cells[i], [](char c) { return (c & 0xC0) != 0x80; })));
    }
    std::string text;
    for (const ClassCells& cells : table) {
        for (std::size_t i = 0; i + 1 < cells.size(); ++i)
            text += i >= 3 && i <= 5 ? fmt::format("{:>{}}  ", cells[i], widths[i])
                                     : fmt::format("{:<{}}  ", cells[i], widths[i]);
        text += cells.back() + '\n';
    }
    return fmt::format("{}\n{}{}\n", text, remarks, classTally(rows));
}

std::string classCsv(std::span<const ClassRow> rows)
{
    std::string text =
        "file,origin,gpu,time_ns,overlap_percent,speedup,first_problem,pass,remarks,checked\n";
    for (const ClassRow& row : rows) {
        const std::string figures =
            !row.origin
                ? ",,,,,"
                : fmt::format("{},{},{},{:.2f},{},{}", originNames[*row.origin], csvText(row.gpu),
                              row.time, row.overlap * 100,
                              row.speedUp ? fmt::format("{:.3f}", *row.speedUp) : "", row.problem);
        text += fmt::format("{},{},{},{},{}\n", csvText(fileText(row)), figures, row.passes(),
                            csvText(remarksOf(row)), row.isChecked);
    }
    return text;
}

std::string classJson(std::span<const ClassRow> rows)
{
    Json list = Json::array();
    for (const ClassRow& row : rows) {
        Json entry{{"file", row.file}, {"pass", row.passes()}, {"failures", row.failures}};
        if (row.origin)
            entry["graded"] = {{"time_ns", row.time},
                               {"overlap_percent", row.overlap * 100},
                               {"speedup", row.speedUp ? Json(*row.speedUp) : Json()},
                               {"warnings", row.warnings}};
        entry.update(row.origin ? Json::parse(row.json) : Json{{"error", row.failures.front()}});
        list.push_back(std::move(entry));
    }
    return jsonText(list, 2) + '\n';
}

} // namespace core
