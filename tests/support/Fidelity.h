#pragma once
// How close a trace comes out when it is lifted and simulated with no edit.

#include "core/engine/Simulator.h"
#include "core/import/Open.h"
#include "core/lift/Lift.h"
#include "core/trace/Activity.h"

#include <cmath>
#include <filesystem>
#include <set>

namespace test {

inline double percentile(std::vector<double> values, double share)
{
    std::ranges::sort(values);
    return values.at(
        static_cast<std::size_t>(std::ceil(share * static_cast<double>(values.size() - 1))));
}

/// Errors as shares of the span. Starts count from the first operation's.
struct Fidelity {
    double span = 0; ///< positive if the simulation is longer
    double medianStart = 0;
    double ninetiethStart = 0;
};

inline Fidelity fidelityOf(const core::Trace& trace)
{
    const core::Lifted lifted = lift(core::Schedule(trace, {}));
    const core::Timeline timeline = simulate(lifted.program, lifted.gpus);
    const core::Span measured = gpuSpan(trace);
    const auto length = static_cast<double>(std::max<core::Nanos>(measured.length(), 1));
    const double first = std::ranges::min(timeline.tasks, {}, &core::Interval::start).start;
    std::vector<double> starts(trace.operations.size());
    for (std::size_t i = 0; i < starts.size(); ++i) {
        const auto start = static_cast<double>(trace.operations[i].start - measured.start);
        starts[i] = std::abs(timeline.tasks[i].start - first - start) / length;
    }
    return {timeline.span / length - 1, percentile(starts, 0.5), percentile(starts, 0.9)};
}

/// Passes `use` each file at or under the path that opens as a trace and has GPU work.
template <typename Use>
void forEachTrace(const std::filesystem::path& path, const Use& use)
{
    std::set<std::filesystem::path> files{path};
    if (is_directory(path))
        files = {std::filesystem::recursive_directory_iterator(path), {}};
    for (const std::filesystem::path& file : files) {
        core::Trace trace;
        try {
            trace = core::openTrace(file);
        } catch (const core::Error&) {
            continue;
        }
        if (!trace.operations.empty())
            use(file, trace);
    }
}

} // namespace test
