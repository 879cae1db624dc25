#include "core/chart/summary/Comparison.h"

#include "core/engine/Profile.h"
#include "core/workload/Workload.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <set>

namespace core {
namespace {

constexpr double leastChange = 0.02;

std::vector<Attribute> settingsOf(const Trace& trace)
{
    std::vector<Attribute> settings;
    if (!trace.devices.empty())
        settings.push_back({"GPU", trace.devices.front().name});
    if (trace.run) {
        settings.push_back({"Workload", runTitle(*trace.run)});
        std::ranges::copy(describeSettings(*trace.run), std::back_inserter(settings));
    }
    return settings;
}

/// The same, with values that need no name beside them. The GPU comes last.
std::vector<Attribute> phrasesOf(const Trace& trace)
{
    std::vector<Attribute> phrases;
    if (const std::optional<Workload> workload = trace.run ? workloadOf(*trace.run) : std::nullopt;
        workload && trace.run) {
        phrases.push_back({"workload", workload->title});
        for (const Parameter& parameter : workload->parameters) {
            const auto given = trace.run->requested.values.find(parameter.key);
            if (given == trace.run->requested.values.end())
                continue;
            // "None" and "Default" say nothing by themselves.
            const std::string phrase = parameter.phrase(given->second);
            const bool isBare =
                given->second == Value(automatic) || given->second == Value("default");
            phrases.push_back({workload->title + ' ' + parameter.key,
                               given->second == Value("none") ? "no " + parameter.key
                               : isBare                       ? parameter.label + ": " + phrase
                                                              : phrase});
        }
    }
    const auto model = trace.models.begin();
    if (model != trace.models.end() && model->second->unedited)
        phrases.push_back(
            {"GPU", fmt::format("{}, {}", model->second->device.name, model->second->editsText())});
    else if (!trace.devices.empty())
        phrases.push_back({"GPU", model != trace.models.end() ? model->second->device.name
                                                              : trace.devices.front().name});
    phrases.push_back({"origin", std::string(originNames[trace.origin])});
    return phrases;
}

struct Compared {
    std::string name;
    double value;
    std::string text;
};

std::vector<Compared> quantitiesOf(const std::vector<Activity>& activities)
{
    std::vector<Compared> all;
    const auto addTime = [&](const char* name, Nanos time) {
        all.push_back({name, static_cast<double>(time), formatDuration(time)});
    };
    const auto sum = [&](auto figure) {
        Nanos total = 0;
        for (const Activity& activity : activities)
            total += std::invoke(figure, activity);
        return total;
    };
    addTime("GPU time", spanOf(activities).length());
    addTime("Kernels busy", sum(&Activity::kernelBusy));
    addTime("Copies busy", sum(&Activity::copyBusy));
    addTime("Copy beside kernel",
            sum([](const Activity& one) { return one.copyAndKernel.total(); }));
    const std::int64_t count =
        sum([](const Activity& one) { return std::reduce(one.counts.begin(), one.counts.end()); });
    all.push_back({"Operations", static_cast<double>(count), formatCount(count)});
    return all;
}

} // namespace

Comparison ownBaseline(const Trace& trace)
{
    return {trace.baseline, trace.baselineName};
}

Comparison chosenBaseline(const Trace& trace, std::shared_ptr<const Trace> baseline,
                          std::string_view name)
{
    std::string label = printable(name, 60);
    if (baseline->origin != trace.origin && !label.ends_with(originNames[baseline->origin]))
        label += fmt::format(" ({})", originNames[baseline->origin]);
    return {std::move(baseline), label, true};
}

Comparison forPhase(Comparison baseline, const Phases& phases, Index phase)
{
    if (!baseline.trace || phase == none)
        return baseline;
    const Phases others = findPhases(*baseline.trace);
    const bool areAlike =
        std::ranges::equal(phases.all, others.all, {}, &Phase::kind, &Phase::kind);
    const auto named = std::ranges::find(others.all, phases.all[phase].name, &Phase::name);
    const Index other = areAlike                    ? phase
                        : phase == phases.main      ? others.main
                        : named != others.all.end() ? static_cast<Index>(named - others.all.begin())
                                                    : none;
    if (other != none)
        baseline.operations = others.all[other].part.operations;
    return baseline;
}

std::vector<std::string> distinctNames(std::span<const Trace* const> traces,
                                       std::vector<std::string> ownNames)
{
    std::vector<std::vector<Attribute>> phrases(traces.size());
    std::ranges::transform(traces, phrases.begin(),
                           [](const Trace* trace) { return phrasesOf(*trace); });
    std::map<std::string, std::set<std::string>> values;
    for (const std::vector<Attribute>& own : phrases) {
        for (const auto& [key, phrase] : own)
            values[key].insert(phrase);
    }
    std::vector<std::string> names(traces.size());
    for (std::size_t i = 0; i < traces.size(); ++i) {
        for (const auto& [key, phrase] : phrases[i]) {
            if (values[key].size() > 1)
                names[i].append(names[i].empty() ? "" : " · ").append(phrase);
        }
    }
    for (std::size_t i = 0; i < names.size(); ++i) {
        if (!names[i].empty())
            ownNames[i] =
                std::ranges::count(names, names[i]) > 1 ? names[i] + " · " + ownNames[i] : names[i];
    }
    return ownNames;
}

std::vector<std::string> changedSettings(const Trace& before, const Trace& after)
{
    const std::vector<Attribute> old = settingsOf(before);
    std::vector<std::string> changes;
    for (const auto& [name, value] : settingsOf(after)) {
        const auto was = std::ranges::find(old, name, &Attribute::name);
        if (was == old.end() || was->value == value)
            continue;
        changes.push_back(fmt::format("{}: {} → {}", name, was->value, value));
        if (name == "Workload")
            break; // parameters of one name mean different things
    }
    return changes;
}

std::vector<std::string> changedFigures(const std::vector<Activity>& before,
                                        const std::vector<Activity>& after)
{
    const std::vector<Compared> old = quantitiesOf(before);
    const std::vector<Compared> now = quantitiesOf(after);
    std::vector<std::string> changes;
    for (std::size_t i = 0; i < now.size(); ++i) {
        const bool isCount = i + 1 == now.size();
        if (old[i].text != now[i].text &&
            (isCount || std::abs(now[i].value - old[i].value) >= leastChange * old[i].value))
            changes.push_back(fmt::format("{}: {} → {}", now[i].name, old[i].text, now[i].text));
    }
    return changes;
}

} // namespace core
