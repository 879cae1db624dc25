#pragma once

#include "core/trace/Device.h"
#include "core/trace/RunInfo.h"
#include "core/workload/Parameter.h"
#include "core/workload/Plan.h"

namespace core {

/// The Plan's result buffers after a run, in the order of their declaration.
struct Results {
    std::vector<std::span<const std::byte>> buffers;

    template <typename Element>
    std::span<const Element> as(std::size_t index) const
    {
        const auto bytes = buffers.at(index);
        return {reinterpret_cast<const Element*>(bytes.data()), bytes.size() / sizeof(Element)};
    }
};

/// An experiment: declared parameters and pure functions of their values.
struct Workload {
    std::string id;
    std::string title;
    std::string question; ///< what a user comes to it for
    std::vector<Parameter> parameters;
    /// Replaces automatic values. The device's rates have been measured.
    Settings (*resolve)(const Settings&, const Device&) = nullptr;
    Plan (*plan)(const Settings&) = nullptr;
    std::string baselineName;
    /// The settings to compare with, given those that the user asked for. Same results, plainly.
    Settings (*baseline)(const Settings&) = nullptr;
    /// Compares the results with the CPU's.
    Verdict (*check)(const Settings&, const Results&) = nullptr;

    Settings defaults() const;
    /// Throws an Error that lists the keys if there is no such parameter.
    const Parameter& parameter(std::string_view key) const;
    /// The defaults, overridden by `given`. Throws on a key or value that is not valid.
    Settings validated(const Settings& given) const;
};

const std::vector<Workload>& workloads();
/// Null for an id that this release does not know, as a newer release's trace may have.
const Workload* findWorkload(std::string_view id);
/// Throws an Error that lists the ids if there is no such workload.
const Workload& workload(std::string_view id);

/// The workload's title, or failing that its id.
std::string runTitle(const RunInfo& run);
/// What tells a run from others in a list: its first setting, and the others that are not defaults.
std::string runLabel(const RunInfo& run);
/// Each setting with its label, in the form's order.
std::vector<Attribute> describeSettings(const RunInfo& run);
/// "Streams: 4 · Data: 64 MiB".
std::string settingsLine(const RunInfo& run);

} // namespace core
