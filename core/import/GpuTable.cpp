#include "core/import/GpuTable.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace core {
namespace {

constexpr std::size_t npos = std::string_view::npos;

bool isNumeric(std::string_view cell)
{
    return !cell.empty() && cell.find_first_not_of("0123456789.,+-eE '\u202F") == npos &&
           std::ranges::any_of(cell, isDigit);
}

/// "12.500ms" gives "00.000ms".
std::string patternOf(std::string text)
{
    std::ranges::replace_if(text, isDigit, '0');
    return text;
}

} // namespace

void GpuTable::start(std::vector<TitledColumn> columns, bool isFromConsole)
{
    m_columns = std::move(columns);
    std::ranges::fill(m_places, npos);
    for (std::size_t i = 0; i < m_columns.size(); ++i)
        m_places[static_cast<std::size_t>(m_columns[i].field)] = i;
    m_fromNsys = !quantity({}, Field::Start).unit.empty();
    m_fromConsole = isFromConsole;
    m_lastStart.clear();
}

bool GpuTable::takeUnits(const Cells& cells)
{
    const std::string unit = lowered(cell(cells, Field::Start));
    if (!quantity({}, Field::Start).unit.empty() || !unit.ends_with('s') || unit.size() > 3 ||
        isDigit(unit[0]) || !lowered(cell(cells, Field::Duration)).ends_with('s'))
        return false;
    for (std::size_t i = 0; i < std::min(cells.size(), m_columns.size()); ++i)
        m_columns[i].unit = lowered(cells[i]);
    return true;
}

std::string_view GpuTable::cell(const Cells& cells, Field field) const
{
    const std::size_t place = m_places[static_cast<std::size_t>(field)];
    return place < cells.size() && cells[place] != "None" ? cells[place] : std::string_view("");
}

/// On the console, each of nvprof's cells has a unit of its own.
GpuTable::Quantity GpuTable::quantity(const Cells& cells, Field field) const
{
    const std::size_t place = m_places[static_cast<std::size_t>(field)];
    const std::string_view text = cell(cells, field);
    if (place == npos || !m_columns[place].unit.empty() || !m_fromConsole)
        return {text, place == npos ? "" : m_columns[place].unit};
    const std::size_t end = text.find_last_of("0123456789.") + 1;
    return {text.substr(0, end), lowered(text.substr(end))};
}

bool GpuTable::isRow(const Cells& cells) const
{
    const std::string_view name = cell(cells, Field::Name);
    if (name.empty() || isDigit(name[0]) || name[0] == '-')
        return false;
    const bool hasStream = isNumeric(cell(cells, Field::Stream));
    const bool hasStart = isNumeric(quantity(cells, Field::Start).number);
    // With a bad time, as a spreadsheet's ####, it is still a row, and is refused.
    return hasStream ? hasStart || isNumeric(cell(cells, Field::Duration))
                     : hasStart &&
                           (name[0] == '[' || (cell(cells, Field::Stream).empty() &&
                                               isNumeric(quantity(cells, Field::Duration).number)));
}

bool GpuTable::isTorn(const Cells& cells) const
{
    // Rows come by start, so the next one's is written as the last one's was.
    const std::string start(cell(cells, Field::Start));
    if (!isNumeric(quantity(cells, Field::Start).number))
        return false;
    if (m_lastStart.empty())
        return cells.size() > 2 && isNumeric(quantity(cells, Field::Duration).number) &&
               start.size() > 5;
    return patternOf(start) == patternOf(m_lastStart) && start >= m_lastStart && start.size() > 4;
}

bool GpuTable::beginsLikeLastRow(const std::string& text) const
{
    return !text.empty() && patternOf(m_lastStart).starts_with(patternOf(text)) &&
           text >= m_lastStart.substr(0, text.size());
}

bool GpuTable::endsWithinName(const Cells& cells) const
{
    const std::string_view name = cell(cells, Field::Name);
    if (m_columns.back().field != Field::Name)
        return cells.size() < m_columns.size();
    if (name.ends_with("…") || name.ends_with("..."))
        return false;
    const auto count = [&](char c) { return std::ranges::count(name, c); };
    const auto longer = m_kernels.lower_bound(name);
    return count('[') > count(']') || count('(') > count(')') ||
           (longer != m_kernels.end() && longer->first != name && longer->first.starts_with(name));
}

