#pragma once

#include "core/import/Common.h"
#include "core/import/CsvCells.h"

namespace core {

/// Makes a trace of the rows of nvprof's or nsys's GPU trace, whatever text they came in.
class GpuTable {
public:
    void start(std::vector<TitledColumn> columns, bool isFromConsole);
    const std::vector<TitledColumn>& columns() const { return m_columns; }
    /// True if they were nvprof's row of units.
    bool takeUnits(const Cells& cells);

    /// Whether they are a row of this table, and not a notice, a total or a job's own output.
    bool isRow(const Cells& cells) const;
    /// Whether cells that are no row began as one.
    bool isTorn(const Cells& cells) const;
    /// Whether the text could be the first digits of the next row.
    bool beginsLikeLastRow(const std::string& text) const;
    /// Whether a row that ends the file with no line break stops within its name.
    bool endsWithinName(const Cells& cells) const;

    /// To learn how the numbers are written, before any row is added.
    void observe(const Cells& cells);
    void startProcess() { ++m_process; }
    // These two throw an Error that is the end of a sentence about the row.
    /// Whether it starts no sooner than the last row did.
    bool goesOn(const Cells& cells) { return time(cells, Field::Start) >= m_lastTime; }
    void add(const Cells& cells, bool isOpenEnded);

    Trace finish(bool isCut) &&;

private:
    struct Quantity {
        std::string_view number;
        std::string unit;
    };

    std::string_view cell(const Cells& cells, Field field) const;
    Quantity quantity(const Cells& cells, Field field) const;
    Nanos time(const Cells& cells, Field field);
    std::uint32_t id(const Cells& cells, Field field) const;
    std::int64_t bytes(const Cells& cells, Field field) const;
    std::uint32_t device(const Cells& cells);
    Index kernelName(std::string_view text);
    bool seemsCut(const Cells& cells, bool isOpenEnded) const;

    TraceBuilder m_builder = startImport("GPU trace from CSV");
    NumberStyle m_style;
    std::vector<TitledColumn> m_columns;
    /// Of each field's column.
    std::vector<std::size_t> m_places =
        std::vector(static_cast<std::size_t>(Field::Other) + 1, std::string::npos);
    bool m_fromNsys = false;
    bool m_fromConsole = false;
    std::uint32_t m_process = 1;
    std::string m_lastStart; ///< as it was written
    Nanos m_lastTime = 0;
    std::set<char> m_nameEndings; ///< of the kernels so far
    std::int64_t m_cutNames = 0;
    bool m_isLastNameCut = false;
    std::map<std::string, Index, std::less<>> m_kernels;
    /// By name; by process and context too, where the name is cut.
    std::map<std::tuple<std::string, std::uint32_t, std::uint32_t>, std::uint32_t> m_devices;
    std::optional<Nanos> m_finestStep;
    Nanos m_coarsestRounding = 1;
};

} // namespace core
