#include "core/report/SweepReport.h"

#include "core/chart/summary/Summary.h"
#include "core/records/Json.h"
#include "core/report/Interchange.h"
#include "core/sweep/SweepAdvice.h"

#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

namespace core {
namespace {

constexpr std::array<std::pair<const char*, Nanos SweepPoint::*>, 7> pointTimes{
    {{"gpu_time_ns", &SweepPoint::time},
     {"least_ns", &SweepPoint::least},
     {"most_ns", &SweepPoint::most},
     {"untraced_ns", &SweepPoint::untraced},
     {"baseline_ns", &SweepPoint::baseline},
     {"predicted_ns", &SweepPoint::predicted},
     {"floor_ns", &SweepPoint::floor}}};

bool isAdvised(const Sweep& sweep, const SweepPoint& point)
{
    return &point == advisedPoint(sweep, static_cast<std::size_t>(&point - sweep.points.data()) /
                                             sweep.columns());
}

} // namespace

std::string sweepText(const Sweep& sweep)
{
    const bool measured = sweep.origin == Origin::Measured;
    std::size_t width = 0;
    for (const SweepPoint& point : sweep.points)
        width = std::max(width, sweep.label(point).size());
    std::string text = fmt::format(
        "{}\n{} {} {}\n{}\n\n{:{}}{:>11}{:>10}{:>11}{}\n", sweep.workload->title,
        originLabels[sweep.origin], measured ? "on" : "for", sweep.gpu, sweep.fixedSettings(), "",
        width, "GPU time", "Speed-up", "Floor", measured ? "  Predicted" : "");
    for (const SweepPoint& point : sweep.points) {
        text += fmt::format("{:{}}", sweep.label(point), width);
        if (point.time == 0)
            text += fmt::format("{:>11}", "refused");
        else
            text += fmt::format("{:>11}{:>10}{:>11}", formatDuration(point.time),
                                point.wrong ? "wrong" : formatRatio(point.speedUp()),
                                formatDuration(point.floor));
        if (measured && point.time > 0)
            text += fmt::format("{:>11}", formatDuration(point.predicted));
        text += isAdvised(sweep, point) ? "  advised\n" : "\n";
    }
    return fmt::format("{}\n{}\n", text, fmt::join(sweep.advice, "\n"));
}

std::string sweepJson(const Sweep& sweep)
{
    Json json{{"origin", originNames[sweep.origin]},
              {"workload", sweep.workload->id},
              {"device", sweep.gpu},
              {"complete", sweep.isComplete()},
              {"varied", Json::array()},
              {"points", Json::array()},
              {"advice", sweep.advice}};
    for (const SweepAxis& axis : sweep.axes)
        json["varied"].push_back(axis.parameter->key);
    for (const SweepPoint& point : sweep.points) {
        Json entry{{"parameters", toJson(point.settings)}};
        for (const auto& [key, time] : pointTimes)
            entry[key] = point.time > 0 ? Json(point.*time) : Json();
        entry["speedup"] = point.counts() ? Json(point.speedUp()) : Json();
        entry["verified"] =
            sweep.origin == Origin::Measured && point.time > 0 ? Json(!point.wrong) : Json();
        entry["advised"] = isAdvised(sweep, point);
        entry["refusal"] = point.refusal;
        json["points"].push_back(entry);
    }
    return jsonText(json, 2) + '\n';
}

std::string sweepCsv(const Sweep& sweep)
{
    std::string text = "origin,device,workload";
    for (const Parameter& parameter : sweep.workload->parameters)
        text += fmt::format(",{}", parameter.key);
    for (const auto& [key, time] : pointTimes)
        text += fmt::format(",{}", key);
    text += ",speedup,advised,refusal\n";
    for (const SweepPoint& point : sweep.points) {
        text += fmt::format("{},{},{}", originNames[sweep.origin], csvText(sweep.gpu),
                            sweep.workload->id);
        for (const Parameter& parameter : sweep.workload->parameters)
            text += std::visit([](const auto& value) { return fmt::format(",{}", value); },
                               point.settings.values.at(parameter.key));
        for (const auto& [key, time] : pointTimes)
            text += point.time > 0 ? fmt::format(",{}", point.*time) : ",";
        text +=
            fmt::format(",{},{},{}\n", point.counts() ? fmt::format("{:.4f}", point.speedUp()) : "",
                        isAdvised(sweep, point), csvText(point.refusal));
    }
    return text;
}

} // namespace core
