#include "core/source/HostCode.h"

#include <algorithm>
#include <fmt/format.h>

namespace core {

std::string Remark::sentence() const
{
    return fmt::format("Line {}, column {}: {}", where.line + 1, column + 1, text);
}

Remark HostCode::remark(Where where, std::string text) const
{
    return {where, where.line < lines.size() ? columnOf(lines[where.line], where.from) : 0,
            std::move(text)};
}

void HostCode::fail(Where where, std::string text) const
{
    throw TextError(remark(where, std::move(text)));
}

std::vector<std::string> splitLines(std::string_view text)
{
    if (text.starts_with("\xEF\xBB\xBF"))
        text.remove_prefix(3);
    std::vector<std::string> lines;
    for (std::size_t end = 0; (end = text.find_first_of("\r\n")) != std::string_view::npos;) {
        lines.emplace_back(text.substr(0, end));
        text.remove_prefix(end + (text.substr(end).starts_with("\r\n") ? 2 : 1));
    }
    if (!text.empty())
        lines.emplace_back(text);
    return lines;
}

std::string joinLines(const std::vector<std::string>& lines)
{
    std::string text;
    for (const std::string& line : lines)
        text.append(line).append(1, '\n');
    return text;
}

Index columnOf(std::string_view line, Index bytes)
{
    return static_cast<Index>(
        std::ranges::count_if(line.substr(0, bytes), [](char c) { return (c & 0xC0) != 0x80; }));
}

} // namespace core
