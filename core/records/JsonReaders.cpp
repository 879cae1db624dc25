// Apart from the writers, so that the tracer library needs no parser.

#include "core/input/Fields.h"
#include "core/records/DeviceFields.h"
#include "core/records/Json.h"

namespace core {

Device deviceFrom(const Fields& fields)
{
    Device device{.index = static_cast<int>(fields.integer("index", 0, INT32_MAX).value_or(0))};
    for (const auto& [key, field] : deviceTexts)
        device.*field = printable(fields.text(key), 400);
    device.identity = printable(fields.text("identity"), 40);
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

Settings settingsFrom(const Fields& fields)
{
    Settings settings;
    for (const std::string_view key : fields.keys()) {
        settings.values[printable(key)] =
            fields.isText(key) ? Value(printable(fields.text(key))) : Value(fields.required(key));
    }
    return settings;
}

RunInfo runFrom(const Fields& fields)
{
    RunInfo run{.workload = printable(fields.text("workload")),
                .requested = settingsFrom(fields.object("requested")),
                .parameters = settingsFrom(fields.object("parameters")),
                .traced = fields.integer("traced_ns").value_or(0),
                .untraced = fields.integer("untraced_ns").value_or(0),
                .spans = fields.integers("repetitions_ns"),
                .scenario = std::string(fields.text("scenario")),
                .title = printable(fields.text("title"), 80)};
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

} // namespace core
