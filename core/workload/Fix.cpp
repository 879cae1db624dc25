#include "core/workload/Fix.h"

#include "core/base/Error.h"
#include "core/trace/Activity.h"
#include "core/workload/Prediction.h"

#include <fmt/format.h>

#include <utility>

namespace core {
namespace {

/// The profile that a built-in workload was predicted on; null for any other trace.
const Profile* profileOfRun(const Trace& trace)
{
    const bool isPredictedRun = trace.run && trace.models.size() == 1;
    const Profile* profile = isPredictedRun ? trace.models.begin()->second.get() : nullptr;
    return profile != nullptr && !profile->kernels.empty() ? profile : nullptr;
}

std::optional<Fix> predictableFix(const Trace& trace, Causes causes)
{
    return profileOfRun(trace) != nullptr && trace.run ? fixFor(*trace.run, causes) : std::nullopt;
}

} // namespace

std::optional<Fix> fixFor(const RunInfo& run, Causes causes)
try {
    const Workload* known = findWorkload(run.workload);
    if (known == nullptr || causes.empty())
        return std::nullopt;
    const Settings before = known->validated(run.requested);
    Settings after = before;
    std::vector<std::string> changes;
    for (const Cause cause : causes.list()) {
        const auto remedy = std::ranges::find_if(known->remedies, [&](const Remedy& one) {
            return one.cause == cause &&
                   known->validated(before.with(one.key, one.value)) != before;
        });
        if (remedy == known->remedies.end())
            return std::nullopt;
        const Settings next = known->validated(after.with(remedy->key, remedy->value));
        const Parameter& changed = known->parameter(remedy->key);
        if (std::exchange(after, next) != next)
            changes.push_back(changed.label + ": " + changed.format(remedy->value));
    }
    return Fix{known, after, fmt::format("{}", fmt::join(changes, " and "))};
} catch (const Error&) {
    // A newer release's trace may have settings that this one lacks.
    return std::nullopt;
}

Diagnosis diagnoseRun(const Trace& trace, const Progress& progress)
{
    return diagnose(trace, progress, [&](Causes causes) -> std::optional<Nanos> {
        const std::optional<Fix> fix = predictableFix(trace, causes);
        if (!fix)
            return std::nullopt;
        try {
            return forecast(*fix->workload, fix->settings, *profileOfRun(trace)).gpuTime;
        } catch (const Error&) {
            // That GPU cannot run the fix, so it gains nothing.
            return gpuSpan(trace).length();
        }
    });
}

Trace whatIfRun(const std::shared_ptr<const Trace>& original, Causes causes,
                const Progress& progress)
{
    WhatIf result = whatIf(original, causes, progress);
    if (original->run)
        result.trace.title = runTitle(*original->run);
    const std::optional<Fix> fix = predictableFix(*original, result.cured);
    if (!fix)
        return std::move(result.trace);
    Trace trace = predict(*fix->workload, fix->settings, *profileOfRun(*original), progress);
    trace.baseline = original;
    trace.baselineName = result.trace.baselineName;
    trace.warnings.insert(trace.warnings.end(), result.remarks.begin(), result.remarks.end());
    return trace;
}

} // namespace core
