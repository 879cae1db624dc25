#pragma once

#include "core/base/Error.h"
#include "core/source/Script.h"
#include "core/workload/Workload.h"

#include <cmath>
#include <random>

namespace test {

/// A choice is drawn evenly. A number is a slider's round value or any value on a logarithmic
/// scale, as often one as the other; where it can be automatic, it is so one time in three.
inline core::Value randomValue(const core::Parameter& parameter, std::mt19937& random)
{
    const auto any = [&](const auto& items) { return items[random() % items.size()]; };
    if (parameter.type == core::ParameterType::Choice)
        return any(parameter.choices).id;
    if (!parameter.automaticMeaning.empty() && random() % 3 == 0)
        return core::automatic;
    if (random() % 2 == 0)
        return any(parameter.stops());
    std::uniform_real_distribution logs(std::log(parameter.minimum), std::log(parameter.maximum));
    return std::llround(std::exp(logs(random)));
}

/// Draws until the settings go together and their code keeps within the two limits.
inline core::Settings randomSettings(const core::Workload& workload, const core::Device& device,
                                     std::mt19937& random, std::int64_t mostCalls,
                                     std::int64_t mostBytes)
{
    while (true) {
        core::Settings settings;
        for (const core::Parameter& parameter : workload.parameters)
            settings.values[parameter.key] = randomValue(parameter, random);
        try {
            settings = workload.validated(settings);
        } catch (const core::Error&) {
            continue;
        }
        const core::Script script = unroll(workload.code(workload.resolve(settings, device)),
                                           {.cutAfter = static_cast<std::size_t>(mostCalls)});
        std::int64_t bytes = 0;
        for (const core::Buffer& buffer : script.memory)
            bytes += buffer.bytes();
        std::int64_t calls = 0;
        script.forEachCall([&](const core::Call&) { ++calls; });
        if (bytes <= mostBytes && calls <= mostCalls)
            return settings;
    }
}

} // namespace test
