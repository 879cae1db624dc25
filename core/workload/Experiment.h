#pragma once
// What predicting and running share: a workload's code and its baseline's, within the limits.

#include "core/scenario/Matching.h"
#include "core/workload/Workload.h"

namespace core {

inline constexpr Nanos longestRepetition = 20'000'000'000;
/// Drivers end a kernel after about two seconds on a GPU that also drives a display.
inline constexpr Nanos longestKernelWithDisplay = 1'000'000'000;

struct FreeMemory {
    std::int64_t gpu = 0;
    std::int64_t host = 0;
};

/// A workload at one setting.
struct Variant {
    RunInfo info{};
    HostCode code{};
    Script script{};
};

/// A run and its baseline, ready to execute or to lower.
struct Experiment {
    Variant run;
    Variant baseline;
};

/// It resolves automatic values for the device, and checks none of the limits below.
Variant variantOf(const Workload& workload, const Settings& requested, const Device& device,
                  const UnrollOptions& options);

/// For a run on this GPU. If the two would not
/// fit in memory or would pass a limit, it throws an Error that names the largest values that would
/// work, or a TextError with the scenario's line.
Experiment prepareExperiment(const Workload& workload, const Settings& requested,
                             const Device& device, const FreeMemory& free);
/// The same for a prediction. A refusal names the profile.
Experiment prepareExperiment(const Workload& workload, const Settings& requested,
                             const Profile& profile);

/// Gives a trace of a scenario its names, lines and warnings.
void label(Trace& trace, const Variant& variant, const Lowered& lowered, const Bars& bars);
/// Gives a trace that has just been measured its labels, its data flow and its races.
void labelMeasured(Trace& trace, const Variant& variant, const scenario::Correspondence& seen);
/// Gives a saved run that lacks its data flow that and its races, from its settings or its text.
void attachFlow(Trace& saved);

/// Gives the labelled trace of a run its baseline, its CUDA and any verdict on its results.
void completeRun(Trace& trace, Trace baseline, const Workload& workload, const Variant& run,
                 std::optional<Verdict> verdict = {});

} // namespace core
