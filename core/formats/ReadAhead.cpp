#include "core/formats/ReadAhead.h"

#include "core/formats/Repeats.h"
#include "core/input/Lines.h"

namespace core {
namespace {

/// A damaged line is left for the reader, which knows its number.
bool readIfCommon(std::string_view line, LineParser& parser, TraceSection& records,
                  Repeats& repeats)
try {
    if (std::ssize(line) > longestLine)
        return false;
    if (repeats.add(line))
        return true;
    const std::optional<Fields> fields = parser.parse(line, true);
    if (!fields || !records.addIfCommon(fields->text("type"), *fields))
        return isBlankLine(line);
    repeats.learn();
    return true;
} catch (const Error&) {
    return false;
}

} // namespace

ReadAhead::ReadAhead(std::string lines)
{
    constexpr std::size_t mostStretches = 100;
    lines.reserve(lines.size() + simdjson::SIMDJSON_PADDING);
    text = std::make_unique<const std::string>(std::move(lines));
    LineParser parser;
    for (std::string_view rest = *text; !rest.empty();
         rest.remove_prefix(stretches.back().text.size())) {
        Stretch& stretch = stretches.emplace_back();
        Repeats repeats(stretch.records.builder());
        std::size_t end = 0;
        while (stretch.readBytes < rest.size()) {
            end = rest.find('\n', stretch.readBytes) + 1;
            if (!readIfCommon(rest.substr(stretch.readBytes, end - stretch.readBytes - 1), parser,
                              stretch.records, repeats))
                break;
            stretch.readBytes = end;
            ++stretch.lines;
        }
        stretch.text = stretches.size() < mostStretches ? rest.substr(0, end) : rest;
    }
}

} // namespace core
