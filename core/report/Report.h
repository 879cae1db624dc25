#pragma once

// What the commands print. Scripts rely on the JSON fields: add to them, and never change one.

#include "core/chart/summary/IdealBeside.h"
#include "core/chart/summary/Summary.h"
#include "core/diagnosis/Diagnosis.h"
#include "core/whatif/Worth.h"

namespace core {

/// It refers to the trace.
struct Report {
    /// With no `narrowed`, the figures are the whole trace's and the findings are the main phase's.
    /// `with` must already stand for the same part.
    Report(const Trace& source, Phases found, const std::optional<Focus>& narrowed,
           Comparison with);

    const Trace& trace;
    Phases phases;
    Comparison baseline;
    Focus figuresOf;
    Focus findingsOf;
    std::vector<Activity> activities;
    Summary summary;
    Diagnosis diagnosis;
    Diagnosis course; ///< the critical path and the floor of `figuresOf`
    std::vector<Diagnosis> byPhase{};
    std::vector<Worth> ranking{};
    std::optional<IdealAccount> ideal{}; ///< a run has it unasked
};

std::string reportText(const Report& report);
std::string reportJson(const Report& report);

/// One of a GPU's figures.
struct Measure {
    const char* key;
    const char* label;
    std::int64_t value;

    std::string text() const
    {
        return std::string_view(key).ends_with("_ns") ? formatDuration(value) : formatCount(value);
    }
};
/// Those of communication come only where there is any.
std::vector<Measure> measures(const Activity& activity);

std::string workloadsText();
std::string workloadsJson();

} // namespace core
