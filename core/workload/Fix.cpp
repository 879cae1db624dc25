#include "core/workload/Fix.h"

#include "core/Error.h"

#include <algorithm>

namespace core {

std::optional<Fix> fixFor(const RunInfo& run, Cause cause)
{
    const Workload* known = findWorkload(run.workload);
    if (known == nullptr)
        return std::nullopt;
    const auto remedy = std::ranges::find(known->remedies, cause, &Remedy::cause);
    if (remedy == known->remedies.end())
        return std::nullopt;
    try {
        const Settings before = known->validated(run.requested);
        const Settings after = known->validated(before.with(remedy->key, remedy->value));
        if (after == before)
            return std::nullopt;
        const Parameter& changed = known->parameter(remedy->key);
        return Fix{known, after, changed.label + ": " + changed.format(remedy->value)};
    } catch (const Error&) {
        // A newer release's trace may have settings that this one lacks.
        return std::nullopt;
    }
}

} // namespace core
