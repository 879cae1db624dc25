#include "core/chart/details/Tooltip.h"

#include "core/chart/details/Details.h"
#include "core/diagnosis/Explanation.h"

#include <fmt/format.h>

namespace core {
namespace {

std::string fromTo(Span span)
{
    const Nanos step = span.length() < 100'000 ? 1 : 1000;
    return fmt::format("From {} to {}", formatInstant(span.start, step, span.end),
                       formatInstant(span.end, step, span.end));
}

Tooltip describe(const Trace& trace, const Operation& op, Span span, const std::string& name)
{
    std::string subject = op.name != none ? name : "unnamed";
    std::vector<std::string> lines;
    if (op.kind != OperationKind::Kernel) {
        const MemoryKind host = op.kind == OperationKind::Upload ? op.source : op.target;
        subject = op.bytes > 0 ? formatRoundBytes(op.bytes) : "size unknown";
        if (host == MemoryKind::Pinned || host == MemoryKind::Pageable)
            subject += fmt::format(" {}", memoryNames[host]);
        if (const auto speed = bandwidth(op))
            lines.push_back(formatBandwidth(*speed));
    } else if (op.shape != none) {
        const LaunchShape& shape = trace.shapes[op.shape];
        lines.push_back(shapeText(shape.grid, "block") + " of " + shapeText(shape.block, "thread"));
    }
    lines.push_back(trace.streamName(op.stream) + " · " + fromTo(span));
    if (const auto delay = queueDelay(trace, op))
        lines.push_back(fmt::format("Started {} after {} was called", formatDuration(*delay),
                                    trace.names[trace.calls[op.call].name]));
    return {fmt::format("{} · {} · {}", kindTitle(op.kind), subject, formatDuration(span.length())),
            lines};
}

Tooltip describeOverlap(const Activity& activity, Nanos time)
{
    const Span instant{time, time + 1};
    const bool three = activity.threeEngines.busyWithin(instant) > 0;
    const char* what = three ? "Copies and a kernel run at once."
                       : activity.copyAndKernel.busyWithin(instant) > 0
                           ? "A copy and a kernel run at once."
                           : "Copies run in two directions at once.";
    const Nanos ofThree = activity.threeEngines.total();
    const Nanos total = three ? ofThree : activity.twoEngines.total() - ofThree;
    return {three ? "Three engines busy" : "Two engines busy",
            {what, formatDuration(total) + " in the whole trace"}};
}

} // namespace

Tooltip tooltipFor(const Chart& chart, const Hit& hit)
{
    const Record record = hit.record;
    if (record.index == none)
        return describeOverlap(chart.activities[chart.rows[hit.row].activity], hit.time);
    const Span span = chart.spanOf(record);
    if (const Operation* op = chart.operationOf(record)) {
        Tooltip tip = describe(chart.traceOf(record), *op, span, chart.shortNameOf(record));
        if (const std::string caller = chart.callers.describe(*chart.trace, chart.callOf(record));
            !caller.empty())
            tip.lines.push_back("From " + caller);
        if (record.source == Source::Baseline)
            tip.lines.push_back("From the baseline: " + chart.baseline.name);
        else if (record.source == Source::Prediction)
            tip.lines.emplace_back("Predicted, not measured");
        else if (chart.isJudged)
            tip.lines.push_back(
                explainWait(*chart.trace, record.index, chart.diagnosis.waits[record.index]));
        return tip;
    }
    const char* what =
        record.source == Source::HostCall   ? "The host was inside this call."
        : record.source == Source::Range    ? "The program gave this time its name."
        : record.source == Source::Sampled  ? "Samples found the host in this function, most often "
                                              "at this line. Its ends are rough."
        : record.source == Source::Operator ? "The framework was in this operator."
                                            : "Host time taken by the driver or the profiler.";
    return {fmt::format("{} · {}", chart.nameOf(record), formatDuration(span.length())),
            {what, fromTo(span)}};
}

std::optional<Tooltip> idleTooltip(const Layout& layout, double x, double y)
{
    const Chart& chart = layout.chart();
    const Viewport& view = layout.viewport();
    const std::optional<std::size_t> index = layout.rowAt(y);
    if (!index || x < view.left || x > view.right())
        return std::nullopt;
    const Row& row = chart.rows[*index];
    if (row.kind != RowKind::Stream && row.kind != RowKind::Engine)
        return std::nullopt;
    const Nanos time = view.timeAt(x);
    Nanos since = std::min(time, chart.trace->operations.front().start);
    Index next = none;
    for (const Lane& lane : row.lanes) {
        const std::size_t at = lane.spans.firstEndingAfter(time);
        if (at > 0)
            since = std::max(since, lane.spans[at - 1].end);
        if (at < lane.spans.size())
            next = std::min(next, lane.records[at]);
    }
    if (next == none || !chart.isJudged || chart.trace->operations[next].start <= time)
        return std::nullopt;
    return Tooltip{fmt::format("{} · idle for {}", row.label,
                               formatDuration(chart.trace->operations[next].start - since)),
                   {explainIdle(*chart.trace, next, chart.diagnosis.waits[next], time)}};
}

} // namespace core
