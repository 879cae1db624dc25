#include "ui/web/ChartJson.h"

#include "core/calibration/HardwareEdits.h"
#include "core/formats/BundledProfiles.h"
#include "core/whatif/ChangeText.h"
#include "core/workload/Fix.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

namespace web {
namespace {

using core::Json;

Json findingsOf(const core::Trace& trace, const core::Diagnosis& diagnosis)
{
    Json list = Json::array();
    for (const core::Finding& finding : diagnosis.findings) {
        const bool hasFix = !finding.fixes.empty() && !isLimit(finding.cause);
        list.push_back({{"title", finding.kindLabel() + (": " + finding.title)},
                        {"is_limit", isLimit(finding.cause)},
                        {"text", finding.summary + ' ' + finding.advice},
                        {"code", finding.code},
                        {"safety", describeSafety(finding.check)},
                        {"cost", diagnosis.describeCost(finding)},
                        {"caveats", finding.caveats},
                        {"is_fixed_in_text", hasFixInText(trace, finding)},
                        {"fix", hasFix ? argumentsOf(core::fixOf(finding.fixes)).front() : ""}});
    }
    return list;
}

Json editsOf(const core::Trace& trace)
{
    Json list = Json::array();
    const core::WhatIfInfo info = trace.whatIf.value_or(core::WhatIfInfo());
    for (const core::ChangeOutcome& outcome : info.outcomes)
        list.push_back({{"title", outcome.title},
                        {"outcome", describeOutcome(outcome)},
                        {"safety", describeSafety(outcome.check)},
                        {"code", outcome.code},
                        {"assumes", outcome.assumes}});
    return list;
}

Json stopJson(const std::string& text, const std::string& argument)
{
    return {{"text", text}, {"argument", argument}};
}

Json withNeutralStop(Json slider)
{
    slider["stops"].insert(slider["stops"].begin(), stopJson("as it is", ""));
    slider["at"] = 0;
    return slider;
}

} // namespace

Json chartJson(const core::Chart& chart)
{
    const core::Summary& summary = chart.summary;
    const core::Diagnosis& diagnosis = chart.diagnosis;
    Json figures = Json::array();
    for (const core::Figure& figure : summary.headline)
        figures.push_back(
            {{"value", figure.value}, {"caption", figure.caption}, {"tone", figure.tone}});
    Json phases = Json::array();
    for (const core::Phase& phase : chart.phases.all)
        phases.push_back(phase.name + " · " + core::formatDuration(phase.part.span.length()));
    Json path = Json::array();
    for (const core::PathPart part : diagnosis.path.ranked())
        path.push_back(Json::array(
            {core::pathPartLabels[part], diagnosis.timeAndShare(diagnosis.path[part])}));
    std::vector<std::string> notes = diagnosis.notes;
    notes.insert(notes.end(), summary.notes.begin(), summary.notes.end());
    const bool isPredicted = chart.trace->origin == core::Origin::Predicted;
    return {{"title", summary.title},
            {"origin", summary.origin + (isPredicted ? " for " : " on ") + summary.gpu},
            {"is_predicted", isPredicted},
            {"settings", summary.settings},
            {"warnings", summary.warnings},
            {"figures", figures},
            {"phases", phases},
            {"phase", chart.phase},
            {"has_code", !chart.trace->code.empty()},
            {"is_judged", chart.isJudged},
            {"has_work", !chart.trace->operations.empty()},
            {"verdict", diagnosis.verdict},
            {"findings", findingsOf(*chart.trace, diagnosis)},
            {"path", path},
            {"floor", diagnosis.floorLine},
            {"edits", editsOf(*chart.trace)},
            {"notes", notes}};
}

Json sliderJson(const core::Parameter& parameter, const core::Value& value,
                const std::string& prefix)
{
    std::vector<core::Value> values = parameter.stops();
    if (std::ranges::count(values, value) == 0)
        values.insert(std::ranges::upper_bound(values, value), value);
    Json stops = Json::array();
    for (const core::Value& stop : values) {
        const std::string* word = std::get_if<std::string>(&stop);
        const std::string shown = parameter.format(stop);
        stops.push_back(stopJson(shown, prefix + (word != nullptr ? *word : shown)));
    }
    return {{"key", prefix},
            {"label", parameter.label},
            {"stops", stops},
            {"is_choice", parameter.type == core::ParameterType::Choice},
            {"at", std::ranges::find(values, value) - values.begin()}};
}

Json whatIfSliders()
{
    Json sliders = Json::array();
    for (const auto& [key, label] : {std::pair("kernel-time=", "Kernel time"),
                                     {"copy-time=", "Data copied"},
                                     {"host-time=", "Host's work"}}) {
        constexpr std::array percents{5,  10, 20,  25,  33,  40,  50,  60,
                                      75, 90, 100, 125, 150, 200, 300, 500};
        Json stops = Json::array();
        for (const int percent : percents)
            stops.push_back(
                stopJson(fmt::format("{}%", percent),
                         percent == 100 ? "" : fmt::format("{}{}", key, percent / 100.0)));
        sliders.push_back({{"key", key},
                           {"label", label},
                           {"stops", stops},
                           {"at", std::ranges::find(percents, 100) - percents.begin()}});
    }
    for (const auto& [key, label] : {std::pair("chunks=", "Chunks"), {"streams=", "Streams"}})
        sliders.push_back(withNeutralStop(sliderJson(
            {.key = key, .label = label, .help = "", .initial = 1, .maximum = core::mostNewStreams},
            1, key)));
    sliders.push_back(
        withNeutralStop({{"key", "memory="},
                         {"label", "Host memory"},
                         {"stops", Json::array({stopJson("pinned", "memory=pinned")})}}));
    sliders.push_back(withNeutralStop(
        {{"key", "order="},
         {"label", "Issue order"},
         {"stops",
          {stopJson("depth-first", "order=depth"), stopJson("breadth-first", "order=breadth")}}}));
    for (const char* key : {"copy-engines", "link"}) {
        const core::Parameter& knob = core::hardwareParameter(key);
        sliders.push_back(
            withNeutralStop(sliderJson(knob, knob.initial, "hardware:" + knob.key + '=')));
    }
    return sliders;
}

Json profilesJson()
{
    Json list = Json::array();
    for (const auto& [id, profile] : core::bundledProfiles())
        list.push_back(stopJson(profile.label(), id));
    return list;
}

} // namespace web
