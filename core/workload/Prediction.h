#pragma once

#include "core/base/Progress.h"
#include "core/engine/Profile.h"
#include "core/workload/Workload.h"

namespace core {

/// What a run would give on the profile's GPU, with its baseline: the traced timeline, and the time
/// with tracing off. It is marked as predicted and has no verdict on the result. Throws the Error
/// that a run would, for settings past that GPU's memory or a limit.
Trace predict(const Workload& workload, const Settings& requested, const Profile& profile,
              const Progress& progress = {});

/// Whether one stream uses data that nothing makes it wait for. A prediction's trace says the same.
bool races(const Workload& workload, const Settings& requested);

/// A prediction's times, without the cost of its trace.
struct Forecast {
    Nanos gpuTime = 0;
    Nanos untraced = 0;
    Nanos floor = 0; ///< what the busiest of the link and the SMs needs, however well overlapped
};

Forecast forecast(const Workload& workload, const Settings& requested, const Profile& profile);

} // namespace core
