#include "core/workload/Workload.h"

#include "core/base/Error.h"
#include "core/trace/Activity.h"
#include "core/workload/ScenarioWorkload.h"

#include <fmt/ranges.h>

#include <algorithm>

namespace core {
namespace {

template <typename Item>
std::string listOf(const std::vector<Item>& items, std::string Item::* name)
{
    std::string list;
    for (const Item& item : items)
        list += (list.empty() ? "" : ", ") + item.*name;
    return list;
}

std::string plainText(const Value& value)
{
    return std::visit([](const auto& held) { return fmt::to_string(held); }, value);
}

} // namespace

Settings onOneStream(const Settings& settings)
{
    return settings.with("streams", 1);
}

std::string Workload::recordingName(const Example& example) const
{
    return id + (example.name.empty() ? "" : "-") + example.name + ".sstrace.gz";
}

Settings Workload::defaults() const
{
    Settings settings;
    for (const Parameter& declared : parameters)
        settings.values[declared.key] = declared.initial;
    return settings;
}

const Parameter& Workload::parameter(std::string_view key) const
{
    const auto found = std::ranges::find(parameters, key, &Parameter::key);
    if (found == parameters.end()) {
        throw Error(Fault::BadInput,
                    fmt::format("{} has no parameter '{}'. It has{}{}.",
                                isScenario() ? "The scenario" : "The workload " + id,
                                printable(key, 40), parameters.empty() ? " no 'param' line" : ": ",
                                listOf(parameters, &Parameter::key)));
    }
    return *found;
}

Settings Workload::validated(const Settings& given) const
{
    Settings settings = defaults();
    for (const auto& [key, value] : given.values) {
        // The text of a time or a decimal is not the number that holds it.
        const bool isRead = isScenario() && parameter(key).allows(value);
        settings.values[key] = isRead ? value : parameter(key).parse(plainText(value));
    }
    refuseConflicts(settings);
    return settings;
}

const Example* Workload::exampleWith(const Settings& settings) const
{
    const auto found = std::ranges::find(
        examples, settings, [&](const Example& one) { return validated(one.settings); });
    return found == examples.end() ? nullptr : &*found;
}

const Workload* findWorkload(std::string_view id)
{
    const auto found = std::ranges::find(workloads(), id, &Workload::id);
    return found == workloads().end() ? nullptr : &*found;
}

std::optional<Workload> workloadOf(const RunInfo& run)
try {
    if (const Workload* known = findWorkload(run.workload))
        return *known;
    return run.workload == scenarioId ? std::optional(scenarioWorkload(run.scenario, run.title))
                                      : std::nullopt;
} catch (const TextError&) {
    // It uses what a later release added.
    return std::nullopt;
}

const Workload& workload(std::string_view id)
{
    if (const Workload* found = findWorkload(id))
        return *found;
    throw Error(Fault::BadInput,
                fmt::format("There is no workload '{}'. Choose from: {}.", printable(id, 40),
                            listOf(workloads(), &Workload::id)));
}

void addMetrics(const Workload& workload, Trace& trace)
{
    const std::vector<Activity> activities = analyse(trace);
    if (activities.empty() || !trace.run)
        return;
    const Activity& gpu = activities.front();
    trace.run->metrics = workload.measure(trace.run->parameters,
                                          {trace.run->untraced, gpu.span.length(),
                                           std::max(gpu.uploadBusy, gpu.downloadBusy),
                                           gpu.kernelsAtOnce, trace.origin == Origin::Predicted});
}

std::string runTitle(const RunInfo& run)
{
    const Workload* known = findWorkload(run.workload);
    return known != nullptr ? known->title : run.title.empty() ? run.workload : run.title;
}

std::string runLabel(const RunInfo& run)
{
    const std::optional<Workload> known = workloadOf(run);
    if (!known || known->parameters.empty())
        return runTitle(run);
    std::vector<std::string> parts;
    for (const Parameter& parameter : known->parameters) {
        const auto given = run.requested.values.find(parameter.key);
        if (given == run.requested.values.end() ||
            (given->second == parameter.initial && !parts.empty() && !known->isScenario()))
            continue;
        parts.push_back(parameter.phrase(given->second));
    }
    return fmt::format("{}", fmt::join(parts, " · "));
}

std::vector<Attribute> describeSettings(const RunInfo& run)
{
    std::vector<Attribute> described;
    auto rest = run.parameters.values;
    if (const std::optional<Workload> known = workloadOf(run)) {
        for (const Parameter& parameter : known->parameters) {
            if (const auto entry = rest.extract(parameter.key))
                described.push_back({parameter.label, parameter.format(entry.mapped())});
        }
    }
    for (const auto& [key, value] : rest)
        described.push_back({key, plainText(value)});
    return described;
}

std::string settingsLine(const RunInfo& run)
{
    std::string line;
    for (const auto& [name, value] : describeSettings(run)) {
        if (value != "None")
            line += fmt::format("{}{}: {}", line.empty() ? "" : " · ", name, value);
    }
    return line;
}

} // namespace core
