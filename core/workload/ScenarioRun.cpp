#include "core/workload/ScenarioRun.h"

#include "core/engine/Ideal.h"
#include "core/engine/SimulatedTrace.h"
#include "core/scenario/CudaSource.h"
#include "core/scenario/Formula.h"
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

Parameter parameterOf(const scenario::Statement& param, const scenario::Scenario& text)
{
    const scenario::Quantity value = evaluate(param.amount, {}, text);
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

/// Only the sizes and the order of the calls matter for matching, so rough costs will do.
scenario::Lowered loweredLike(const Trace& trace, const scenario::Script& script)
{
    Profile rough = idealProfile();
    if (!trace.devices.empty() && trace.devices.front().rates.measured()) {
        rough.device.rates = trace.devices.front().rates;
        rough.hardware.multiprocessors = hardwareOf(trace.devices.front()).multiprocessors;
    }
    scenario::Lowered lowered = lower(script, rough);
    play(lowered, rough);
    return lowered;
}

std::string fileOf(const RunInfo& run)
{
    return run.title.ends_with(".streams") ? run.title : "";
}

std::string valueText(ParameterType type, std::int64_t value)
{
    const auto number = static_cast<double>(value);
    switch (type) {
    case ParameterType::Bytes: return scenario::exactText({number, 1});
    case ParameterType::Time: return scenario::exactText({number, 0, 1});
    case ParameterType::Percent: return fmt::format("{}%", value);
    case ParameterType::Decimal: return fmt::format("{:#}", number / decimalScale);
    default: return std::to_string(value);
    }
}

} // namespace

Workload scenarioWorkload(std::string text, std::string title)
{
    const scenario::Scenario parsed = scenario::parse(text);
    Workload made{.id = scenarioId,
                  .title = std::move(title),
                  .question = {},
                  .parameters = {},
                  .scenario = std::move(text)};
    made.baseline.sharesOneStream = true;
    for (const scenario::Statement& statement : parsed.statements) {
        if (statement.verb == scenario::Verb::Param)
            made.parameters.push_back(parameterOf(statement, parsed));
    }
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

ScenarioRun::ScenarioRun(const Workload& workload, const Settings& settings, double longest)
    : m_info{.workload = scenarioId,
             .requested = settings,
             .parameters = settings,
             .scenario = scenarioText(workload, settings),
             .title = workload.title},
      m_scenario(scenario::parse(m_info.scenario)),
      m_script(unroll(m_scenario, longest)),
      m_baseline(inOneStream(m_script))
{
}

void ScenarioRun::check(const Device& device, const FreeMemory& free) const
{
    const auto checkKernel = [&](const scenario::Order& order) {
        if (device.kernelTimeLimit.value_or(false) && order.verb == scenario::Verb::Kernel &&
            order.time > longestKernelWithDisplay)
            m_scenario.fail(
                order.where,
                fmt::format("this GPU also drives a display, so kernels are limited to {}.",
                            formatDuration(longestKernelWithDisplay)));
    };
    std::ranges::for_each(m_script.orders, checkKernel);
    for (const scenario::Graph& graph : m_script.graphs)
        std::ranges::for_each(graph.nodes, checkKernel);

    const scenario::BufferSizes sizes = bufferSizes(m_script, device.rates);
    for (const auto& [fault, kind, needed, available] :
         {std::tuple(Fault::GpuMemory, "GPU", sizes.onGpu(), free.gpu),
          {Fault::HostMemory, "host", sizes.onHost(), free.host}}) {
        if (needed > static_cast<double>(available))
            throw Error(fault, fmt::format("This scenario needs {} of {} memory, and {} is free. "
                                           "Make its largest copies and allocations smaller.",
                                           formatBytes(std::llround(needed)), kind,
                                           formatBytes(available)));
    }
}

Trace ScenarioRun::predictScript(const scenario::Script& script, const Profile& profile) const
{
    scenario::Lowered lowered = lower(script, profile);
    const Timeline timeline = play(lowered, profile);
    Bars bars(lowered.program);
    Trace trace = traceOf(lowered.program, timeline, {&profile, 1}, &bars);
    scenario::label(trace, m_scenario, script, lowered, bars, fileOf(m_info));
    RunInfo& run = trace.run.emplace(m_info);
    if (!profile.hardware.isIdeal) {
        run.traced = std::llround(timeline.byEvents(profile.traced));
        run.untraced = std::llround(
            simulate(lowered.program, profile, Tracing::Off).byEvents(profile.untraced));
    }
    return trace;
}

Trace ScenarioRun::predict(const Profile& profile, const Progress& progress) const
{
    Trace trace = predictScript(m_script, profile);
    progress.report(0.6, "Predicting");
    complete(trace, predictScript(m_baseline, profile), profile.device.rates);
    return trace;
}

void ScenarioRun::label(Trace& measured, const scenario::Script& script,
                        const scenario::Correspondence& seen) const
{
    const scenario::Lowered lowered = loweredLike(measured, script);
    const Bars bars = matchMeasured(measured, script, lowered, seen);
    scenario::label(measured, m_scenario, script, lowered, bars, fileOf(m_info));
    core::attachFlow(measured, lowered.program, bars);
}

void ScenarioRun::attachFlow(Trace& saved) const
{
    const scenario::Lowered lowered = loweredLike(saved, m_script);
    if (const std::optional<Bars> bars = matchLabelled(saved, m_script, lowered))
        core::attachFlow(saved, lowered.program, *bars);
}

void ScenarioRun::complete(Trace& trace, Trace baseline, const Rates& rates) const
{
    // The baseline's are the same, or are artefacts of putting all in one stream.
    baseline.warnings.clear();
    baseline.races.clear();
    baseline.flow.reset();
    baseline.scenario = {};
    trace.baseline = std::make_shared<const Trace>(std::move(baseline));
    trace.baselineName = Baseline().name;
    scenario::CudaSource source = cudaSource(m_scenario, m_script, rates);
    for (const Index call : indicesOf(trace.calls).all()) {
        if (const Index line = trace.scenario.calls[call].line; line != none)
            trace.calls[call].line = source.lineOf[line];
    }
    trace.code = std::move(source.lines);
}

} // namespace core
