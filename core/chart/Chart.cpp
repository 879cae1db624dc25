#include "core/chart/Chart.h"

#include "core/chart/Viewport.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

namespace core {
namespace {

constexpr EnumNames<OperationKind, 5> engineLabels{
    {"Compute", "Copy to GPU", "Copy to host", "Other copies", "Memset"}};

class RowBuilder {
public:
    explicit RowBuilder(Chart& chart) : m_chart(chart), m_trace(*chart.trace) {}

    void addHost()
    {
        std::vector<Row> threads;
        threads.reserve(m_trace.threads.size());
        for (const Thread& thread : m_trace.threads) {
            threads.push_back({RowKind::Host, m_trace.threads.size() == 1
                                                  ? "Host thread"
                                                  : fmt::format("Thread {}", thread.id)});
        }
        for (Index i = 0; i < m_trace.calls.size(); ++i)
            place(threads[m_trace.calls[i].thread], m_trace.calls[i], i);
        std::ranges::move(threads, std::back_inserter(m_chart.rows));

        Row overhead{RowKind::Overhead, "Overhead"};
        for (Index i = 0; i < m_trace.overheads.size(); ++i)
            place(overhead, m_trace.overheads[i], i);
        if (!overhead.lanes.empty())
            m_chart.rows.push_back(std::move(overhead));
    }

    void addDevice(Index activity)
    {
        const std::uint32_t device = m_chart.activities[activity].device;
        std::array<Row, operationNames.names.size()> engines;
        std::vector<Row> streams(m_trace.streams.size());
        for (Index i = 0; i < m_trace.operations.size(); ++i) {
            const Operation& op = m_trace.operations[i];
            if (m_trace.streams[op.stream].key.device != device)
                continue;
            place(engines[static_cast<std::size_t>(op.kind)], op, i);
            place(streams[op.stream], op, i);
        }
        const std::string prefix =
            m_chart.activities.size() > 1 ? fmt::format("GPU {} ", device) : "";
        const auto add = [&](RowKind kind, std::string label, Row row = {}) {
            m_chart.rows.push_back({kind, std::move(label), std::move(row.lanes), activity});
        };

        add(RowKind::Heading, prefix + "ENGINES");
        using enum OperationKind;
        for (const OperationKind kind : {Upload, Kernel, Download, OtherCopy, Memset}) {
            Row& row = engines[static_cast<std::size_t>(kind)];
            if (!row.lanes.empty() || (kind != OtherCopy && kind != Memset))
                add(RowKind::Engine, std::string(engineLabels[kind]), std::move(row));
        }
        add(RowKind::Overlap, "Overlap");

        add(RowKind::Heading, prefix + "STREAMS");
        std::map<std::tuple<bool, std::uint32_t, StreamKey>, Index> order;
        for (Index i = 0; i < streams.size(); ++i) {
            const Stream& stream = m_trace.streams[i];
            // A stream that a workload made and never used is worth seeing.
            if (stream.key.device == device && (stream.number != 0 || !streams[i].lanes.empty()))
                order[{stream.kind != StreamKind::Default, stream.number, stream.key}] = i;
        }
        for (const auto& [key, i] : order)
            add(RowKind::Stream, m_trace.streamName(i), std::move(streams[i]));
    }

    void addBaseline(const Trace& baseline)
    {
        Row row{RowKind::Baseline, m_trace.baselineName};
        if (m_trace.baseline->run && !row.label.empty())
            row.label[0] =
                static_cast<char>(std::toupper(static_cast<unsigned char>(row.label[0])));
        for (Index i = 0; i < baseline.operations.size(); ++i) {
            const Operation& op = baseline.operations[i];
            place(row, Span{op.start + m_chart.baselineShift, op.end + m_chart.baselineShift}, i);
        }
        m_chart.rows.push_back({RowKind::Heading, "BASELINE"});
        m_chart.rows.push_back(std::move(row));
    }

    std::int64_t leftOut() const { return m_leftOut; }

private:
    /// Records come by start, so the first free lane gives the fewest lanes.
    template <typename Record>
    void place(Row& row, const Record& record, Index index)
    {
        auto lane = std::ranges::find_if(
            row.lanes, [&](const Lane& used) { return used.spans.end() <= record.start; });
        if (lane == row.lanes.end()) {
            if (row.lanes.size() == mostLanes) {
                ++m_leftOut;
                return;
            }
            lane = row.lanes.emplace(lane);
        }
        lane->spans.append({record.start, record.end});
        lane->records.push_back(index);
        m_chart.extent = {std::min(m_chart.extent.start, record.start),
                          std::max(m_chart.extent.end, record.end)};
    }

    Chart& m_chart;
    const Trace& m_trace;
    std::int64_t m_leftOut = 0;
};

Span withMargin(Span span)
{
    return {span.start,
            std::max(span.end + span.length() / 50, span.start + Viewport::shortestRange)};
}

/// From the call that began the GPU's work to the end of that work. The baseline counts too,
/// unless it is so long that the work itself would be hard to read.
Span workOf(const Chart& chart)
{
    const Trace& trace = *chart.trace;
    if (trace.operations.empty())
        return chart.extent;
    Span work = gpuSpan(trace);
    if (trace.baseline) {
        const Span baseline = gpuSpan(*trace.baseline);
        if (baseline.length() / 3 <= work.length())
            work.end = std::max(work.end, baseline.end + chart.baselineShift);
    }
    const Index call = trace.operations.front().call;
    if (call != none && work.start - trace.calls[call].start <= work.length())
        work.start = std::min(work.start, trace.calls[call].start);
    return work;
}

} // namespace

std::shared_ptr<const Chart> makeChart(std::shared_ptr<const Trace> trace, const Progress& progress)
{
    auto chart = std::make_shared<Chart>();
    chart->trace = std::move(trace);
    const Trace& source = *chart->trace;
    progress.report(1, "Analysing");
    chart->activities = analyse(source);
    chart->summary = summarise(source, chart->activities);

    RowBuilder rows(*chart);
    rows.addHost();
    for (Index activity = 0; activity < chart->activities.size(); ++activity) {
        progress.throwIfCancelled();
        rows.addDevice(activity);
    }
    if (source.baseline) {
        chart->baselineShift = gpuSpan(source).start - gpuSpan(*source.baseline).start;
        rows.addBaseline(*source.baseline);
    }
    if (rows.leftOut() > 0) {
        chart->summary.warnings.push_back(
            fmt::format("A row shows at most {} bars at once, so the chart leaves out {}. The "
                        "figures count them all.",
                        mostLanes, formatCount(rows.leftOut(), "bar")));
    }
    chart->work = withMargin(workOf(*chart));
    chart->extent = withMargin(chart->extent);
    chart->extent.end = std::max(chart->extent.end, chart->work.end);
    return chart;
}

} // namespace core
