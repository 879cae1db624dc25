#pragma once

#include "core/base/Error.h"
#include "core/workload/Workload.h"

#include <utility>

namespace test {

/// Small settings that divide nothing evenly.
inline core::Settings oddSizes(const core::Workload& workload)
{
    const std::map<std::string, core::Value> odd{
        {"streams", 3}, {"chunks", 5}, {"size", 1'000'004}, {"work", 37},  {"repeats", 33},
        {"block", 96},  {"grid", 7},   {"launches", 101},   {"batch", 67}, {"length", 105},
        {"count", 3},   {"blocks", 5}, {"kernels", 3}};
    core::Settings settings = workload.defaults();
    for (auto& [key, value] : settings.values)
        value = odd.contains(key) ? odd.at(key) : value;
    return settings;
}

/// Every allowed combination of the workload's choices, at odd sizes.
inline std::vector<core::Settings> everyVariant(const core::Workload& workload)
{
    std::vector<core::Settings> all{oddSizes(workload)};
    for (const core::Parameter& parameter : workload.parameters) {
        if (parameter.choices.empty())
            continue;
        const std::vector<core::Settings> before = std::exchange(all, {});
        for (const core::Choice& choice : parameter.choices) {
            for (const core::Settings& settings : before)
                all.push_back(settings.with(parameter.key, choice.id));
        }
    }
    std::erase_if(all, [&](const core::Settings& settings) {
        try {
            workload.refuseConflicts(settings);
        } catch (const core::Error&) {
            return true;
        }
        return false;
    });
    return all;
}

} // namespace test
