#pragma once
// The built-in workloads on the page. A request names a `workload`, and has its `settings` as text.

#include "core/engine/Profile.h"
#include "core/records/Json.h"
#include "core/trace/Trace.h"

namespace web {

core::Json workloadsJson();
/// The reply gets the form's controls, and what the GPU can overlap.
core::Trace predictExperiment(const core::Json& request, const core::Profile& profile,
                              core::Json& reply);
/// Over the usual values of the setting that `vary` names.
core::Json sweepExperiment(const core::Json& request, const core::Profile& profile);

} // namespace web
