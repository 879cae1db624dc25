#include "core/chart/details/Details.h"

#include "core/chart/details/SharedData.h"
#include "core/diagnosis/Explanation.h"

#include <fmt/ranges.h>

namespace core {
namespace {

std::vector<Attribute> times(Span span)
{
    return {{"Duration", formatInstant(span.length(), 1, span.length())},
            {"Start", formatInstant(span.start, 1, span.end)},
            {"End", formatInstant(span.end, 1, span.end)}};
}

std::string shareOf(const SpanSet& spans, Span range)
{
    return formatPercent(static_cast<double>(spans.busyWithin(range)) /
                         static_cast<double>(std::max<Nanos>(range.length(), 1)));
}

void addOperation(const Trace& trace, const Operation& op, std::vector<Attribute>& facts)
{
    const std::optional<Nanos> delay = queueDelay(trace, op);
    facts.push_back({"Queue delay", delay ? formatDuration(*delay) : "unknown"});
    if (op.kind != OperationKind::Kernel) {
        facts.push_back({"Size", op.bytes > 0 ? formatRoundBytes(op.bytes) : "unknown"});
        if (const auto speed = bandwidth(op))
            facts.push_back({"Speed", formatBandwidth(*speed)});
        const std::string from =
            op.kind == OperationKind::Memset ? "" : fmt::format("{} → ", memoryNames[op.source]);
        facts.push_back({"Memory", from + std::string(memoryNames[op.target])});
        if (const auto uses = trace.usesOf(op.call); uses.size() == 2 && !trace.data)
            facts.push_back({"Buffers", fmt::format("{} → {}", uses[0].buffer, uses[1].buffer)});
        if (op.peer)
            facts.push_back({op.isFromPeer ? "From" : "To", fmt::format("GPU {}", *op.peer)});
    } else if (op.shape != none) {
        const LaunchShape& shape = trace.shapes[op.shape];
        facts.insert(facts.end(), {{"Grid", shapeText(shape.grid, "block")},
                                   {"Block", shapeText(shape.block, "thread")},
                                   {"Registers", shape.registers > 0
                                                     ? fmt::format("{} per thread", shape.registers)
                                                     : "unknown"},
                                   {"Shared memory", formatBytes(shape.sharedBytes)}});
    }
    const Stream& stream = trace.streams[op.stream];
    facts.push_back(
        {"Stream", trace.streamName(op.stream) +
                       (stream.kind == StreamKind::NonBlocking ? ", non-blocking" : "")});
    facts.push_back({"GPU", trace.device(stream.key.device).name});
    if (op.call != none)
        facts.push_back({"Called by", trace.names[trace.calls[op.call].name]});
    if (op.name != none)
        facts.push_back({"Name", trace.names[op.name]});
}

/// Empty unless copies in the other direction ran beside it, and slowed it.
std::string describeSlowing(const Chart& chart, Index index)
{
    const Operation& op = chart.trace->operations[index];
    const auto slowed = std::ranges::lower_bound(chart.slowedCopies, std::pair(index, Nanos{0}));
    const bool up = op.kind == OperationKind::Upload;
    const auto isOther = [&](const Row& row) {
        return row.kind == RowKind::Engine &&
               row.only == (up ? OperationKind::Download : OperationKind::Upload) &&
               chart.activities[row.activity].device == chart.trace->streams[op.stream].key.device;
    };
    const auto other = std::ranges::find_if(chart.rows, isOther);
    if (slowed == chart.slowedCopies.end() || slowed->first != index || other == chart.rows.end() ||
        other->busy().busyWithin({op.start, op.end}) == 0)
        return {};
    return fmt::format(" It shared the link with {} for {} of its time, which slowed it: alone it "
                       "would take about {}.",
                       up ? "downloads" : "uploads", shareOf(other->busy(), {op.start, op.end}),
                       formatDuration(slowed->second));
}

/// Puts its data and its two earlier instants before its start.
void addWait(const Chart& chart, Index index, Details& details)
{
    const Trace& trace = *chart.trace;
    const Operation& op = trace.operations[index];
    if (!chart.isJudged) {
        details.explanation = "Why it waited will show here once the findings are ready.";
        return;
    }
    const Wait& wait = chart.diagnosis.waits[index];
    const std::optional<Nanos> submitted = submittedAt(trace, op, wait);
    details.explanation = explainWait(trace, index, wait);
    if (const Need need = needOfWait(chart, index); need != Need::Unknown)
        details.explanation += need == Need::Needed
                                   ? " The data needs that order."
                                   : " The two share no data that needs that order.";
    details.explanation += describeSlowing(chart, index);
    details.facts.insert(
        details.facts.begin() + 1,
        {{"Submitted", submitted ? formatInstant(*submitted, 1, op.end) : "unknown"},
         {"Ready", submitted ? formatInstant(readyAt(trace, op, wait), 1, op.end) : "unknown"}});
    const std::vector<Attribute> data = dataFacts(chart, index);
    details.facts.insert(details.facts.begin() + 1, data.begin(), data.end());
}

} // namespace

std::optional<Nanos> queueDelay(const Trace& trace, const Operation& op)
{
    // The GPU's clock only approximates the host's, so the difference can dip under 0.
    return op.call == none
               ? std::nullopt
               : std::optional(std::max<Nanos>(0, op.start - trace.calls[op.call].start));
}

std::optional<double> bandwidth(const Operation& op)
{
    if (op.bytes <= 0 || op.end == op.start)
        return std::nullopt;
    return static_cast<double>(op.bytes) / static_cast<double>(op.end - op.start);
}

std::string_view kindTitle(OperationKind kind)
{
    return EnumNames<OperationKind, 5>{{"Kernel", "Upload", "Download", "Copy", "Memset"}}[kind];
}

std::string shapeText(const std::array<std::uint32_t, 3>& sizes, std::string_view noun)
{
    if (sizes[1] == 1 && sizes[2] == 1)
        return formatCount(sizes[0], noun);
    return fmt::format("{} {}s", fmt::join(sizes, "×"), noun);
}

Details recordDetails(const Chart& chart, Record record)
{
    Details details{printable(chart.nameOf(record)), times(chart.spanOf(record))};
    if (const Operation* op = chart.operationOf(record)) {
        details.title =
            op->name != none ? chart.shortNameOf(record) : std::string(kindTitle(op->kind));
        if (record.source == Source::Baseline)
            details.title += " (baseline)";
        if (chart.traceOf(record).origin == Origin::Predicted)
            details.title += " (predicted)";
        if (record.source == Source::Operation)
            addWait(chart, record.index, details);
        addOperation(chart.traceOf(record), *op, details.facts);
    } else if (record.source == Source::HostCall) {
        const Thread& thread = chart.trace->threads[chart.trace->calls[record.index].thread];
        details.facts.push_back(
            {"Thread", fmt::format("{} of process {}", thread.id, thread.process)});
        if (const Index work = chart.submitted[record.index]; work != none)
            details.facts.push_back({"Submitted", chart.shortNameOf({Source::Operation, work})});
    }
    const auto race = std::ranges::find_if(chart.trace->races, [&](const Race& one) {
        return one.first == record || one.second == record;
    });
    if (race != chart.trace->races.end())
        details.explanation = fmt::format("A race: {} {}", race->text, details.explanation);
    if (const std::string caller = chart.callers.describe(*chart.trace, chart.callOf(record));
        !caller.empty())
        details.facts.insert(details.facts.begin() + 1, {"Operator", caller});
    if (const Place* place = chart.trace->placeOf(chart.callOf(record)))
        details.facts.insert(
            details.facts.begin() + 1,
            {"Source", place->label() + (place->function.empty() ? "" : " in " + place->function)});
    return details;
}

Details rangeDetails(const Chart& chart, Span range)
{
    Details details{"Range", times(range)};
    for (const Row& row : chart.rows) {
        if (row.kind != RowKind::Engine && row.kind != RowKind::Overlap)
            continue;
        const Activity& activity = chart.activities[row.activity];
        const std::string gpu =
            chart.activities.size() > 1 ? fmt::format("GPU {}: ", activity.device) : "";
        const auto add = [&](const std::string& name, const SpanSet& spans) {
            details.facts.push_back(
                {gpu + name, fmt::format("{} ({})", shareOf(spans, range),
                                         formatDuration(spans.busyWithin(range)))});
        };
        if (row.kind == RowKind::Engine) {
            add(row.label, row.busy());
        } else {
            add("Copy beside kernel", activity.copyAndKernel);
            add("Two or more engines", activity.twoEngines);
        }
    }
    return details;
}

std::string rangeCaption(const Chart& chart, Span range)
{
    std::string text = formatDuration(range.length());
    for (const Row& row : chart.rows) {
        if (chart.activities.size() == 1 && row.kind == RowKind::Engine &&
            row.only == OperationKind::Kernel)
            text += fmt::format(" · compute {} · overlap {}", shareOf(row.busy(), range),
                                shareOf(chart.activities[0].copyAndKernel, range));
    }
    return text;
}

} // namespace core
