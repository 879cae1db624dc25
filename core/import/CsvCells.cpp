#include "core/import/CsvCells.h"

#include <csv.h>
#include <fmt/format.h>

#include <algorithm>

namespace core {
namespace {

/// Whether the marks in `digits` could all be thousands separators.
bool isGrouped(std::string_view digits, char mark)
{
    const std::size_t first = digits.find(mark);
    if (first == 0 || first > 3 || digits[0] == '0' || (digits.size() - first) % 4 != 0)
        return false;
    for (std::size_t i = first; i < digits.size(); ++i) {
        if ((i - first) % 4 == 0 ? digits[i] != mark
                                 : std::isdigit(static_cast<unsigned char>(digits[i])) == 0)
            return false;
    }
    return true;
}

} // namespace

bool forEachRow(std::string_view text, char delimiter,
                const std::function<bool(const Cells&)>& visit)
{
    // An exception must not pass through the C library, so its callbacks only collect.
    std::vector<Cells> rows(1);
    const auto addCell = [](void* bytes, std::size_t size, void* all) {
        static_cast<std::vector<Cells>*>(all)->back().emplace_back(
            size > 0 ? static_cast<const char*>(bytes) : "", size);
    };
    const auto endRow = [](int, void* all) {
        static_cast<std::vector<Cells>*>(all)->emplace_back();
    };
    csv_parser parser{};
    csv_init(&parser, 0);
    const std::unique_ptr<csv_parser, void (*)(csv_parser*)> owner(&parser, csv_free);
    csv_set_delim(&parser, static_cast<unsigned char>(delimiter));
    csv_set_blk_size(&parser, 64 * KiB);
    csv_set_space_func(&parser, [](unsigned char c) { return c == ' ' ? 1 : 0; });

    bool whole = true;
    for (std::size_t at = 0; at < text.size(); at += 64 * KiB) {
        const std::string_view piece = text.substr(at, 64 * KiB);
        csv_parse(&parser, piece.data(), piece.size(), addCell, endRow, &rows);
        if (csv_get_buffer_size(&parser) > MiB || rows.back().size() > 10'000)
            refuse("It is CSV with a row over the limit of 1 MiB or 10,000 cells. Check it for a "
                   "stray quotation mark.");
        if (at + piece.size() == text.size()) {
            csv_set_opts(&parser, CSV_STRICT | CSV_STRICT_FINI);
            whole = csv_fini(&parser, addCell, endRow, &rows) == 0;
        }
        if (!std::all_of(rows.begin(), rows.end() - 1, visit))
            break;
        rows.erase(rows.begin(), rows.end() - 1);
    }
    return whole;
}

void NumberStyle::observe(std::string_view cell)
{
    const std::size_t last = cell.find_last_of(".,");
    if (last != std::string_view::npos && !isGrouped(cell, cell[last]) &&
        cell.find(cell[last]) == last)
        (cell[last] == '.' ? m_point : m_comma) = true;
}

std::string NumberStyle::plain(std::string_view cell, bool whole) const
{
    std::string text(cell);
    // Spaces of any width and apostrophes are only ever grouping.
    std::erase_if(text, [](char c) { return c == ' ' || c == '\'' || (c & 0x80) != 0; });
    const std::size_t last = text.find_last_of(".,");
    if (last == std::string::npos)
        return text;
    const char mark = text[last];
    const char other = mark == '.' ? ',' : '.';
    const bool couldGroup = isGrouped(text, mark);
    if (couldGroup && whole) {
        std::erase(text, mark);
        return text;
    }
    const bool agrees = mark == '.' ? m_point && !m_comma : m_comma && !m_point;
    const bool groupsRightly = text.find(other) == std::string::npos ||
                               isGrouped(std::string_view(text).substr(0, last), other);
    if (text.find(mark) != last || !groupsRightly || (couldGroup && !agrees)) {
        refuse(fmt::format("'{}' may have a decimal mark or thousands separators, as happens when "
                           "a spreadsheet with other "
                           "regional settings opens the file",
                           printable(cell, 40)));
    }
    text[last] = '\1';
    std::erase(text, other);
    std::ranges::replace(text, '\1', '.');
    return text;
}

} // namespace core
