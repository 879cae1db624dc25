#include "core/chart/model/Chart.h"

#include "core/base/Parallel.h"
#include "core/chart/model/RowBuilder.h"
#include "core/chart/model/Viewport.h"
#include "core/chart/summary/IdealBeside.h"
#include "core/trace/Names.h"
#include "core/trace/Samples.h"
#include "core/workload/Workload.h"

#include <fmt/format.h>

#include <algorithm>

namespace core {
namespace {

Span withMargin(Span span)
{
    return {span.start,
            std::max(span.end + span.length() / 50, span.start + Viewport::shortestRange)};
}

/// From the call that began the part's work to the end of that work.
Span workOf(const Trace& trace, const Part& part)
{
    Span work = part.span;
    // What a scenario's host does before and after the GPU's work is part of the story.
    for (const Index range : indicesOf(trace.scenario.ranges).all())
        work = {std::min(work.start, trace.ranges[range].start),
                std::max(work.end, trace.ranges[range].end)};
    const Index call =
        part.operations.empty() ? none : trace.operations[part.operations.first].call;
    if (call != none && work.start - trace.calls[call].start <= work.length())
        work.start = std::min(work.start, trace.calls[call].start);
    return work;
}

/// A race needs both of its bars in view, if the first is near enough for the rest to be read.
Nanos startWithPartners(const Trace& trace, Span work)
{
    Nanos start = work.start;
    for (const Race& race : trace.races) {
        if (race.first.source != Source::Operation)
            continue;
        const Nanos first = trace.operations[race.first.index].start;
        if (first < work.start && (work.start - first) / 10 < work.length())
            start = std::min(start, first - work.length() / 50);
    }
    return start;
}

/// The times are on the chart's axis.
void chooseViews(Chart& chart, Nanos predictionEnd, Span baseline)
{
    const Trace& trace = *chart.trace;
    Span work =
        chart.phase == none ? chart.extent : workOf(trace, chart.phases.all[chart.phase].part);
    if (chart.phase != none && chart.phase == chart.phases.main)
        work.start = startWithPartners(trace, work);
    work.end = std::max(work.end, predictionEnd);
    chart.workAlone = withMargin(work);
    // The baseline counts too, unless it is so long that the work itself would be hard to read.
    if (baseline.length() / (chart.showsOriginal() ? 20 : 3) <= work.length())
        work.end = std::max(work.end, baseline.end);
    chart.work = withMargin(work);
    chart.extent = withMargin(chart.extent);
    chart.extent.end = std::max(chart.extent.end, chart.work.end);
    chart.allWork = chart.work;
    if (trace.run || chart.phase == none)
        return;
    const bool isWork = chart.phases.all[chart.phase].kind == PhaseKind::Work;
    chart.folds = Folds(trace, chart.phases, chart.extent, isWork ? chart.work : Span());
    if (!chart.phases.areSeveral())
        return;
    const Span all = chart.folds.fold(spanOf(chart.activities));
    const Span roomy =
        chart.folds.unfold(Span{all.start - all.length() / 200, all.end + all.length() / 100});
    chart.allWork = {std::max(chart.extent.start, roomy.start),
                     std::max(std::min(chart.extent.end, roomy.end), chart.work.end)};
}

/// Sets the focus and its figures.
void base(Chart& chart, const ChosenPart& chosen)
{
    const Trace& trace = *chart.trace;
    sideBySide(
        trace.operations.size(), [&] { chart.phases = findPhases(trace); },
        [&] { chart.activities = analyse(trace); });
    chart.phase = chosen.phase < chart.phases.all.size() ? chosen.phase : chart.phases.main;
    chart.focus = chosen.narrow         ? chosen.narrow(trace)
                  : chart.phase == none ? wholeFocus(trace)
                                        : phaseFocus(chart.phases, chart.phase);
    chart.baseline = forPhase(chart.baseline, chart.phases, chart.phase);
    chart.focused = chart.focus.name.empty() ? chart.activities : analyse(trace, chart.focus);
    Comparison with = chart.baseline;
    with.operations = chosen.narrow ? std::nullopt : with.operations;
    chart.summary = summarise(trace, chart.focused, with, chart.focus.name);
    addPhases(chart.summary, trace, chart.phases, chart.focus.phase);
}

void addFindings(Chart& chart, const Progress& progress)
{
    const Trace& trace = *chart.trace;
    Diagnoser diagnoser(trace, chart.phases, progress);
    progress.report(0.4, "Finding causes");
    chart.diagnosis = diagnoser.diagnose(chart.focus);
    chart.data = diagnoser.data();
    chart.slowedCopies = diagnoser.slowedCopies();
    chart.diagnosis.waits = std::move(diagnoser).takeWaits();
    chart.isJudged = true;
}

void addLookups(Chart& chart)
{
    const Trace& trace = *chart.trace;
    chart.kernelNames = distinctKernelNames(trace);
    chart.callers = Callers(trace);
    chart.events = eventMarks(trace);
    chart.kinds.resize(trace.operations.size());
    chart.submitted.assign(trace.calls.size(), none);
    for (auto i = static_cast<Index>(trace.operations.size()); i-- > 0;) {
        chart.kinds[i] = trace.operations[i].kind;
        if (trace.operations[i].call != none)
            chart.submitted[trace.operations[i].call] = i;
    }
}

std::vector<float> outlineOf(const SpanSet& spans, const Chart& chart)
{
    constexpr int parts = 4096;
    const Viewport view{chart.extent, 0, parts, &chart.folds};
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
auto onHost(const Chart& chart, Record record, const Use& use)
{
    const Trace& trace = *chart.trace;
    if (record.source == Source::Overhead)
        return use(trace.overheads[record.index]);
    return use((record.source == Source::HostCall  ? trace.calls
                : record.source == Source::Range   ? trace.ranges
                : record.source == Source::Sampled ? chart.sampled
                                                   : trace.operators)[record.index]);
}

} // namespace

const Trace& Chart::traceOf(Record record) const
{
    return record.source == Source::Baseline     ? *baseline.trace
           : record.source == Source::Prediction ? *beside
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
    return onHost(*this, record, [](const auto& one) { return Span{one.start, one.end}; });
}

std::string_view Chart::nameOf(Record record) const
{
    if (const Operation* op = operationOf(record))
        return op->name != none ? traceOf(record).names[op->name] : operationNames[op->kind];
    return trace->names[onHost(*this, record, [](const auto& one) { return one.name; })];
}

std::string Chart::shortNameOf(Record record) const
{
    const Operation* op = operationOf(record);
    if (op == nullptr || op->name == none)
        return printable(nameOf(record));
    return record.source == Source::Operation ? kernelNames[op->name]
                                              : shortKernelName(nameOf(record));
}

Index Chart::callOf(Record record) const
{
    if (record.source == Source::Operation)
        return trace->operations[record.index].call;
    return record.source == Source::HostCall ? record.index : none;
}

std::shared_ptr<const Chart> makeChart(std::shared_ptr<const Trace> trace, const Progress& progress,
                                       const std::optional<Comparison>& chosen,
                                       std::shared_ptr<const Trace> prediction,
                                       const ChosenPart& part)
{
    auto chart = std::make_shared<Chart>();
    chart->trace = std::move(trace);
    const Trace& source = *chart->trace;
    progress.report(1, "Analysing");
    chart->baseline = chosen.value_or(ownBaseline(source));
    chart->sampled = sampledRuns(source);
    Packed packed;
    sideBySide(
        source.operations.size(), [&] { base(*chart, part); },
        [&] { packed = pack(source, chart->sampled, progress); }, [&] { addLookups(*chart); });
    chart->totals = std::move(packed.totals);

    const Comparison& with = chart->baseline;
    const Span baseline = with.trace ? partOf(*with.trace, with.compared()).span : Span();
    const Nanos start = chart->phase != none && with.operations
                            ? chart->phases.all[chart->phase].part.span.start
                            : spanOf(chart->activities).start;
    chart->baselineShift = start - baseline.start;
    chart->beside = chart->prediction = std::move(prediction);
    if (part.withIdeal && hasIdealAccount(source)) {
        const IdealAccount account = idealAccount(source, progress);
        chart->beside = account.trace;
        chart->summary.changes = account.describe(source.baselineName);
    } else if (chart->prediction && !part.narrow) {
        addPredictionError(chart->summary, gpuSpan(*chart->prediction).length());
    }
    const Span predicted = chart->beside ? gpuSpan(*chart->beside) : Span();
    chart->predictionShift = spanOf(chart->activities).start - predicted.start;

    std::vector<Row> rows = buildRows(*chart, std::move(packed));
    std::int64_t leftOut = 0;
    for (const Row& row : rows)
        leftOut += row.leftOut;
    if (leftOut > 0) {
        chart->summary.warnings.push_back(
            fmt::format("A row shows at most {} bars at once, so the chart leaves out {}. The "
                        "figures count them all.",
                        mostLanes, formatCount(leftOut, "bar")));
    }

    chooseViews(
        *chart,
        chart->beside && !chart->phases.areSeveral() ? predicted.end + chart->predictionShift : 0,
        with.trace ? Span{start, start + baseline.length()} : Span());
    for (Row& row : rows) {
        if (row.kind == RowKind::Engine)
            row.outline = outlineOf(row.busy(), *chart);
    }
    chart->rowStore = std::make_shared<const std::vector<Row>>(std::move(rows));
    chart->rows = *chart->rowStore;
    if (source.operations.size() + source.calls.size() <= part.mostJudgedAtOnce)
        addFindings(*chart, progress);
    return chart;
}

std::shared_ptr<const Chart> withFindings(std::shared_ptr<const Chart> chart,
                                          const Progress& progress)
{
    if (chart->isJudged)
        return chart;
    progress.report(0, "Finding causes");
    auto judged = std::make_shared<Chart>(*chart);
    addFindings(*judged, progress);
    return judged;
}

} // namespace core
