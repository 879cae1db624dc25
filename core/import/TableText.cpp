// Finds the GPU trace of nvprof or nsys in a text, as CSV or as a console table. The text may be a
// job's whole log, so every line that is no row is passed over.

#include "core/import/ConsoleCells.h"
#include "core/import/GpuTable.h"
#include "core/import/TableRuns.h"

#include <fmt/format.h>

#include <algorithm>

namespace core {
namespace {

constexpr std::size_t longestRow = 256 * KiB;
constexpr char noDelimiter = ' ';

bool holds(std::string_view text, std::string_view word)
{
    return text.find(word) != std::string_view::npos;
}

/// Without a terminal's colour codes, and with plain spaces for hard ones.
void tidy(std::string_view line, std::string& text)
{
    text = line;
    if (!holds(line, "\x1B") && !holds(line, "\u00A0"))
        return;
    text.clear();
    const auto digitAt = [&](std::size_t at) { return at < line.size() && isDigit(line[at]); };
    for (std::size_t at = 0; at < line.size(); ++at) {
        if (line.substr(at).starts_with("\x1B[")) {
            at = std::min(line.find_first_not_of("0123456789;?", at + 2), line.size());
        } else if (line.substr(at).starts_with("\u00A0")) {
            // Between groups of digits it is a thousands separator.
            const bool groups = digitAt(at - 1) && digitAt(at + 2) && digitAt(at + 3) &&
                                digitAt(at + 4) && !digitAt(at + 5);
            text += groups && holds(line, "  ") ? "" : " ";
            ++at;
        } else {
            text += line[at];
        }
    }
}

struct Heading {
    std::vector<TitledColumn> columns{}; ///< empty if the line is none
    char delimiter = noDelimiter;
    std::size_t labelWords = 0; ///< that srun, a logger or a quotation puts before each line
};

bool mayBeHeading(std::string_view line)
{
    return line.size() < 2000 && (holds(line, "uration") || holds(line, "URATION"));
}

Heading headingIn(std::string_view line)
{
    if (!mayBeHeading(line))
        return {};
    const std::string_view before = line.substr(0, lowered(line).find("start"));
    const std::string_view label = before.substr(0, before.find_last_of(' ') + 1);
    CsvSplitter splitter;
    for (const std::string_view skipped : {std::string_view(), label}) {
        for (const char delimiter : {',', ';', '\t', '|', noDelimiter}) {
            const std::string_view rest = line.substr(skipped.size());
            std::vector<TitledColumn> columns = columnsOf(
                delimiter == noDelimiter ? consoleTitles(rest) : splitter.cells(rest, delimiter));
            if (!columns.empty() &&
                (delimiter != noDelimiter || columns.front().field == Field::Start))
                return {std::move(columns), delimiter, wordsOf(skipped).size()};
        }
    }
    return {};
}

/// Calls `take(line, isOpenEnded)` until that returns false.
template <typename Take>
void eachLine(std::string_view text, const Take& take)
{
    std::string line;
    while (!text.empty()) {
        const auto end = static_cast<std::size_t>(
            std::ranges::find_if(text, [](char c) { return c == '\n' || c == '\r'; }) -
            text.begin());
        tidy(text.substr(0, std::min(end, longestRow)), line);
        if (!take(std::string_view(line), end == text.size()))
            return;
        text.remove_prefix(std::min(end + 1, text.size()));
    }
}

class TableText {
public:
    Trace read(std::string_view text, bool isCut, const Progress& progress) &&
    {
        constexpr std::int64_t sampledRows = 20'000;
        eachLine(text, [&](std::string_view line, bool) {
            if (const Cells cells = cellsOf(line); m_table.isRow(cells)) {
                m_table.observe(cells);
                ++m_row;
            }
            return m_row < sampledRows;
        });
        m_runs = {};
        m_heading = {};
        m_row = 0;
        m_isCut = isCut;
        std::int64_t lines = 0;
        eachLine(text, [&](std::string_view line, bool isOpenEnded) {
            if (++lines % 16'384 == 0)
                progress.report(1, "Reading");
            take(line, isOpenEnded);
            if (m_hasOtherRun)
                refuse(fmt::format(
                    "It has the tables of two runs or more, and the second begins after {}. Put "
                    "each in a file of its own. --baseline compares two, and a pattern such as "
                    "run.%r.txt opens the ranks of a job together.",
                    formatCount(m_row - 1, "row")));
            return true;
        });
        return std::move(m_table).finish(m_isCut);
    }

private:
    /// Takes in headings and units on the way, and gives no cells for those.
    Cells cellsOf(std::string_view line)
    {
        if (Heading heading = headingIn(line); !heading.columns.empty()) {
            m_heading = std::move(heading);
            m_table.start(m_heading.columns, m_heading.delimiter == noDelimiter);
            m_runs.passHeading(line);
            m_isAmongRows = true;
            return {};
        }
        if (m_heading.columns.empty())
            return {};
        // Another report follows, and its rows may begin as ours do.
        m_isAmongRows &= !((mayBeHeading(line) || holds(line, "(%)")) && holds(line, "Name"));
        for (std::size_t word = 0; word < m_heading.labelWords; ++word)
            line.remove_prefix(std::min(line.find(' ', line.find_first_not_of(' ')), line.size()));
        if (m_heading.delimiter == noDelimiter) {
            Cells cells = consoleCells(line, m_heading.columns);
            if (cells.empty()) {
                cells = wordsOf(line);
                cells.resize(std::min<std::size_t>(cells.size(), 3));
            }
            return cells;
        }
        Cells cells = m_splitter.cells(line, m_heading.delimiter);
        return m_table.takeUnits(cells) ? Cells() : cells;
    }

    void take(std::string_view line, bool isOpenEnded)
    try {
        // A crash or a full disk leaves zeros where rows were.
        if (holds(line, {"\0", 1})) {
            m_isCut |= !m_heading.columns.empty();
            return;
        }
        const Cells cells = cellsOf(line);
        const bool isRow = m_table.isRow(cells);
        if (!isRow)
            m_runs.passLine(line);
        if (cells.empty()) {
            m_isCut |= isOpenEnded && line.starts_with('"') && std::ranges::count(line, '"') == 1 &&
                       line.size() > 1 && isDigit(line[1]);
        } else if (!isRow) {
            const bool isStub =
                isOpenEnded && cells.size() == 1 && m_table.beginsLikeLastRow(cells[0]);
            m_isCut |= m_isAmongRows && (isStub || m_table.isTorn(cells));
        } else if (isOpenEnded && m_table.endsWithinName(cells)) {
            m_isCut = true;
        } else {
            checkRecordCount(++m_row);
            m_isAmongRows = true;
            const TableRuns::Next next = m_runs.passRow([&] { return m_table.goesOn(cells); });
            m_hasOtherRun = next == TableRuns::Next::OtherRun;
            if (next == TableRuns::Next::OtherProcess)
                m_table.startProcess();
            m_table.add(cells, isOpenEnded);
        }
    } catch (const Error& error) {
        refuse(fmt::format("It is a GPU trace as a table, and in row {} {}. Open the file as the "
                           "profiler wrote it, or better, the profiler's SQLite file.",
                           formatCount(m_row), error.what()));
    }

    GpuTable m_table;
    TableRuns m_runs;
    CsvSplitter m_splitter;
    Heading m_heading;
    std::int64_t m_row = 0;
    bool m_isAmongRows = false;
    bool m_isCut = false;
    bool m_hasOtherRun = false;
};

} // namespace

bool hasGpuTable(std::string_view text, const Progress& progress)
{
    bool isFound = false;
    std::int64_t lines = 0;
    eachLine(text, [&](std::string_view line, bool) {
        if (++lines % 65'536 == 0)
            progress.report(1, "Reading");
        isFound = !headingIn(line).columns.empty();
        return !isFound;
    });
    return isFound;
}

Trace importGpuTable(std::string_view text, bool isCut, const Progress& progress)
{
    return TableText().read(text, isCut, progress);
}

} // namespace core
