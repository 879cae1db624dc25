#include "core/workload/Parameter.h"

#include "core/base/Error.h"
#include "core/base/Units.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

namespace core {

namespace {

/// "5.7", "5.7 GB/s" or "500 MB/s".
std::optional<std::int64_t> parseSpeed(std::string_view text)
{
    const auto bytes = text.ends_with("B/s") ? parseBytes(text.substr(0, text.size() - 2))
                                             : parseBytes(std::string(text) + "GB");
    return bytes ? std::optional(*bytes / 1'000'000) : std::nullopt;
}

std::optional<std::int64_t> parseNumber(const Parameter& parameter, std::string_view text)
{
    switch (parameter.type) {
    case ParameterType::Bytes: return parseBytes(text);
    case ParameterType::Speed: return parseSpeed(text);
    case ParameterType::Percent: return parseCount(text.substr(0, text.find_first_of(" %")));
    // A bare 3 is more likely meant as milliseconds than as nanoseconds.
    case ParameterType::Time: return text.ends_with('s') ? parseDuration(text) : std::nullopt;
    case ParameterType::Decimal: return parseBytes(std::string(text) + "MB");
    case ParameterType::Count:
    case ParameterType::Choice: break;
    }
    return parseCount(parameter.unit.empty() ? text
                                             : text.substr(0, text.find(' ' + parameter.unit)));
}

} // namespace

bool Parameter::allows(const Value& value) const
{
    if (const auto* number = std::get_if<std::int64_t>(&value))
        return type != ParameterType::Choice && *number >= minimum && *number <= maximum;
    const auto& id = std::get<std::string>(value);
    return id == automatic ? !automaticMeaning.empty()
                           : std::ranges::find(choices, id, &Choice::id) != choices.end();
}

Value Parameter::parse(std::string_view text) const
{
    if (Value word = std::string(text == automaticMeaning ? automatic : text); allows(word))
        return word;
    const auto number = parseNumber(*this, text);
    if (number && allows(*number))
        return *number - *number % multiple;
    const char* example = type == ParameterType::Bytes  ? ", written like 256MiB, 1.5GB or 4096"
                          : type == ParameterType::Time ? ", written like 3ms"
                                                        : "";
    throw Error(Fault::BadInput, fmt::format("'{}' is not a value for {}. Use {}{}.",
                                             printable(text, 40), key, validValues(), example));
}

std::string Parameter::format(const Value& value) const
{
    if (const auto* number = std::get_if<std::int64_t>(&value)) {
        // A scenario's sizes are often round in decimal.
        if (type == ParameterType::Bytes)
            return suggested.empty() ? formatBytes(*number) : formatRoundBytes(*number);
        if (type == ParameterType::Time)
            return formatDuration(*number);
        if (type == ParameterType::Decimal)
            return fmt::format("{}", static_cast<double>(*number) / decimalScale);
        if (type == ParameterType::Speed)
            return formatBandwidth(static_cast<double>(*number) / 1000);
        if (type == ParameterType::Percent)
            return formatCount(*number) + '%';
        return unit.empty() ? formatCount(*number) : formatCount(*number, unit);
    }
    const auto& id = std::get<std::string>(value);
    if (id == automatic)
        return automaticMeaning;
    const auto choice = std::ranges::find(choices, id, &Choice::id);
    return choice == choices.end() ? printable(id, 40) : choice->label;
}

std::string Parameter::phrase(const Value& value) const
{
    const auto* number = std::get_if<std::int64_t>(&value);
    if (!suggested.empty())
        return key + " = " + format(value);
    if (number == nullptr || type != ParameterType::Count || !unit.empty())
        return format(value);
    // A count without a unit has a plural noun for its label.
    std::string noun = label.substr(0, label.size() - 1);
    noun[0] = static_cast<char>(std::tolower(noun[0]));
    return formatCount(*number, noun);
}

std::string Parameter::validValues() const
{
    if (!suggested.empty())
        return type == ParameterType::Bytes     ? "a size"
               : type == ParameterType::Time    ? "a time"
               : type == ParameterType::Percent ? "a whole percentage"
               : type == ParameterType::Count   ? "a whole number from 0"
                                                : "a number from 0";
    if (type != ParameterType::Choice) {
        return fmt::format("{} to {}{}", format(minimum), format(maximum),
                           automaticMeaning.empty() ? "" : ", or auto");
    }
    std::string list;
    for (const Choice& choice : choices)
        list += (list.empty() ? "" : &choice == &choices.back() ? " or " : ", ") + choice.id;
    return list;
}

std::vector<Value> Parameter::stops() const
{
    if (type == ParameterType::Choice) {
        std::vector<Value> all(choices.size());
        std::ranges::transform(choices, all.begin(), &Choice::id);
        return all;
    }
    std::set<std::int64_t> numbers{minimum, maximum};
    if (const auto* number = std::get_if<std::int64_t>(&initial))
        numbers.insert(*number);
    if (!suggested.empty()) {
        numbers.erase(minimum);
        numbers.erase(maximum);
        numbers.insert(suggested.begin(), suggested.end());
        return {numbers.begin(), numbers.end()};
    }
    // Amounts of work read best in decimal; streams, blocks and bytes in powers of two.
    const bool decimal = type != ParameterType::Bytes && maximum % 1000 == 0;
    for (std::int64_t power = 1; power < maximum; power *= decimal ? 10 : 2) {
        numbers.insert(power);
        if (decimal)
            numbers.insert({2 * power, 5 * power});
        else if (maximum <= 64)
            numbers.insert(3 * power);
    }
    if (type == ParameterType::Speed)
        numbers.insert({3000, 4000, 6000, 8000, 12'000, 16'000, 25'000, 32'000, 40'000, 64'000});
    for (std::int64_t share = 5; type == ParameterType::Percent && share < 200; share += 5)
        numbers.insert(share);
    std::vector<Value> values;
    if (!automaticMeaning.empty())
        values.emplace_back(automatic);
    for (const std::int64_t number : numbers) {
        if (number >= minimum && number <= maximum && number % multiple == 0)
            values.emplace_back(number);
    }
    return values;
}

Parameter choiceParameter(std::string key, std::string label, std::string help,
                          std::vector<Choice> choices)
{
    return {.key = std::move(key),
            .label = std::move(label),
            .help = std::move(help),
            .type = ParameterType::Choice,
            .initial = choices.front().id,
            .choices = std::move(choices)};
}

} // namespace core
