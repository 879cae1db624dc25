#pragma once

#include "core/workload/Workload.h"

namespace core {

/// A run again, with the one setting changed that cures a finding.
struct Fix {
    const Workload* workload = nullptr;
    Settings settings;
    std::string change; ///< "Host memory: Pinned"
};

/// Empty if the workload has no such setting, or this release cannot run it.
std::optional<Fix> fixFor(const RunInfo& run, Cause cause);

} // namespace core
