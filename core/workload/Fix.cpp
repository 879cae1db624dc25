#include "core/workload/Fix.h"

#include "core/base/Error.h"

#include <fmt/ranges.h>

namespace core {

std::optional<Fix> fixFor(const RunInfo& run, const Finding& finding)
try {
    const Workload* known = findWorkload(run.workload);
    if (known == nullptr || finding.fixes.empty())
        return std::nullopt;
    const Settings before = known->validated(run.requested);
    Settings after = before;
    for (const Cause cause : finding.fixes.list()) {
        if (std::ranges::count(known->remedies, cause, &Remedy::cause) == 0)
            return std::nullopt;
        for (const Remedy& remedy : known->remedies)
            after = remedy.cause == cause ? after.with(remedy.key, remedy.value) : after;
    }
    if (finding.issueOrder && !before.values.contains("order"))
        return std::nullopt;
    if (finding.issueOrder)
        after = after.with("order", finding.issueOrder == edit::IssueOrder::StageByStage ? "breadth"
                                                                                         : "depth");
    after = known->validated(after);
    std::vector<std::string> changes;
    for (const Parameter& parameter : known->parameters) {
        if (const Value& value = after.values.at(parameter.key);
            value != before.values.at(parameter.key))
            changes.push_back(parameter.label + ": " + parameter.format(value));
    }
    if (changes.empty())
        return std::nullopt;
    return Fix{known, after, fmt::format("{}", fmt::join(changes, " and "))};
} catch (const Error&) {
    // A newer release's trace may have settings that this one lacks.
    return std::nullopt;
}

bool hasFixInText(const Trace& trace, const Finding& finding)
{
    return finding.cause == Cause::Race && !trace.whatIf && trace.run &&
           !trace.run->scenario.empty();
}

} // namespace core
