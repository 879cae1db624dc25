#include "core/report/FindingsReport.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <sstream>

namespace core {

namespace {

std::string indented(const std::string& code)
{
    std::string text;
    std::istringstream lines(code);
    for (std::string line; std::getline(lines, line);)
        text += "      " + line + '\n';
    return text;
}

} // namespace

std::string curesText(const std::vector<Tried>& cures)
{
    std::string text;
    for (const Tried& tried : cures)
        text += fmt::format("\n{:<32} {}\n  {}\n{}", tried.title + ':', describeOutcome(tried),
                            explainOutcome(tried), tried.isFaster() ? indented(tried.code) : "");
    return text;
}

std::string findingText(const Finding& finding, const Diagnosis& diagnosis)
{
    std::string text =
        fmt::format("\n{}: {} [{}]\n  {}\n  {}\n", finding.kindLabel(), finding.title,
                    causeName(finding.cause), finding.summary, finding.advice);
    text += indented(finding.code);
    if (const std::string safety = describeSafety(finding.check); !safety.empty())
        text += "  " + safety + '\n';
    text += "  " + diagnosis.describeCost(finding) + '\n';
    for (const std::string& caveat : finding.caveats)
        text += "  " + caveat + '\n';
    return text;
}

std::string findingsText(const Diagnosis& diagnosis)
{
    std::string text = diagnosis.verdict + '\n';
    for (const Finding& finding : diagnosis.findings)
        text += findingText(finding, diagnosis);
    if (diagnosis.span > 0) {
        text += "\nCritical path\n";
        for (const PathPart part : diagnosis.path.ranked())
            text += fmt::format("  {:<26}{:>10}{:>6}\n", pathPartLabels[part],
                                formatDuration(diagnosis.path[part]),
                                formatPercent(diagnosis.shareOf(diagnosis.path[part])));
        text += diagnosis.floorLine + '\n';
    }
    for (const std::string& note : diagnosis.notes)
        text += note + '\n';
    return text;
}

Json findingsJson(const Diagnosis& diagnosis, const Diagnosis& course)
{
    Json findings = Json::array();
    for (const Finding& finding : diagnosis.findings) {
        const bool limit = isLimit(finding.cause);
        findings.push_back(
            {{"cause", causeName(finding.cause)},
             {"kind", limit ? "limit" : "problem"},
             {"lost_ns", finding.lost},
             {"summary", finding.summary},
             {"fix", finding.advice + (finding.code.empty() ? "" : '\n' + finding.code)},
             {"title", finding.title},
             {"estimated_span_ns", limit ? Json() : Json(finding.spanAfter)},
             {"set_up_ns", finding.setUp},
             {"safety", safetyNames[finding.check.safety]},
             {"safety_reason", finding.check.reason},
             {"caveats", finding.caveats}});
        for (const Place& place : finding.sources)
            findings.back()["source"].push_back(
                {{"file", place.file}, {"line", place.line}, {"function", place.function}});
    }
    Json path = Json::object();
    for (std::size_t i = 0; i < pathPartNames.names.size(); ++i)
        path[fmt::format("{}_ns", pathPartNames.names[i])] = course.path.parts[i];
    return {{"verdict", diagnosis.verdict},
            {"findings", findings},
            {"critical_path", path},
            {"floor_ns", course.floor},
            {"notes", diagnosis.notes}};
}

} // namespace core
