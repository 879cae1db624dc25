#pragma once
// A built-in workload can cure a finding by a setting, so its fix can be run and not only
// simulated.

#include "core/diagnosis/Diagnosis.h"
#include "core/workload/Workload.h"

namespace core {

/// A run again, with the settings changed that cure a finding.
struct Fix {
    const Workload* workload = nullptr;
    Settings settings;
    std::string change; ///< "Host memory: Pinned"
};

/// Empty if the workload lacks a setting for any of its causes, or this release cannot run it.
std::optional<Fix> fixFor(const RunInfo& run, const Finding& finding);

/// The finding is a race of a scenario as it is written, so `withRacesRemoved` can cure its text.
bool hasFixInText(const Trace& trace, const Finding& finding);

} // namespace core
