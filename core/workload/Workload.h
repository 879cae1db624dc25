#pragma once

#include "core/diagnosis/Cause.h"
#include "core/source/HostCode.h"
#include "core/trace/Trace.h"
#include "core/workload/Parameter.h"

#include <functional>

namespace core {

inline constexpr const char* scenarioId = "scenario";

/// The result buffers after a run, in the order of their declaration.
struct Results {
    std::vector<std::span<const std::byte>> buffers;

    template <typename Element>
    std::span<const Element> as(std::size_t index) const
    {
        const auto bytes = buffers.at(index);
        return {reinterpret_cast<const Element*>(bytes.data()), bytes.size() / sizeof(Element)};
    }
};

Settings onOneStream(const Settings& settings);

/// The plain way to the same results, which a run is timed and checked against.
struct Baseline {
    std::string name = "1 stream";
    /// Given the settings that the user asked for.
    Settings (*settings)(const Settings&) = onOneStream;
    /// For workloads whose work grows with their streams: the same calls, all in one stream.
    bool sharesOneStream = false;
};

/// What a workload's own figures are worked out from.
struct Timing {
    Nanos untraced = 0;
    Nanos span = 0;
    Nanos busierDirection = 0; ///< of uploads and downloads
    double kernelsAtOnce = 0;
    bool predicted = false;
};

/// Settings that show one effect. Each has a bundled recording.
struct Example {
    std::string name; ///< empty for the defaults
    std::string title;
    Settings settings;
};

/// The setting that cures a finding.
struct Remedy {
    Cause cause;
    std::string key;
    Value value;
};

/// An experiment: declared parameters and pure functions of their values.
struct Workload {
    std::string id;
    std::string title;
    std::string question; ///< what a user comes to it for
    std::vector<Parameter> parameters;

    /// Throws an Error for values that are each valid and do not go together.
    void (*refuseConflicts)(const Settings&) = [](const Settings&) {};
    /// Replaces automatic values. A device whose facts are unknown gets typical ones.
    Settings (*resolve)(const Settings&, const Device&) = [](const Settings& given, const Device&) {
        return given;
    };
    /// Given resolved settings.
    std::function<HostCode(const Settings&)> code{};
    Baseline baseline{};
    /// Compares the results with the CPU's.
    Verdict (*check)(const Settings&, const Results&) = nullptr;
    /// If set, results are floats that may differ from the baseline's by this much.
    float tolerance = 0;
    std::vector<Metric> (*measure)(const Settings&, const Timing&) =
        [](const Settings&, const Timing&) { return std::vector<Metric>(); };
    std::vector<Remedy> remedies{};
    std::vector<Example> examples{};
    /// The text of a scenario. ScenarioWorkload.h makes those.
    std::string scenario{};

    bool isScenario() const { return id == scenarioId; }

    /// "pipeline-pageable.sstrace.gz".
    std::string recordingName(const Example& example) const;
    /// Null if no example has these settings.
    const Example* exampleWith(const Settings& settings) const;
    Settings defaults() const;
    /// Throws an Error that lists the keys if there is no such parameter.
    const Parameter& parameter(std::string_view key) const;
    /// The defaults, overridden by `given`. Throws on a key or value that is not valid.
    Settings validated(const Settings& given) const;
};

const std::vector<Workload>& workloads();
/// Null for an id that this release does not know, as a newer release's trace may have.
const Workload* findWorkload(std::string_view id);
/// The built-in one or the scenario that a run is of. Empty if this release cannot run it.
std::optional<Workload> workloadOf(const RunInfo& run);
/// Throws an Error that lists the ids if there is no such workload.
const Workload& workload(std::string_view id);

/// Gives the trace of a run its workload's own figures.
void addMetrics(const Workload& workload, Trace& trace);

/// The workload's title, or failing that its id.
std::string runTitle(const RunInfo& run);
/// What tells a run from others in a list: its first setting, and the others that are not defaults.
std::string runLabel(const RunInfo& run);
/// Each setting with its label, in the form's order.
std::vector<Attribute> describeSettings(const RunInfo& run);
/// "Streams: 4 · Data: 64 MiB".
std::string settingsLine(const RunInfo& run);

} // namespace core