/// A console has no quotes to close, so only a name's form can tell.
bool GpuTable::seemsCut(const Cells& cells, bool isOpenEnded) const
{
    const std::string_view name = cell(cells, Field::Name);
    const auto count = [&](char c) { return std::ranges::count(name, c); };
    if (!m_fromConsole || name.ends_with("…") || name.ends_with("..."))
        return false;
    if (count('[') > count(']') || count('(') > count(')'))
        return true;
    if (name.starts_with('[') || cell(cells, Field::Stream).empty())
        return false;
    if (m_columns.back().field == Field::Correlation)
        return !isNumeric(cell(cells, Field::Correlation));
    // nvprof ends a kernel's row with the id of its launch, which people may have taken out.
    if (!m_fromNsys)
        return !name.ends_with(']') && (m_nameEndings.contains(']') || !name.ends_with(')'));
    // Only the kernels of C and of some libraries have no list of arguments.
    return !name.ends_with(')') &&
           (name == "void" || name.starts_with("void ") || count('<') > count('>') ||
            (isOpenEnded && m_nameEndings == std::set{')'}));
}

void GpuTable::observe(const Cells& cells)
{
    for (const Field field :
         {Field::Start, Field::Duration, Field::Size, Field::Throughput, Field::StaticShared}) {
        const auto [number, unit] = quantity(cells, field);
        m_style.observe(number, unit.starts_with("ns"));
    }
}

Nanos GpuTable::time(const Cells& cells, Field field)
{
    static const std::map<std::string, int, std::less<>> powers{
        {"s", 9},    {"sec", 9}, {"ms", 6}, {"msec", 6}, {"us", 3},
        {"usec", 3}, {"µs", 3},  {"μs", 3}, {"ns", 0},   {"nsec", 0}};
    const auto [written, unit] = quantity(cells, field);
    const auto power = powers.find(unit);
    if (power == powers.end())
        refuse("the times have no known unit, which belongs in the header or the row under it");
    const bool isRounded = m_fromConsole && !m_fromNsys;
    const std::string text =
        isRounded ? std::string(written) : m_style.plain(written, power->second == 0);
    const auto number = parseDecimal(text, power->second);
    if (!number)
        refuse(fmt::format("'{}' is not a time", printable(written, 40)));
    // A spreadsheet drops zeros at the end, which loses nothing, and writes long numbers with an
    // exponent, which does. nvprof's console keeps five digits.
    if (field == Field::Start)
        m_finestStep = std::min(m_finestStep.value_or(number->step), number->step);
    if (text.find('+') != npos || isRounded)
        m_coarsestRounding = std::max(m_coarsestRounding, number->step);
    return number->value;
}

std::uint32_t GpuTable::id(const Cells& cells, Field field) const
{
    return low32(
        parseDecimal(m_style.plain(cell(cells, field), true), 0).value_or(Decimal()).value);
}

std::int64_t GpuTable::bytes(const Cells& cells, Field field) const
{
    const auto [written, unit] = quantity(cells, field);
    if (written.empty())
        return 0;
    const double base = m_fromNsys && unit.find('i') == npos ? 1000 : 1024;
    const std::size_t power = unit.empty() ? 0 : std::string_view("kmgt").find(unit[0]) + 1;
    const auto millionths = parseDecimal(m_style.plainSize(written, power == 0 && m_fromNsys), 6);
    if (!millionths)
        refuse(fmt::format("'{}' is not a size", printable(written, 40)));
    return std::llround(std::clamp(
        static_cast<double>(millionths->value) / 1e6 * std::pow(base, power), 0.0, 1e18));
}

