#include "core/chart/Tooltip.h"

#include <fmt/format.h>

namespace core {
namespace {

constexpr EnumNames<OperationKind, 5> titles{{"Kernel", "Upload", "Download", "Copy", "Memset"}};

std::string times(Nanos start, Nanos end)
{
    const Nanos step = end - start < 100'000 ? 1 : 1000;
    return fmt::format("From {} to {}", formatInstant(start, step, end),
                       formatInstant(end, step, end));
}

std::string shapeText(const std::array<std::uint32_t, 3>& sizes, std::string_view noun)
{
    if (sizes[1] == 1 && sizes[2] == 1)
        return formatCount(sizes[0], noun);
    return fmt::format("{} {}s", fmt::join(sizes, "×"), noun);
}

Tooltip describe(const Trace& trace, const Operation& op, Nanos shift)
{
    const Nanos duration = op.end - op.start;
    std::string subject = op.name != none ? shortKernelName(trace.names[op.name]) : "unnamed";
    std::vector<std::string> lines;
    if (op.kind != OperationKind::Kernel) {
        const MemoryKind host = op.kind == OperationKind::Upload ? op.source : op.target;
        subject = formatBytes(op.bytes);
        if (host == MemoryKind::Pinned || host == MemoryKind::Pageable)
            subject += fmt::format(" {}", memoryNames[host]);
        if (duration > 0 && op.bytes > 0) {
            lines.push_back(
                formatBandwidth(static_cast<double>(op.bytes) / static_cast<double>(duration)));
        }
    } else if (op.shape != none) {
        const LaunchShape& shape = trace.shapes[op.shape];
        lines.push_back(shapeText(shape.grid, "block") + " of " + shapeText(shape.block, "thread"));
    }
    lines.push_back(trace.streamName(op.stream) + " · " + times(op.start + shift, op.end + shift));
    if (op.call != none && op.start >= trace.calls[op.call].start) {
        const HostCall& call = trace.calls[op.call];
        lines.push_back(fmt::format("Started {} after {} was called",
                                    formatDuration(op.start - call.start), trace.names[call.name]));
    }
    return {fmt::format("{} · {} · {}", titles[op.kind], subject, formatDuration(duration)), lines};
}

template <typename Record>
Tooltip describeHostTime(const Trace& trace, const Record& record, const char* what)
{
    return {trace.names[record.name] + " · " + formatDuration(record.end - record.start),
            {what, times(record.start, record.end)}};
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
    const Trace& trace = *chart.trace;
    const Row& row = chart.rows[hit.row];
    switch (row.kind) {
    case RowKind::Host:
        return describeHostTime(trace, trace.calls[hit.record], "The host was inside this call.");
    case RowKind::Overhead:
        return describeHostTime(trace, trace.overheads[hit.record],
                                "Host time taken by the driver or the tracer.");
    case RowKind::Overlap: return describeOverlap(chart.activities[row.activity], hit.time);
    case RowKind::Baseline: {
        Tooltip tip =
            describe(*trace.baseline, trace.baseline->operations[hit.record], chart.baselineShift);
        tip.lines.push_back("From the baseline: " + trace.baselineName);
        return tip;
    }
    default: return describe(trace, trace.operations[hit.record], 0);
    }
}

Index callOf(const Chart& chart, const Hit& hit)
{
    const RowKind kind = chart.rows[hit.row].kind;
    if (kind == RowKind::Engine || kind == RowKind::Stream)
        return chart.trace->operations[hit.record].call;
    return kind == RowKind::Host ? hit.record : none;
}

std::string shortKernelName(std::string_view name)
{
    constexpr std::string_view anonymous = "(anonymous namespace)::";
    if (const std::size_t at = name.find(anonymous); at < name.find('<') && at == name.find('('))
        name.remove_prefix(at + anonymous.size());
    std::string_view bare = name.substr(0, name.find_first_of("<("));
    bare.remove_prefix(bare.find_last_of(" :") + 1);
    return printable(bare.empty() ? name : bare, 80);
}

} // namespace core
