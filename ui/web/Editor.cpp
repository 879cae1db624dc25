#include "ui/web/Editor.h"

#include "core/scenario/Assist.h"
#include "core/workload/Prediction.h"
#include "core/workload/ScenarioWorkload.h"
#include "ui/web/ChartJson.h"

#include <nlohmann/json.hpp>

namespace web {

using core::Json;

Json templatesJson()
{
    Json list = Json::array();
    for (const auto& [title, text] : core::scenario::templates())
        list.push_back({{"text", title}, {"argument", text}});
    return list;
}

core::Trace predictText(const Json& request, const core::Profile& profile, Json& reply)
{
    const core::Workload workload = core::scenarioWorkload(request.at("text"), "Scenario");
    core::Settings settings = workload.defaults();
    if (const std::string set = request.value("set", ""); !set.empty()) {
        const std::string key = set.substr(0, set.find('='));
        settings = settings.with(key, workload.parameter(key).parse(set.substr(set.find('=') + 1)));
        reply["text"] = scenarioText(workload, settings);
    }
    core::Trace trace = predict(workload, settings, profile);
    reply["params"] = Json::array();
    for (const core::Parameter& parameter : workload.parameters)
        reply["params"].push_back(
            sliderJson(parameter, settings.values.at(parameter.key), parameter.key + '='));
    return trace;
}

} // namespace web
