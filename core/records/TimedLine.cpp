#include "core/records/TimedLine.h"

#include "core/input/Fields.h"

#include <fmt/format.h>

#include <charconv>

namespace core {
namespace {

constexpr std::string_view beforeType = R"({"type":")";
constexpr std::string_view beforeStart = R"(","start":)";
constexpr std::string_view beforeEnd = R"(,"end":)";
constexpr std::string_view beforeCorrelation = R"(,"correlation":)";

/// Takes `key` and its number from the front, if JSON allows the number and a field follows.
template <typename Number>
bool takeNumber(std::string_view& text, std::string_view key, Number& number)
{
    if (!text.starts_with(key))
        return false;
    text.remove_prefix(key.size());
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
    const auto digits = static_cast<std::size_t>(end - text.data());
    const bool isPlain = error == std::errc() && (text[0] > '0' || digits == 1);
    text.remove_prefix(digits);
    return isPlain && text.starts_with(',');
}

} // namespace

std::optional<TimedLine> TimedLine::of(std::string_view line)
{
    if (!line.starts_with(beforeType))
        return std::nullopt;
    line.remove_prefix(beforeType.size());
    TimedLine timed{line.substr(0, line.find('"'))};
    line.remove_prefix(timed.type.size());
    if (!takeNumber(line, beforeStart, timed.span.start) ||
        !takeNumber(line, beforeEnd, timed.span.end) ||
        !takeNumber(line, beforeCorrelation, timed.correlation) ||
        std::max(timed.span.start, timed.span.end) > Fields::largest)
        return std::nullopt;
    timed.rest = line;
    return timed;
}

void TimedLine::appendTo(std::string& text) const
{
    const auto addNumber = [&](std::string_view key, std::int64_t number) {
        const fmt::format_int digits(number);
        text.append(key).append(digits.data(), digits.size());
    };
    text.append(beforeType).append(type);
    addNumber(beforeStart, span.start);
    addNumber(beforeEnd, span.end);
    addNumber(beforeCorrelation, correlation);
    text.append(rest);
}

} // namespace core
