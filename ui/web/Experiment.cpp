#include "ui/web/Experiment.h"

#include "core/calibration/ProfileFacts.h"
#include "core/sweep/SweepAdvice.h"
#include "core/workload/Prediction.h"
#include "ui/web/ChartJson.h"

#include <nlohmann/json.hpp>

namespace web {
namespace {

std::pair<const core::Workload&, core::Settings> experimentOf(const core::Json& request)
{
    const core::Workload& workload = core::workload(request.at("workload").get<std::string>());
    core::Settings given;
    for (const auto& [key, text] : request.at("settings").get<std::map<std::string, std::string>>())
        given.values[key] = workload.parameter(key).parse(text);
    return {workload, workload.validated(given)};
}

} // namespace

core::Json workloadsJson()
{
    core::Json list = core::Json::array();
    for (const core::Workload& workload : core::workloads())
        list.push_back({{"text", workload.title}, {"argument", workload.id}});
    return list;
}

core::Trace predictExperiment(const core::Json& request, const core::Profile& profile,
                              core::Json& reply)
{
    const auto [workload, settings] = experimentOf(request);
    reply["text"] = workload.question;
    for (const core::Parameter& parameter : workload.parameters) {
        reply["params"].push_back(sliderJson(parameter, settings.values.at(parameter.key), ""));
        reply["params"].back()["key"] = parameter.key;
    }
    reply["device"].push_back(core::Json::array({profile.label(), deviceOutline(profile.device)}));
    for (const auto& [pair, answer, reason] : whatCanOverlap(profile.device))
        reply["device"].push_back(
            core::Json::array({std::string(pair).append(": ").append(answer), reason}));
    for (const auto& [name, value] : profileFigures(profile))
        reply["device"].push_back(core::Json::array({name, value}));
    return predict(workload, settings, profile);
}

core::Json sweepExperiment(const core::Json& request, const core::Profile& profile)
{
    const auto [workload, settings] = experimentOf(request);
    const core::Parameter& varied = workload.parameter(request.at("vary").get<std::string>());
    core::Sweep sweep =
        planSweep(workload, settings, {sweepAxis(workload, varied.key, usualSweepValues(varied))});
    runSweep(sweep, profile, {});
    core::Json points = core::Json::array();
    for (const core::SweepPoint& point : sweep.points)
        points.push_back({{"label", sweep.label(point)},
                          {"time", point.counts() ? point.time : 0},
                          {"text", point.wrong      ? "a wrong result"
                                   : point.counts() ? core::formatDuration(point.time)
                                                    : point.refusal}});
    return {{"points", points}, {"advice", sweepAdvice(sweep, profile)}};
}

} // namespace web
