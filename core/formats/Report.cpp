#include "core/formats/Report.h"

#include "core/formats/FindingsReport.h"
#include "core/formats/WhatIfRecords.h"
#include "core/workload/Workload.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

namespace core {
namespace {

constexpr EnumNames<ParameterType, 5> typeNames{{"count", "bytes", "choice", "speed", "percent"}};

Json parameterJson(const Parameter& parameter)
{
    Json json{
        {"key", parameter.key},
        {"label", parameter.label},
        {"type", typeNames[parameter.type]},
        {"default", std::visit([](const auto& held) { return Json(held); }, parameter.initial)},
        {"help", parameter.help}};
    for (const Choice& choice : parameter.choices)
        json["choices"].push_back(choice.id);
    if (parameter.type != ParameterType::Choice) {
        json.update({{"minimum", parameter.minimum},
                     {"maximum", parameter.maximum},
                     {"automatic", !parameter.automaticMeaning.empty()}});
    }
    return json;
}

} // namespace

std::vector<Measure> measures(const Activity& activity)
{
    return {{"kernels", "Kernels", activity.count(OperationKind::Kernel)},
            {"h2d_copies", "Copies to the GPU", activity.count(OperationKind::Upload)},
            {"d2h_copies", "Copies to the host", activity.count(OperationKind::Download)},
            {"other_copies", "Other copies", activity.count(OperationKind::OtherCopy)},
            {"memsets", "Memsets", activity.count(OperationKind::Memset)},
            {"streams", "Streams", activity.streams},
            {"span_ns", "First start to last end", activity.span.length()},
            {"kernel_busy_ns", "A kernel ran for", activity.kernelBusy},
            {"copy_busy_ns", "A copy ran for", activity.copyBusy},
            {"copy_kernel_overlap_ns", "Copy and kernel at once", activity.copyAndKernel.total()},
            {"h2d_d2h_overlap_ns", "Both directions at once", activity.bothDirections},
            {"multi_kernel_ns", "Several kernels at once", activity.multiKernel}};
}

std::string reportText(const Trace& trace, const std::vector<Activity>& activities,
                       const Summary& summary, const Diagnosis& diagnosis,
                       const std::vector<Worth>& ranking)
{
    std::string text = fmt::format("{}\n{} {} {}\n", summary.title, summary.origin,
                                   trace.origin == Origin::Predicted ? "for" : "on", summary.gpu);
    if (!summary.settings.empty())
        text += summary.settings + '\n';
    text += '\n';
    for (const Figure& figure : summary.headline)
        text += fmt::format("{:>10}  {}\n", figure.value, figure.caption);
    for (const Activity& activity : activities) {
        text += fmt::format("\nGPU {}: {}\n", activity.device, trace.device(activity.device).name);
        for (const Measure& measure : measures(activity))
            text += fmt::format("  {:<26}{:>10}\n", measure.label, measure.text());
    }
    text += whatIfText(trace.whatIf.value_or(WhatIfInfo()));
    if (!ranking.empty())
        text += worthText(ranking);
    text += '\n' + findingsText(diagnosis) + '\n';
    if (!summary.changes.empty())
        text += summary.changes + '\n';
    for (const std::string& note : summary.notes)
        text += note + '\n';
    for (const std::string& warning : summary.warnings)
        text += "Warning: " + warning + '\n';
    return text;
}

std::string reportJson(const Trace& trace, const std::vector<Activity>& activities,
                       const Summary& summary, const Diagnosis& diagnosis, const Comparison& with,
                       const std::vector<Worth>& ranking)
{
    Json json{{"origin", originNames[trace.origin]}};
    if (trace.run)
        json["run"] = toJson(*trace.run);
    json["devices"] = Json::array();
    for (const Activity& activity : activities) {
        Json device{{"name", trace.device(activity.device).name}, {"index", activity.device}};
        for (const Measure& measure : measures(activity))
            device[measure.key] = measure.value;
        json["devices"].push_back(device);
    }
    if (with.trace) {
        json["baseline"] = {{"name", with.name},
                            {"origin", originNames[with.trace->origin]},
                            {"span_ns", gpuSpan(*with.trace).length()},
                            {"changed_settings", changedSettings(*with.trace, trace)}};
    }
    json["speedup"] = summary.speedUp ? Json(*summary.speedUp) : Json();
    json["overlap_percent"] = summary.overlapShare * 100;
    json["dropped_records"] = trace.loss.dropped;
    json["untimed_records"] = trace.loss.untimed;
    json["complete"] = !trace.loss.cutShort;
    json.update(findingsJson(diagnosis));
    if (trace.whatIf)
        json["what_if"] = toJson(*trace.whatIf);
    if (!ranking.empty())
        json["worth"] = toJson(ranking);
    json["warnings"] = summary.warnings;
    return jsonText(json, 2) + '\n';
}

std::string workloadsText()
{
    std::string text;
    for (const Workload& workload : workloads()) {
        text += fmt::format("{}{}: {}\n  {}\n", text.empty() ? "" : "\n", workload.id,
                            workload.title, workload.question);
        for (const Parameter& parameter : workload.parameters) {
            const auto* word = std::get_if<std::string>(&parameter.initial);
            text +=
                fmt::format("    {:<13}{} (default {})\n", parameter.key, parameter.validValues(),
                            word != nullptr ? *word : parameter.format(parameter.initial));
        }
    }
    return text;
}

std::string workloadsJson()
{
    Json list = Json::array();
    for (const Workload& workload : workloads()) {
        Json entry{{"id", workload.id}, {"title", workload.title}, {"question", workload.question}};
        for (const Parameter& parameter : workload.parameters)
            entry["parameters"].push_back(parameterJson(parameter));
        list.push_back(entry);
    }
    return jsonText(list, 2) + '\n';
}

} // namespace core
