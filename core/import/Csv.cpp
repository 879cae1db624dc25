// The GPU trace as nvprof --print-gpu-trace --csv and nsys stats -r cuda_gpu_trace write it.

#include "core/formats/InputFile.h"
#include "core/import/CsvCells.h"
#include "core/trace/Cupti.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace core {
namespace {

constexpr const char* csvWayOut =
    "Open the file as the profiler wrote it, or better, the profiler's SQLite file.";
constexpr std::size_t npos = std::string_view::npos;

enum class Field {
    Start,
    Duration,
    Name,
    Device,
    Context,
    Stream,
    Correlation,
    GridX,
    GridY,
    GridZ,
    BlockX,
    BlockY,
    BlockZ,
    Registers,
    StaticShared,
    DynamicShared,
    Size,
    Source,
    Target,
    Migrated
};
/// nvprof's title for each, then nsys's.
constexpr std::array<std::array<std::string_view, 2>, 20> titles{
    {{"start", "start"},
     {"duration", "duration"},
     {"name", "name"},
     {"device", "device"},
     {"context", "ctx"},
     {"stream", "strm"},
     {"correlation_id", "corrid"},
     {"grid x", "grdx"},
     {"grid y", "grdy"},
     {"grid z", "grdz"},
     {"block x", "blkx"},
     {"block y", "blky"},
     {"block z", "blkz"},
     {"registers per thread", "reg/trd"},
     {"static smem", "stcsmem"},
     {"dynamic smem", "dymsmem"},
     {"size", "bytes"},
     {"srcmemtype", "srcmemkd"},
     {"dstmemtype", "dstmemkd"},
     {"unified memory", "unified memory"}}};

std::string lowered(std::string_view text)
{
    std::string result(text);
    std::ranges::transform(result, result.begin(), [](unsigned char c) { return std::tolower(c); });
    return result;
}

struct Header {
    std::size_t offset = 0;
    char delimiter = ',';
};

/// Titles and notices may stand above it.
std::optional<Header> findHeader(std::string_view text)
{
    const std::string head = lowered(text.substr(0, 256 * KiB));
    for (std::size_t at = 0, end = 0; at < head.size(); at = end + 1) {
        end = std::min(head.find_first_of("\r\n", at), head.size());
        const std::string_view line = std::string_view(head).substr(at, end - at);
        const auto has = [&](std::string_view word) { return line.find(word) != npos; };
        if (line.size() > 2000 || !has("start") || !has("duration") || !has("name") ||
            !(has("stream") || has("strm")) || has("{"))
            continue;
        for (const char delimiter : {',', ';', '\t', '|'}) {
            if (std::ranges::count(line, delimiter) >= 3)
                return Header{at, delimiter};
        }
    }
    return std::nullopt;
}

class CsvReader {
public:
    explicit CsvReader(const Progress& progress) : m_progress(progress) {}

