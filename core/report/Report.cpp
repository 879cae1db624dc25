#include "core/report/Report.h"

#include "core/base/Parallel.h"
#include "core/chart/summary/Difference.h"
#include "core/diagnosis/Dialect.h"
#include "core/formats/ScenarioRecords.h"
#include "core/formats/WhatIfRecords.h"
#include "core/report/FindingsReport.h"
#include "core/workload/Workload.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

namespace core {
namespace {

constexpr EnumNames<ParameterType, 7> typeNames{
    {"count", "bytes", "choice", "speed", "percent", "time", "decimal"}};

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

Json devicesJson(const Trace& trace, const std::vector<Activity>& activities)
{
    Json devices = Json::array();
    for (const Activity& activity : activities) {
        Json device{{"name", trace.device(activity.device).name}, {"index", activity.device}};
        for (const Measure& measure : measures(activity))
            device[measure.key] = measure.value;
        devices.push_back(device);
    }
    return devices;
}

Json phaseJson(const Report& report, Index index)
{
    const Phase& phase = report.phases.all[index];
    const Steps& steps = phase.steps;
    const bool isCompared = phase.sameWorkAs != none;
    Json json{{"number", index + 1},
              {"kind", phaseKindNames[phase.kind]},
              {"name", phase.name},
              {"start_ns", phase.part.span.start},
              {"span_ns", phase.part.span.length()},
              {"steps", steps.count},
              {"main", index == report.phases.main},
              {"runner_up", index == report.phases.runnerUp},
              {"same_work_as", isCompared ? Json(phase.sameWorkAs + 1) : Json()},
              {"speedup", isCompared ? Json(phase.speedUp) : Json()},
              {"devices", devicesJson(report.trace, analyse(report.trace, phase.part.operations))}};
    if (steps.count > 0)
        json["step"] = {{"median_ns", steps.median},
                        {"p90_ns", steps.ninetieth},
                        {"shortest_ns", steps.shortest},
                        {"slowest_ns", steps.slowest.length()},
                        {"typical_start_ns", steps.typical.start},
                        {"slowest_start_ns", steps.slowest.start}};
    json.update(findingsJson(report.byPhase[index], report.byPhase[index]));
    return json;
}

std::string phasesText(const Report& report)
{
    std::string text = "\nPhases\n";
    std::size_t width = 23;
    for (const Phase& phase : report.phases.all)
        width = std::max(width, phase.name.size());
    for (const Index index : indicesOf(report.phases.all).all()) {
        const Phase& phase = report.phases.all[index];
        const Diagnosis& diagnosis = report.byPhase[index];
        text += fmt::format("{:>3}  {:<{}}{:>10}  at {}{}\n", index + 1, phase.name, width,
                            formatDuration(phase.part.span.length()),
                            formatDuration(phase.part.span.start),
                            index == report.phases.main ? ", the main phase" : "");
        if (phase.kind != PhaseKind::Work)
            continue;
        if (phase.steps.count > 0)
            text += fmt::format("       {}.\n", describeSteps(phase.steps));
        text += fmt::format("       {}\n", diagnosis.problemCount() == 0
                                               ? diagnosis.verdict
                                               : fmt::format("{} First: {}.", diagnosis.verdict,
                                                             diagnosis.findings.front().title));
    }
    return text;
}

} // namespace

std::vector<Measure> measures(const Activity& activity)
{
    std::vector<Measure> all{
        {"kernels", "Kernels", activity.count(OperationKind::Kernel)},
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
    if (activity.communicationBusy > 0)
        all.insert(all.end(),
                   {{"communication_busy_ns", "Communication ran for", activity.communicationBusy},
                    {"exposed_communication_ns", "With no compute beside",
                     activity.exposedCommunication}});
    return all;
}

Report::Report(const Trace& source, Phases found, const std::optional<Focus>& narrowed,
               Comparison with)
    : trace(source),
      phases(std::move(found)),
      baseline(std::move(with)),
      figuresOf(narrowed.value_or(wholeFocus(trace))),
      findingsOf(narrowed.value_or(mainFocus(trace, phases)))
{
    const Progress unwatched;
    auto figures = std::async(policyFor(trace.operations.size()), [this] {
        activities = analyse(trace, figuresOf);
        summary = summarise(trace, activities, baseline, figuresOf.name);
    });
    const Diagnoser diagnoser(trace, phases, unwatched);
    figures.get();
    for (const Index index : indicesOf(phases.all).all())
        byPhase.push_back(diagnoser.diagnose(phaseFocus(phases, index)));
    diagnosis =
        findingsOf.phase != none ? byPhase[findingsOf.phase] : diagnoser.diagnose(findingsOf);
    course = narrowed || !phases.areSeveral() ? diagnosis : diagnoser.survey();
    if (trace.run && !narrowed && hasIdealAccount(trace))
        ideal = idealAccount(trace);
}

std::string reportText(const Report& report)
{
    const Trace& trace = report.trace;
    // The headline goes with the findings.
    const Focus& focus = report.findingsOf;
    Summary summary =
        focus.name == report.figuresOf.name
            ? report.summary
            : summarise(trace, analyse(trace, focus),
                        forPhase(report.baseline, report.phases, focus.phase), focus.name);
    addPhases(summary, trace, report.phases, focus.phase);
    std::string text = fmt::format("{}\n{} {} {}\n", summary.title, summary.origin,
                                   trace.origin == Origin::Predicted ? "for" : "on", summary.gpu);
    if (!summary.settings.empty())
        text += summary.settings + '\n';
    text += '\n';
    for (const Figure& figure : summary.headline)
        text += fmt::format("{:>10}  {}\n", figure.value, figure.caption);
    if (!summary.changes.empty())
        text += summary.changes + '\n';
    if (const Comparison with = focus.name == report.figuresOf.name
                                    ? report.baseline
                                    : forPhase(report.baseline, report.phases, focus.phase);
        with.chosen && summary.baselineTime > 0) {
        text += "\nWhat changed\n";
        for (const auto& [title, gain] :
             explainDifference(*with.trace, with.compared(), trace, focus.part.operations))
            text += fmt::format("  {:>16}  {}\n", describeGain(gain), title);
    }
    if (report.ideal)
        text += report.ideal->describe(trace.baselineName) + '\n';
    if (report.phases.all.size() > 1)
        text += phasesText(report);
    const std::string extent = focus.name.empty()              ? ""
                               : report.figuresOf.name.empty() ? ", in the whole trace"
                                                               : ", in " + focus.name;
    for (const Activity& activity : report.activities) {
        const std::string number = fmt::format("GPU {}", activity.device);
        const std::string name = trace.device(activity.device).name;
        text += fmt::format("\n{}{}{}\n", number, name == number ? "" : ": " + name, extent);
        for (const Measure& measure : measures(activity))
            text += fmt::format("  {:<26}{:>10}\n", measure.label, measure.text());
    }
    text += whatIfText(trace.whatIf.value_or(WhatIfInfo()));
    if (!report.ranking.empty())
        text += worthText(report.ranking);
    text += fmt::format("\n{}{}\n", focus.name.empty() ? "" : focus.name + ": ",
                        findingsText(report.diagnosis));
    if (const Reruns* reruns = report.trace.reruns.get(); reruns != nullptr && reruns->cures)
        text += curesText(*reruns->cures);
    for (const std::string& note : summary.notes)
        text += note + '\n';
    for (const std::string& warning : summary.warnings)
        text += "Warning: " + warning + '\n';
    return text;
}

std::string reportJson(const Report& report)
{
    const Trace& trace = report.trace;
    const Summary& summary = report.summary;
    const Comparison& with = report.baseline;
    Json json{{"origin", originNames[trace.origin]}};
    if (trace.run)
        json["run"] = toJson(*trace.run);
    json["devices"] = devicesJson(trace, report.activities);
    if (with.trace) {
        json["baseline"] = {{"name", with.name},
                            {"origin", originNames[with.trace->origin]},
                            {"span_ns", partOf(*with.trace, with.compared()).span.length()},
                            {"changed_settings", changedSettings(*with.trace, trace)}};
        json["difference"] = Json::array();
        for (const auto& [title, gain] : explainDifference(*with.trace, with.compared(), trace,
                                                           report.figuresOf.part.operations))
            json["difference"].push_back({{"title", title}, {"gain_ns", gain}});
    }
    json["speedup"] = summary.speedUp ? Json(*summary.speedUp) : Json();
    json["overlap_percent"] = summary.overlapShare * 100;
    json["dropped_records"] = trace.loss.dropped;
    json["untimed_records"] = trace.loss.untimed;
    json["complete"] = !trace.loss.cutShort;
    json.update(findingsJson(report.diagnosis, report.course));
    json["dialect"] = dialectNames[dialectOf(trace)];
    json["phases"] = Json::array();
    for (const Index index : indicesOf(report.phases.all).all())
        json["phases"].push_back(phaseJson(report, index));
    if (trace.whatIf)
        json["what_if"] = toJson(*trace.whatIf);
    if (!report.ranking.empty())
        json["worth"] = toJson(report.ranking);
    if (const std::optional<IdealAccount>& ideal = report.ideal)
        json["ideal"] = {{"span_ns", ideal->span},
                         {"baseline_span_ns", ideal->baseline > 0 ? Json(ideal->baseline) : Json()},
                         {"shared_link_ns", ideal->link},
                         {"calls_ns", ideal->calls},
                         {"tails_ns", ideal->tails},
                         {"unexplained_ns", ideal->unexplained}};
    json["races"] = Json::array();
    for (const Race& race : trace.races)
        json["races"].push_back(toJson(race));
    for (const Race& race : trace.possibleRaces)
        json["races"].emplace_back(toJson(race))["certainty"] = "possible";
    if (trace.reruns)
        json["check"] = toJson(*trace.reruns);
    if (const Reruns* reruns = trace.reruns.get(); reruns != nullptr && reruns->cures)
        json["tried"] = toJson(*reruns->cures);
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
