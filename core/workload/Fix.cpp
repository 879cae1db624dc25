#include "core/workload/Fix.h"

#include "core/base/Error.h"

namespace core {

std::optional<Fix> fixFor(const RunInfo& run, Cause cause)
{
    const Workload* known = findWorkload(run.workload);
    if (known == nullptr)
        return std::nullopt;
    try {
        const Settings before = known->validated(run.requested);
        for (const Remedy& remedy : known->remedies) {
            if (remedy.cause != cause)
                continue;
            const Settings after = known->validated(before.with(remedy.key, remedy.value));
            const Parameter& changed = known->parameter(remedy.key);
            if (after != before)
                return Fix{known, after, changed.label + ": " + changed.format(remedy.value)};
        }
        return std::nullopt;
    } catch (const Error&) {
        // A newer release's trace may have settings that this one lacks.
        return std::nullopt;
    }
}

} // namespace core
