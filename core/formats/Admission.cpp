#include "core/formats/Admission.h"

#include "core/formats/BundledProfiles.h"
#include "core/lift/RecordedData.h"
#include "core/trace/TraceBuilder.h"
#include "core/workload/Experiment.h"

#include <fmt/format.h>

#include <set>

namespace core {
namespace {

/// A framework makes streams by the dozen on each rank, and uses few of them.
void dropIdleStreams(Trace& trace)
{
    std::vector<Index> numbers(trace.streams.size(), none);
    std::vector<Stream> used;
    const auto renumber = [&](auto& records) {
        for (auto& record : records) {
            if (record.stream != none && numbers[record.stream] == none) {
                numbers[record.stream] = static_cast<Index>(used.size());
                used.push_back(trace.streams[record.stream]);
            }
            record.stream = record.stream == none ? none : numbers[record.stream];
        }
    };
    renumber(trace.operations);
    renumber(trace.syncs);
    trace.streams = std::move(used);
}

void checkLimits(const Trace& trace)
{
    const auto tooLate = [](const auto& records) {
        return std::ranges::any_of(records, [](const auto& one) { return one.end > longestTrace; });
    };
    if (tooLate(trace.operations) || tooLate(trace.calls) || tooLate(trace.ranges) ||
        tooLate(trace.operators) || tooLate(trace.samples) || tooLate(trace.overheads))
        refuse("Its records span more than the limit of 100 days, so some times must be wrong. "
               "Record the trace again.");
    std::set<std::uint32_t> devices;
    for (const Stream& stream : trace.streams)
        devices.insert(stream.key.device);
    if (std::max(devices.size(), trace.devices.size()) > mostDevices ||
        std::max(trace.streams.size(), trace.threads.size()) > mostStreams) {
        refuse(fmt::format("It has more than the limit of {} GPUs, or of {} streams or threads. "
                           "Record a shorter run.",
                           formatCount(mostDevices), formatCount(mostStreams)));
    }
    if (trace.baseline)
        checkLimits(*trace.baseline);
}

} // namespace

Trace admitted(Trace trace)
{
    if (trace.streams.size() > mostStreams / 4)
        dropIdleStreams(trace);
    checkLimits(trace);
    attachFlow(trace);
    inferData(trace);
    if (trace.baseline && !trace.baseline->allocations.empty()) {
        Trace baseline = *trace.baseline;
        inferData(baseline);
        trace.baseline = std::make_shared<const Trace>(std::move(baseline));
    }
    for (const Device& device : trace.devices) {
        if (const Profile* known = findProfileOfGpu(device.name))
            trace.references[device.index] = {std::make_shared<const Profile>(*known)};
    }
    return trace;
}

} // namespace core