    Trace read(std::string_view text, char delimiter) &&
    {
        constexpr std::int64_t sampledRows = 20'000;
        forEachRow(text, delimiter, [&](const Cells& cells) {
            if (isData(cells)) {
                m_style.observe(cell(Field::Start));
                m_style.observe(cell(Field::Duration));
            }
            return ++m_row < sampledRows;
        });

        m_row = 0;
        m_process = 0;
        // A row that lacks its last cells is where the file was cut, if no other follows.
        bool shortRow = false;
        const bool closed = forEachRow(text, delimiter, [&](const Cells& cells) {
            checkRecordCount(++m_row);
            if (m_row % 16'384 == 0)
                m_progress.report(1, "Reading");
            try {
                if (!isData(cells))
                    return true;
                if (shortRow)
                    refuse("the row before it has too few cells");
                shortRow = cells.size() <=
                           std::max(column(Field::Name).index, column(Field::Stream).index);
                if (!shortRow)
                    addRow();
            } catch (const Error& error) {
                refuse(
                    fmt::format("It is a GPU trace in CSV, and in row {} after the header {}. {}",
                                formatCount(m_row - 1), error.what(), csvWayOut));
            }
            return true;
        });
        m_builder.trace().loss.cutShort = shortRow || !closed;
        m_builder.trace().resolution = std::max(m_finestStep.value_or(1), m_coarsestRounding);
        return std::move(m_builder).finish();
    }

private:
    struct Column {
        std::size_t index = npos;
        std::string unit;
    };

    const Column& column(Field field) const { return m_columns[static_cast<std::size_t>(field)]; }

    std::string_view cell(Field field) const
    {
        const std::size_t index = column(field).index;
        return index < m_cells->size() && (*m_cells)[index] != "None" ? (*m_cells)[index]
                                                                      : std::string_view("");
    }

    void takeHeader(const Cells& cells)
    {
        m_columns = {};
        for (std::size_t i = 0; i < cells.size(); ++i) {
            // "Start (ns)" or "Start(sec)".
            const std::string text = lowered(cells[i]);
            const std::size_t bracket = std::min(text.find('('), text.size());
            const std::string title =
                text.substr(0, text.substr(0, bracket).find_last_not_of(' ') + 1);
            for (std::size_t field = 0; field < titles.size(); ++field) {
                if (title == titles[field][0] || title == titles[field][1])
                    m_columns[field] = {i, bracket < text.size()
                                               ? text.substr(bracket + 1, text.size() - bracket - 2)
                                               : ""};
            }
        }
        for (const Field needed : {Field::Start, Field::Duration, Field::Name, Field::Stream}) {
            if (column(needed).index == npos)
                refuse(fmt::format("It is CSV with no column '{}'. {}",
                                   titles[static_cast<std::size_t>(needed)][0], csvWayOut));
        }
        m_fromNsys = !column(Field::Start).unit.empty();
        ++m_process; // nvprof starts a new table for each
    }

    /// Takes in headers and nvprof's row of units on the way.
    bool isData(const Cells& cells)
    {
        m_cells = &cells;
        const std::string start = lowered(cell(Field::Start));
        if (m_process == 0 || start.starts_with("start")) {
            takeHeader(cells);
            return false;
        }
        if (column(Field::Start).unit.empty() && start.ends_with('s') && start.size() <= 3) {
            for (Column& each : m_columns)
                each.unit = each.index < cells.size() ? lowered(cells[each.index]) : "";
            return false;
        }
        // Notices, blank rows and totals.
        const bool numeric =
            !start.empty() && (std::isdigit(static_cast<unsigned char>(start[0])) != 0 ||
                               start[0] == '.' || start[0] == '-');
        return numeric || (!cell(Field::Name).empty() && !cell(Field::Stream).empty());
    }

    Decimal time(Field field)
    {
        static const std::map<std::string, int, std::less<>> powers{
            {"s", 9},    {"sec", 9}, {"ms", 6}, {"msec", 6}, {"us", 3},
            {"usec", 3}, {"µs", 3},  {"μs", 3}, {"ns", 0},   {"nsec", 0}};
        const auto power = powers.find(column(field).unit);
        if (power == powers.end())
            refuse("the times have no known unit, which belongs in the header or the row under it");
        const std::string text = m_style.plain(cell(field), power->second == 0);
        const auto number = parseDecimal(text, power->second);
        if (!number)
            refuse(fmt::format("'{}' is not a time", printable(cell(field), 40)));
        // A spreadsheet drops zeros at the end, which loses nothing, and writes long numbers with
        // an exponent, which does.
        if (field == Field::Start)
            m_finestStep = std::min(m_finestStep.value_or(number->step), number->step);
        if (text.find('+') != npos)
            m_coarsestRounding = std::max(m_coarsestRounding, number->step);
        return *number;
    }

    std::uint32_t id(Field field) const
    {
        return low32(parseDecimal(m_style.plain(cell(field), true), 0).value_or(Decimal()).value);
    }

    std::int64_t bytes(Field field) const
    {
        const std::string& unit = column(field).unit;
        const double base = m_fromNsys && unit.find('i') == npos ? 1000 : 1024;
        const std::size_t power = unit.empty() ? 0 : std::string_view("kmg").find(unit[0]) + 1;
        std::string text(cell(field));
        std::ranges::replace(text, ',', '.'); // sizes are scaled to need no thousands separators
        const double millionths =
            static_cast<double>(parseDecimal(text, 6).value_or(Decimal()).value);
        return std::llround(std::clamp(millionths / 1e6 * std::pow(base, power), 0.0, 1e18));
    }

    /// From "Tesla T4 (0)".
    std::uint32_t device()
    {
        const std::string_view text = cell(Field::Device);
        const std::size_t bracket = std::min(text.rfind(" ("), text.size());
        const auto [known, isNew] =
            m_devices.try_emplace(std::string(text), low32(std::ssize(m_devices)));
        if (isNew) {
            const std::string_view digits = text.substr(std::min(bracket + 2, text.size()));
            known->second = low32(
                parseCount(digits.substr(0, digits.find(')'))).value_or(known->second) & INT32_MAX);
            if (!text.empty())
                m_builder.describe(Device{.index = static_cast<int>(known->second),
                                          .name = printable(text.substr(0, bracket))});
        }
        return known->second;
    }

    void addRow()
    {
        std::string_view name = cell(Field::Name);
        const std::string kind = name.starts_with('[') ? lowered(name) : "";
        const bool copy = kind.find("memcpy") != npos;
        if (!kind.empty() && !copy && kind.find("memset") == npos)
            return; // page faults, ranges and the like are not work
        Operation op{.start = time(Field::Start).value, .correlation = id(Field::Correlation)};
        op.end = op.start + time(Field::Duration).value;

        if (kind.empty() && cell(Field::Stream).empty()) { // from --print-api-trace
            m_builder.add(HostCall{op.start, op.end,
                                   m_builder.name(printable(name.substr(0, name.find(' ')))),
                                   m_builder.thread({m_process, 0}), op.correlation});
            return;
        }
        const bool migration = kind.find("unified") != npos;
        op.stream =
            migration
                ? migrationStream(m_builder, device())
                : m_builder.stream({m_process, device(), id(Field::Context), id(Field::Stream)});
        if (kind.empty()) {
            if (name.ends_with(']') && column(Field::Correlation).index == npos)
                name = name.substr(0, name.rfind(" ["));
            op.name =
                m_builder.name(printable(demangled(printable(name, longestName)), longestName));
            using enum Field;
            if (!cell(GridX).empty())
                op.shape = m_builder.shape({{id(GridX), id(GridY), id(GridZ)},
                                            {id(BlockX), id(BlockY), id(BlockZ)},
                                            id(Registers),
                                            low32(bytes(StaticShared) + bytes(DynamicShared))});
        } else {
            op.kind = copy ? copyKindNamed(name) : OperationKind::Memset;
            op.bytes = bytes(migration && !m_fromNsys ? Field::Migrated : Field::Size);
            op.source = migration ? MemoryKind::Managed
                        : copy    ? memoryKindNamed(cell(Field::Source))
                                  : MemoryKind::Unknown;
            op.target = migration ? MemoryKind::Managed
                                  : memoryKindNamed(cell(copy ? Field::Target : Field::Source));
        }
        m_builder.add(op);
    }

    const Progress& m_progress;
    TraceBuilder m_builder = startImport("GPU trace from CSV");
    NumberStyle m_style;
    std::array<Column, titles.size()> m_columns;
    const Cells* m_cells = nullptr;
    bool m_fromNsys = false;
    std::int64_t m_row = 0;
    std::uint32_t m_process = 0;
    std::map<std::string, std::uint32_t> m_devices;
    std::optional<Nanos> m_finestStep;
    Nanos m_coarsestRounding = 1;
};

} // namespace

bool hasCsvHeader(std::string_view text)
{
    return findHeader(text).has_value();
}

Trace importCsv(std::string_view text, const Progress& progress)
{
    const Header header = findHeader(text).value_or(Header());
    return CsvReader(progress).read(text.substr(header.offset), header.delimiter);
}

} // namespace core
