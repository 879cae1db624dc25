#include "core/formats/Json.h"

#include "core/formats/Fields.h"

#include <nlohmann/json.hpp>

namespace core {
namespace {

template <typename Type>
using DeviceField = std::pair<const char*, Type Device::*>;

constexpr std::array<DeviceField<std::string>, 6> deviceTexts{
    {{"name", &Device::name},
     {"compute_capability", &Device::computeCapability},
     {"link", &Device::link},
     {"driver_version", &Device::driverVersion},
     {"runtime_version", &Device::runtimeVersion},
     {"unusable", &Device::unusable}}};
constexpr std::array<DeviceField<std::optional<std::int64_t>>, 4> deviceCounts{
    {{"multiprocessors", &Device::multiprocessors},
     {"threads_per_multiprocessor", &Device::threadsPerMultiprocessor},
     {"copy_engines", &Device::copyEngines},
     {"memory_bytes", &Device::memoryBytes}}};
constexpr std::array<DeviceField<std::optional<bool>>, 4> deviceFlags{
    {{"concurrent_kernels", &Device::concurrentKernels},
     {"integrated", &Device::integrated},
     {"maps_host_memory", &Device::mapsHostMemory},
     {"kernel_time_limit", &Device::kernelTimeLimit}}};
constexpr std::array<std::pair<const char*, double Rates::*>, 4> rateFields{
    {{"upload_bytes_per_ns", &Rates::upload},
     {"download_bytes_per_ns", &Rates::download},
     {"gpu_steps_per_ns", &Rates::gpuSteps},
     {"thread_steps_per_ns", &Rates::threadSteps}}};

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
    for (const auto& [key, field] : deviceCounts)
        json[key] = orNull(device.*field);
    for (const auto& [key, field] : deviceFlags)
        json[key] = orNull(device.*field);
    if (device.rates.measured()) {
        for (const auto& [key, field] : rateFields)
            json["rates"][key] = device.rates.*field;
    }
    json["attributes"] = Json::array();
    for (const Attribute& attribute : device.attributes)
        json["attributes"].push_back({{"name", attribute.name}, {"value", attribute.value}});
    return json;
}

Device deviceFrom(const Fields& fields)
{
    Device device{.index = static_cast<int>(fields.integer("index", 0, INT32_MAX).value_or(0))};
    for (const auto& [key, field] : deviceTexts)
        device.*field = printable(fields.text(key), 400);
    for (const auto& [key, field] : deviceCounts)
        device.*field = fields.integer(key);
    for (const auto& [key, field] : deviceFlags)
        device.*field = fields.flag(key);
    for (const auto& [key, field] : rateFields)
        device.rates.*field = fields.object("rates").real(key);
    for (const Fields& attribute : fields.objects("attributes")) {
        device.attributes.push_back(
            {printable(attribute.text("name")), printable(attribute.text("value"))});
    }
    return device;
}

Json toJson(const Settings& settings)
{
    Json json = Json::object();
    for (const auto& [key, value] : settings.values)
        json[key] = std::visit([](const auto& held) { return Json(held); }, value);
    return json;
}

Settings settingsFrom(const Fields& fields)
{
    Settings settings;
    for (const std::string_view key : fields.keys()) {
        settings.values[printable(key)] =
            fields.isText(key) ? Value(printable(fields.text(key))) : Value(fields.required(key));
    }
    return settings;
}

Json toJson(const RunInfo& run)
{
    Json metrics = Json::object();
    for (const Metric& metric : run.metrics)
        metrics[metric.key] = {
            {"value", metric.value}, {"text", metric.text}, {"caption", metric.caption}};

    return {{"workload", run.workload},
            {"parameters", toJson(run.parameters)},
            {"requested", toJson(run.requested)},
            {"verified", run.verdict ? Json(run.verdict->correct) : Json()},
            {"check", run.verdict ? run.verdict->detail : ""},
            {"traced_ns", run.traced},
            {"untraced_ns", run.untraced},
            {"repetitions_ns", run.spans},
            {"metrics", metrics}};
}

RunInfo runFrom(const Fields& fields)
{
    RunInfo run{.workload = printable(fields.text("workload")),
                .requested = settingsFrom(fields.object("requested")),
                .parameters = settingsFrom(fields.object("parameters")),
                .traced = fields.integer("traced_ns").value_or(0),
                .untraced = fields.integer("untraced_ns").value_or(0),
                .spans = fields.integers("repetitions_ns")};
    for (const std::string_view key : fields.object("metrics").keys()) {
        const Fields metric = fields.object("metrics").object(key);
        run.metrics.push_back({printable(key), metric.real("value"),
                               printable(metric.text("text"), 20),
                               printable(metric.text("caption"), 40)});
    }
    if (const auto verified = fields.flag("verified"))
        run.verdict = Verdict{*verified, printable(fields.text("check"), 400)};
    return run;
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
