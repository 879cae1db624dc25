#pragma once
// A built-in workload cures a finding by a setting. For a predicted run, the gain that a finding
// states and the run that its fix gives are therefore one and the same prediction.

#include "core/diagnosis/Diagnosis.h"
#include "core/diagnosis/WhatIf.h"
#include "core/workload/Workload.h"

namespace core {

/// A run again, with the settings changed that cure a finding.
struct Fix {
    const Workload* workload = nullptr;
    Settings settings;
    std::string change; ///< "Host memory: Pinned"
};

/// Empty if the workload lacks a setting for any of the causes, or this release cannot run it.
std::optional<Fix> fixFor(const RunInfo& run, Causes causes);

/// `diagnose` and `whatIf` for any trace, with the workload's own fixes if it is a predicted run.
Diagnosis diagnoseRun(const Trace& trace, const Progress& progress = {});
Trace whatIfRun(const std::shared_ptr<const Trace>& original, Causes causes,
                const Progress& progress = {});

} // namespace core