/// From "Tesla T4 (0)". nvprof's console cuts that to 15 letters.
std::uint32_t GpuTable::device(const Cells& cells)
{
    const std::string text(cell(cells, Field::Device));
    const std::size_t bracket = std::min(text.rfind(" ("), text.size());
    const std::string digits = text.substr(std::min(bracket + 2, text.size()));
    const std::optional<std::int64_t> stated = parseCount(digits.substr(0, digits.find(')')));
    const bool isCut = m_fromConsole && !stated;
    std::tuple key(text, isCut ? m_process : 0, isCut ? id(cells, Field::Context) : 0);
    // A migration has no context. It goes with the first, which is most often number 1.
    if (const auto known = m_devices.lower_bound(key); isCut && std::get<2>(key) == 0) {
        const bool isSame = known != m_devices.end() && std::get<0>(known->first) == text &&
                            std::get<1>(known->first) == m_process;
        std::get<2>(key) = isSame ? std::get<2>(known->first) : 1;
    }
    const auto [known, isNew] =
        m_devices.try_emplace(key, low32(stated.value_or(std::ssize(m_devices)) & INT32_MAX));
    if (isNew && !text.empty())
        m_builder.describe(Device{.index = static_cast<int>(known->second),
                                  .name = printable(text.substr(0, bracket))});
    if (isNew && isCut && known->second > 0)
        m_builder.warn("The table cuts the GPUs' numbers off, so each process and context is shown "
                       "as a GPU of its own.");
    return known->second;
}

Index GpuTable::kernelName(std::string_view text)
{
    if (text.ends_with(']') && m_places[static_cast<std::size_t>(Field::Correlation)] == npos)
        text = text.substr(0, text.rfind(" ["));
    auto known = m_kernels.find(text);
    if (known == m_kernels.end())
        known = m_kernels
                    .emplace(text, m_builder.name(printable(demangled(printable(text, longestName)),
                                                            longestName)))
                    .first;
    return known->second;
}

void GpuTable::add(const Cells& cells, bool isOpenEnded)
{
    using enum Field;
    m_isLastNameCut = seemsCut(cells, isOpenEnded);
    m_cutNames += m_isLastNameCut ? 1 : 0;
    m_lastStart = cell(cells, Start);
    const std::string_view name = cell(cells, Name);
    const std::string kind = name.starts_with('[') ? lowered(name) : "";
    const bool copy = kind.find("memcpy") != npos;
    if (!kind.empty() && !copy && kind.find("memset") == npos)
        return; // page faults, ranges and the like are not work

    Operation op{.start = time(cells, Start), .correlation = id(cells, Correlation)};
    op.end = op.start + time(cells, Duration);
    m_lastTime = op.start;
    if (kind.empty() && cell(cells, Stream).empty()) { // from --print-api-trace
        m_builder.add(HostCall{op.start, op.end,
                               m_builder.name(printable(name.substr(0, name.find(' ')))),
                               m_builder.thread({m_process, 0}), op.correlation});
        return;
    }
    const bool migration = kind.find("unified") != npos;
    op.stream =
        migration
            ? migrationStream(m_builder, device(cells))
            : m_builder.stream({m_process, device(cells), id(cells, Context), id(cells, Stream)});
    if (kind.empty()) {
        op.name = kernelName(name);
        m_nameEndings.insert(name.back());
        if (!cell(cells, GridX).empty())
            op.shape =
                m_builder.shape({{id(cells, GridX), id(cells, GridY), id(cells, GridZ)},
                                 {id(cells, BlockX), id(cells, BlockY), id(cells, BlockZ)},
                                 id(cells, Registers),
                                 low32(bytes(cells, StaticShared) + bytes(cells, DynamicShared))});
    } else {
        op.kind = copy ? copyKindNamed(name) : OperationKind::Memset;
        op.bytes = bytes(cells, migration && !m_fromNsys ? Migrated : Size);
        op.source = migration ? MemoryKind::Managed
                    : copy    ? memoryKindNamed(cell(cells, Source))
                              : MemoryKind::Unknown;
        op.target =
            migration ? MemoryKind::Managed : memoryKindNamed(cell(cells, copy ? Target : Source));
    }
    m_builder.add(op);
}

Trace GpuTable::finish(bool isCut) &&
{
    Trace& trace = m_builder.trace();
    // A narrow terminal cuts many names, and loses no row.
    trace.loss.cutShort = isCut || (m_isLastNameCut && m_cutNames == 1);
    trace.resolution = std::max(m_finestStep.value_or(1), m_coarsestRounding);
    if (m_fromConsole) {
        trace.title = "GPU trace from a console table";
        if (trace.operations.empty())
            refuse("It is a profiler's console table with no whole row of GPU work. Paste its rows "
                   "unwrapped, or open the profiler's own file.");
        if (m_fromNsys)
            m_builder.warn("A console table rounds sizes and cuts long names. The profiler's "
                           "SQLite file has them whole, and the host's calls too.");
    }
    return std::move(m_builder).finish();
}

} // namespace core
