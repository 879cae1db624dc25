#include "core/records/Json.h"

#include "core/records/DeviceFields.h"

#include <nlohmann/json.hpp>

namespace core {
namespace {

template <typename Type>
Json orNull(const std::optional<Type>& value)
{
    return value ? Json(*value) : Json();
}

} // namespace

Json toJson(const Device& device)
{
    Json json{{"index", device.index}};
    for (const auto& [key, field] : deviceTexts)
        json[key] = device.*field;
    for (const auto& [key, field] : deviceCounts) {
        // Only some imports know these two, and files of format 1.0 lack them.
        const bool isRare = field == &Device::blocksPerMultiprocessor ||
                            field == &Device::sharedBytesPerMultiprocessor;
        if (device.*field || !isRare)
            json[key] = orNull(device.*field);
    }
    for (const auto& [key, field] : deviceFlags)
        json[key] = orNull(device.*field);
    if (!device.identity.empty())
        json["identity"] = device.identity;
    if (device.rates.upload > 0 && device.rates.download > 0) {
        for (const auto& [key, field] : rateFields)
            if (device.rates.*field > 0)
                json["rates"][key] = device.rates.*field;
    }
    json["attributes"] = Json::array();
    for (const Attribute& attribute : device.attributes)
        json["attributes"].push_back({{"name", attribute.name}, {"value", attribute.value}});
    return json;
}

Json toJson(const Settings& settings)
{
    Json json = Json::object();
    for (const auto& [key, value] : settings.values)
        json[key] = std::visit([](const auto& held) { return Json(held); }, value);
    return json;
}

Json toJson(const RunInfo& run)
{
    Json metrics = Json::object();
    for (const Metric& metric : run.metrics)
        metrics[metric.key] = {
            {"value", metric.value}, {"text", metric.text}, {"caption", metric.caption}};

    Json json{{"workload", run.workload},
              {"parameters", toJson(run.parameters)},
              {"requested", toJson(run.requested)},
              {"verified", run.verdict ? Json(run.verdict->correct) : Json()},
              {"check", run.verdict ? run.verdict->detail : ""},
              {"traced_ns", run.traced},
              {"untraced_ns", run.untraced},
              {"repetitions_ns", run.spans},
              {"metrics", metrics}};
    if (!run.scenario.empty())
        json.update({{"scenario", run.scenario}, {"title", run.title}});
    return json;
}

std::string recordLine(std::string_view type, const Json& fields)
{
    Json record{{"type", type}};
    record.update(fields);
    return jsonText(record) + '\n';
}

std::string jsonText(const Json& value, int indent)
{
    return value.dump(indent, ' ', false, Json::error_handler_t::replace);
}

} // namespace core
