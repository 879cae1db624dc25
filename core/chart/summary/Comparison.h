#pragma once

#include "core/phases/Focus.h"
#include "core/trace/Activity.h"

namespace core {

/// What a trace is measured against.
struct Comparison {
    std::shared_ptr<const Trace> trace{}; ///< null for nothing
    std::string name{};
    bool chosen = false; ///< by the user; else it is the one that came with the trace
    /// What stands for the part under study. Without it, only whole traces can be compared.
    std::optional<Indices> operations{};
    std::vector<std::string> doubts{}; ///< why the speed-up may mislead

    /// Those, or else all. There must be a trace.
    Indices compared() const { return operations.value_or(indicesOf(trace->operations)); }
};

/// The same baseline, with the phase of it that stands for this one: the one in the same place if
/// both programs have the same phases, else main for main, else one of the same name.
Comparison forPhase(Comparison baseline, const Phases& phases, Index phase);

Comparison ownBaseline(const Trace& trace);
/// The name also says where the baseline is from, if that differs from where `trace` is.
Comparison chosenBaseline(const Trace& trace, std::shared_ptr<const Trace> baseline,
                          std::string_view name);

/// For each trace, the settings in which it differs from any other: "4 streams · Tesla T4". Its
/// own name follows where that does not tell it from all of them.
std::vector<std::string> distinctNames(std::span<const Trace* const> traces,
                                       std::vector<std::string> ownNames);

/// The GPU, workload and parameters that differ: "Streams: 4 → 8".
std::vector<std::string> changedSettings(const Trace& before, const Trace& after);
/// The counts that differ, and the times that differ by 2% or more.
std::vector<std::string> changedFigures(const std::vector<Activity>& before,
                                        const std::vector<Activity>& after);

} // namespace core
