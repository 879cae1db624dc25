#pragma once

#include "core/engine/Profile.h"
#include "core/trace/Trace.h"

namespace core {

/// The profile to predict a built-in run's workload on, with other settings. A predicted run brings
/// its own. For a measured one it is what lifting infers, with each kernel's rate scaled to the
/// time that it took. Empty for any other trace.
std::optional<Profile> profileOfRun(const Trace& trace);

} // namespace core
