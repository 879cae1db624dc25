#include "core/chart/Chart.h"

#include "core/chart/RowBuilder.h"
#include "core/chart/Viewport.h"
#include "core/workload/Fix.h"

#include <fmt/format.h>

#include <algorithm>

namespace core {
namespace {

Span withMargin(Span span)
{
    return {span.start,
            std::max(span.end + span.length() / 50, span.start + Viewport::shortestRange)};
}

/// From the call that began the GPU's work to the end of that work.
Span workOf(const Chart& chart)
{
    const Trace& trace = *chart.trace;
    if (trace.operations.empty())
        return chart.extent;
    // A what-if and its original share their start-up.
    const bool skipsStartUp = !chart.baseline.trace || chart.showsOriginal();
    const Operation& first = trace.operations[skipsStartUp ? firstAfterStartUp(trace) : 0];
    Span work{first.start, gpuSpan(trace).end};
    const Index call = first.call;
    if (call != none && work.start - trace.calls[call].start <= work.length())
        work.start = std::min(work.start, trace.calls[call].start);
    return work;
}

std::vector<float> outlineOf(const SpanSet& spans, Span extent)
{
    constexpr int parts = 4096;
    const Viewport view{extent, 0, parts};
    std::vector<float> shares(parts);
    for (int part = 0; float& share : shares) {
        const Nanos start = view.timeAt(part++);
        const Span range{start, std::max(view.timeAt(part), start + 1)};
        share = static_cast<float>(spans.busyWithin(range)) / static_cast<float>(range.length());
    }
    return shares;
}

/// Passes the host's record to `use`.
template <typename Use>
auto onHost(const Trace& trace, Record record, const Use& use)
{
    if (record.source == Source::Overhead)
        return use(trace.overheads[record.index]);
    return use((record.source == Source::HostCall ? trace.calls : trace.ranges)[record.index]);
}

} // namespace

const Trace& Chart::traceOf(Record record) const
{
    return record.source == Source::Baseline     ? *baseline.trace
           : record.source == Source::Prediction ? *prediction
                                                 : *trace;
}

const Operation* Chart::operationOf(Record record) const
{
    const bool onGpu = record.source == Source::Operation || record.source == Source::Baseline ||
                       record.source == Source::Prediction;
    return onGpu ? &traceOf(record).operations[record.index] : nullptr;
}

Span Chart::spanOf(Record record) const
{
    const Nanos shift = record.source == Source::Baseline     ? baselineShift
                        : record.source == Source::Prediction ? predictionShift
                                                              : 0;
    if (const Operation* op = operationOf(record))
        return {op->start + shift, op->end + shift};
    return onHost(*trace, record, [](const auto& one) { return Span{one.start, one.end}; });
}

std::string_view Chart::nameOf(Record record) const
{
    if (const Operation* op = operationOf(record))
        return op->name != none ? traceOf(record).names[op->name] : operationNames[op->kind];
    return trace->names[onHost(*trace, record, [](const auto& one) { return one.name; })];
}

Index Chart::callOf(Record record) const
{
    if (record.source == Source::Operation)
        return trace->operations[record.index].call;
    return record.source == Source::HostCall ? record.index : none;
}

std::shared_ptr<const Chart> makeChart(std::shared_ptr<const Trace> trace, const Progress& progress,
                                       const std::optional<Comparison>& chosen,
                                       std::shared_ptr<const Trace> prediction)
{
    auto chart = std::make_shared<Chart>();
    chart->trace = std::move(trace);
    const Trace& source = *chart->trace;
    progress.report(1, "Analysing");
    chart->baseline = chosen.value_or(ownBaseline(source));
    chart->activities = analyse(source);
    chart->summary = summarise(source, chart->activities, chart->baseline);
    chart->diagnosis = diagnoseRun(source, progress);
    chart->totals = NameTotals(source);
    chart->kinds.resize(source.operations.size());
    chart->submitted.assign(source.calls.size(), none);
    for (auto i = static_cast<Index>(source.operations.size()); i-- > 0;) {
        chart->kinds[i] = source.operations[i].kind;
        if (source.operations[i].call != none)
            chart->submitted[source.operations[i].call] = i;
    }

    const Span baseline = chart->baseline.trace ? gpuSpan(*chart->baseline.trace) : Span();
    chart->baselineShift = gpuSpan(source).start - baseline.start;
    const Span predicted = prediction ? gpuSpan(*prediction) : Span();
    chart->predictionShift = gpuSpan(source).start - predicted.start;
    if (prediction)
        addPredictionError(chart->summary, predicted.length());
    chart->prediction = std::move(prediction);
    if (const std::int64_t leftOut = buildRows(*chart, progress); leftOut > 0) {
        chart->summary.warnings.push_back(
            fmt::format("A row shows at most {} bars at once, so the chart leaves out {}. The "
                        "figures count them all.",
                        mostLanes, formatCount(leftOut, "bar")));
    }

    Span work = workOf(*chart);
    work.end = std::max(work.end, predicted.end + chart->predictionShift);
    chart->workAlone = withMargin(work);
    // The baseline counts too, unless it is so long that the work itself would be hard to read.
    const Nanos baselineLength = baseline.end + chart->baselineShift - work.start;
    if ((chart->showsOriginal() ? baselineLength / 20 : baseline.length() / 3) <= work.length())
        work.end = std::max(work.end, baseline.end + chart->baselineShift);
    chart->work = withMargin(work);
    chart->extent = withMargin(chart->extent);
    chart->extent.end = std::max(chart->extent.end, chart->work.end);
    for (Row& row : chart->rows) {
        if (row.kind == RowKind::Engine)
            row.outline = outlineOf(row.busy(), chart->extent);
    }
    return chart;
}

bool matches(std::string_view text, std::string_view sought)
{
    const auto lower = [](unsigned char c) { return std::tolower(c); };
    return sought.empty() || !std::ranges::search(text, sought, {}, lower, lower).empty();
}

} // namespace core
