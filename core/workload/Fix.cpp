#include "core/workload/Fix.h"

#include "core/base/Error.h"

#include <fmt/ranges.h>

#include <utility>

namespace core {

std::optional<Fix> fixFor(const RunInfo& run, const Finding& finding)
try {
    const Workload* known = findWorkload(run.workload);
    if (known == nullptr || finding.fixes.empty())
        return std::nullopt;
    const Settings before = known->validated(run.requested);
    Settings after = before;
    std::vector<std::string> changes;
    const auto set = [&](const std::string& key, const Value& value) {
        const Settings next = known->validated(after.with(key, value));
        const Parameter& changed = known->parameter(key);
        if (std::exchange(after, next) != next)
            changes.push_back(changed.label + ": " + changed.format(value));
    };
    for (const Cause cause : finding.fixes.list()) {
        const auto remedy = std::ranges::find_if(known->remedies, [&](const Remedy& one) {
            return one.cause == cause &&
                   known->validated(before.with(one.key, one.value)) != before;
        });
        if (remedy == known->remedies.end())
            return std::nullopt;
        set(remedy->key, remedy->value);
    }
    if (finding.issueOrder && before.values.contains("order"))
        set("order", finding.issueOrder == edit::IssueOrder::StageByStage ? "breadth" : "depth");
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
