#pragma once

#include "core/workload/Workload.h"

namespace core {

inline constexpr std::int64_t mostCalls = 200'000;
inline constexpr Nanos longestRepetition = 20'000'000'000;
/// Drivers end a kernel after about two seconds on a GPU that also drives a display.
inline constexpr Nanos longestKernelWithDisplay = 1'000'000'000;

struct FreeMemory {
    std::int64_t gpu = 0;
    std::int64_t host = 0;
};

/// A run and its baseline, ready to execute.
struct Experiment {
    Settings settings;
    Plan plan;
    Settings baselineSettings;
    Plan baseline;
};

/// Resolves automatic values and makes both Plans. If they would not fit in memory or would pass a
/// limit, throws an Error that names the largest values that would work.
Experiment prepareExperiment(const Workload& workload, const Settings& requested,
                             const Device& device, const FreeMemory& free);

} // namespace core
