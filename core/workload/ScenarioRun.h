#pragma once
// A scenario is a workload whose parameters are its params. So it is predicted, run, swept and
// compared by the same code as the built-in ones.

#include "core/base/Progress.h"
#include "core/scenario/Labels.h"
#include "core/scenario/Matching.h"
#include "core/workload/Limits.h"

namespace core {

inline constexpr const char* scenarioId = "scenario";

/// `title` is the name of its file. Throws a scenario::TextError.
Workload scenarioWorkload(std::string text, std::string title);

/// Its text, with these values for its params.
std::string scenarioText(const Workload& workload, const Settings& settings);

/// A scenario and its baseline, ready to predict or to run.
class ScenarioRun {
public:
    /// Throws a scenario::TextError, also for work that adds up to more than `longest`.
    ScenarioRun(const Workload& workload, const Settings& settings, double longest);

    const scenario::Script& script() const { return m_script; }
    const scenario::Script& baseline() const { return m_baseline; }
    const RunInfo& info() const { return m_info; }

    Trace predict(const Profile& profile, const Progress& progress = {}) const;
    /// Labels a measured trace of one of the two scripts. `seen` has the threads and the spells.
    void label(Trace& measured, const scenario::Script& script,
               const scenario::Correspondence& seen) const;
    /// For a trace of the script that was saved without its data flow.
    void attachFlow(Trace& saved) const;
    /// Gives the script's trace its baseline and its CUDA code.
    void complete(Trace& trace, Trace baseline, const Rates& rates) const;

    /// Throws an Error if its buffers need more memory than is free, or a kernel would be too long
    /// for a GPU that drives a display.
    void check(const Device& device, const FreeMemory& free) const;

private:
    Trace predictScript(const scenario::Script& script, const Profile& profile) const;

    RunInfo m_info;
    scenario::Scenario m_scenario;
    scenario::Script m_script;
    scenario::Script m_baseline;
};

} // namespace core
