#include "core/workload/ScenarioWorkload.h"

#include "core/scenario/Quantities.h"
#include "core/scenario/Rewrite.h"

#include <cmath>
#include <fmt/format.h>

namespace core {
namespace {

/// Round values for a slider, from a sixteenth of the param's to sixteen times it.
std::vector<std::int64_t> stopsAround(const Parameter& parameter, std::int64_t value)
{
    std::vector<std::int64_t> stops;
    if (parameter.type == ParameterType::Percent) {
        for (std::int64_t share = 5; share <= 100; share += 5)
            stops.push_back(share);
        return stops;
    }
    for (std::int64_t count = 1;
         parameter.type == ParameterType::Count && value <= 64 && count <= 16; ++count)
        stops.push_back(count);
    for (std::int64_t tenth = 1; tenth <= 16 * value; tenth *= 10) {
        for (const std::int64_t digits : {10, 12, 16, 20, 24, 32, 40, 50, 64, 80}) {
            if (const std::int64_t stop = digits * tenth / 10;
                stop * 16 >= value && stop <= 16 * value)
                stops.push_back(stop);
        }
    }
    return stops;
}

Parameter parameterOf(const Statement& param, const HostCode& text)
{
    const Quantity value = evaluate(param.amount, {}, text);
    if (value.value < 0 || (!value.isPlain() && !value.isSize() && !value.isTime()))
        text.fail(param.amount.where,
                  "expected a number from 0 up, a size or a time. Use 'let' for anything else.");
    const auto isWhole = [](double number) { return std::abs(number - std::round(number)) < 1e-9; };
    const bool isPercent =
        param.amount.unit != nullptr && value.isPlain() && isWhole(value.value * 100);
    const ParameterType type = value.isSize()         ? ParameterType::Bytes
                               : value.isTime()       ? ParameterType::Time
                               : isPercent            ? ParameterType::Percent
                               : isWhole(value.value) ? ParameterType::Count
                                                      : ParameterType::Decimal;
    const double scale = type == ParameterType::Percent   ? 100
                         : type == ParameterType::Decimal ? decimalScale
                                                          : 1;
    constexpr double largest = 1e15;
    const std::int64_t initial = std::llround(std::min(value.value * scale, largest));
    Parameter parameter{.key = param.name.base,
                        .label = param.name.base,
                        .help = fmt::format("The param in line {}.", param.where.line + 1),
                        .type = type,
                        .initial = initial,
                        .minimum = 0,
                        .maximum = static_cast<std::int64_t>(largest)};
    parameter.suggested = stopsAround(parameter, std::max<std::int64_t>(initial, 1));
    return parameter;
}

std::string valueText(ParameterType type, std::int64_t value)
{
    const auto number = static_cast<double>(value);
    switch (type) {
    case ParameterType::Bytes: return scenario::exactText({number, 1});
    case ParameterType::Time: return scenario::exactText({number, 0, 1});
    case ParameterType::Percent: return fmt::format("{}%", value);
    case ParameterType::Decimal: return fmt::format("{:#}", number / decimalScale);
    case ParameterType::Count:
    case ParameterType::Choice:
    case ParameterType::Speed: break;
    }
    return std::to_string(value);
}

/// SharedBuffers.h says why they are zeros.
Verdict checkZeros(const Settings&, const Results& results)
{
    if (!std::ranges::all_of(results.buffers | std::views::join,
                             [](std::byte one) { return one == std::byte(); }))
        return {false, "A kernel did not run to its end, or a copy did not arrive."};
    return {true, "Every kernel ran to its end, and the largest copy to each buffer arrived."};
}

} // namespace

Workload scenarioWorkload(std::string text, std::string title)
{
    const HostCode parsed = scenario::parse(text);
    Workload made{.id = scenarioId,
                  .title = std::move(title),
                  .question = {},
                  .parameters = {},
                  .scenario = std::move(text)};
    made.baseline = {.settings = [](const Settings& same) { return same; },
                     .sharesOneStream = true};
    made.check = checkZeros;
    for (const Statement& statement : parsed.statements) {
        if (statement.construct == Construct::Param)
            made.parameters.push_back(parameterOf(statement, parsed));
    }
    made.code = [bare = made](const Settings& settings) {
        return scenario::parse(scenarioText(bare, settings));
    };
    return made;
}

std::string scenarioText(const Workload& workload, const Settings& settings)
{
    std::map<std::string, std::string> values;
    for (const Parameter& parameter : workload.parameters) {
        const auto given = settings.values.find(parameter.key);
        if (given != settings.values.end() && given->second != parameter.initial)
            values[parameter.key] = valueText(parameter.type, settings.number(parameter.key));
    }
    return values.empty() ? workload.scenario : scenario::withParams(workload.scenario, values);
}

} // namespace core
