#include "core/trace/Activity.h"

#include <algorithm>
#include <map>
#include <set>

namespace core {
namespace {

class Tally {
public:
    void add(const Operation& op)
    {
        const auto kind = static_cast<std::size_t>(op.kind);
        m_activity.span = m_streams.empty()
                              ? Span{op.start, op.end}
                              : Span{m_activity.span.start, std::max(m_activity.span.end, op.end)};
        m_streams.insert(op.stream);
        ++m_activity.counts[kind];
        if (op.kind == OperationKind::Kernel)
            m_kernelSum += static_cast<double>(op.end - op.start);
        // Kernels come by start, so one is doubled up for as long as any earlier one lasts.
        if (op.kind == OperationKind::Kernel && m_busy[kind].end() > op.start)
            m_multiKernel.merge({op.start, std::min(op.end, m_busy[kind].end())});
        m_busy[kind].merge({op.start, op.end});
    }

    Activity finish(std::uint32_t device, const Trace& trace)
    {
        const auto& [kernels, uploads, downloads, others, memsets] = m_busy;
        const SpanSet copies = coveredBy(1, {&uploads, &downloads, &others});
        std::set<std::pair<std::uint32_t, std::uint32_t>> streams;
        for (const Index stream : m_streams) {
            if (trace.streams[stream].kind != StreamKind::Migrations)
                streams.emplace(trace.streams[stream].key.process, trace.streams[stream].key.id);
        }

        m_activity.device = device;
        m_activity.streams = std::ssize(streams);
        m_activity.kernelBusy = kernels.total();
        m_activity.kernelsAtOnce =
            kernels.empty() ? 0 : m_kernelSum / static_cast<double>(kernels.total());
        m_activity.uploadBusy = uploads.total();
        m_activity.downloadBusy = downloads.total();
        m_activity.copyBusy = copies.total();
        m_activity.bothDirections = coveredBy(2, {&uploads, &downloads}).total();
        m_activity.multiKernel = m_multiKernel.total();
        m_activity.copyAndKernel = coveredBy(2, {&copies, &kernels});
        m_activity.twoEngines = coveredBy(2, {&kernels, &uploads, &downloads, &others});
        m_activity.threeEngines = coveredBy(3, {&kernels, &uploads, &downloads, &others});
        return std::move(m_activity);
    }

private:
    Activity m_activity;
    std::array<SpanSet, operationNames.names.size()> m_busy;
    SpanSet m_multiKernel;
    double m_kernelSum = 0;
    std::set<Index> m_streams;
};

} // namespace

double Activity::overlapShare() const
{
    return kernelBusy == 0
               ? 0
               : static_cast<double>(copyAndKernel.total()) / static_cast<double>(kernelBusy);
}

std::vector<Activity> analyse(const Trace& trace)
{
    std::map<std::uint32_t, Tally> tallies;
    for (const Operation& op : trace.operations)
        tallies[trace.streams[op.stream].key.device].add(op);
    std::vector<Activity> activities;
    activities.reserve(tallies.size());
    for (auto& [device, tally] : tallies)
        activities.push_back(tally.finish(device, trace));
    return activities;
}

Index firstAfterStartUp(const Trace& trace)
{
    if (trace.run)
        return 0;
    const auto duration = [](const Operation& op) {
        return static_cast<double>(op.end - op.start);
    };
    double trifle = 0;
    for (const Operation& op : trace.operations)
        trifle += duration(op) / 50;
    const Nanos end = gpuSpan(trace).end;
    Index first = 0;
    Nanos busyUntil = trace.operations.front().start;
    for (Index i = 0; i < trace.operations.size() && trifle > 0; ++i) {
        const Operation& op = trace.operations[i];
        if (op.start - busyUntil > (end - op.start) / 2)
            first = i;
        busyUntil = std::max(busyUntil, op.end);
        trifle -= duration(op);
    }
    return first;
}

Span gpuSpan(const Trace& trace)
{
    if (trace.operations.empty())
        return {};
    return {trace.operations.front().start,
            std::ranges::max(trace.operations, {}, &Operation::end).end};
}

} // namespace core
