#pragma once

#include "core/trace/Activity.h"

namespace core {

/// What a trace is measured against.
struct Comparison {
    std::shared_ptr<const Trace> trace{}; ///< null for nothing
    std::string name{};
    bool chosen = false; ///< by the user; else it is the one that came with the trace
};

Comparison ownBaseline(const Trace& trace);
/// The name also says where the baseline is from, if that differs from where `trace` is.
Comparison chosenBaseline(const Trace& trace, std::shared_ptr<const Trace> baseline,
                          std::string_view name);

/// The GPU, workload and parameters that differ: "Streams: 4 → 8".
std::vector<std::string> changedSettings(const Trace& before, const Trace& after);
/// The counts that differ, and the times that differ by 2% or more.
std::vector<std::string> changedFigures(const Trace& before, const Trace& after,
                                        const std::vector<Activity>& activitiesAfter);

} // namespace core
