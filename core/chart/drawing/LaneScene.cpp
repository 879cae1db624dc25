#include "core/chart/drawing/LaneScene.h"

#include "core/base/Parallel.h"
#include "core/chart/drawing/Colouring.h"
#include "core/chart/drawing/Coverage.h"

#include <utility>

namespace core {
namespace {

constexpr std::size_t leastForThreads = 100'000; ///< operations
constexpr double leastLabelled = 14;             ///< pixels of a bar's width

Column& columnAt(Strip& strip, double x)
{
    if (strip.columns.empty())
        strip.columns.resize(static_cast<std::size_t>(strip.rect.width));
    return strip.columns[static_cast<std::size_t>(x - strip.rect.x)];
}

void keep(Layer& layer, Strip& strip)
{
    if (!strip.columns.empty())
        layer.strips.push_back(std::move(strip));
}

class LaneBuilder {
public:
    explicit LaneBuilder(const Layout& layout)
        : m_layout(layout),
          m_chart(layout.chart()),
          m_view(layout.viewport()),
          m_colouring(m_chart, layout.look())
    {
    }

    Layer build(std::size_t index)
    {
        const Row& row = m_chart.rows[index];
        for (std::size_t lane = 0; lane < row.lanes.size(); ++lane)
            addLane(row, row.lanes[lane], m_layout.lane(index, lane));
        return std::exchange(m_plot, {});
    }

private:
    /// A bar says what its row does not: the stream in an engine's row, the work in a stream's.
    Label barLabel(const Row& row, Record record, const Rect& rect, Ink ink) const
    {
        Label label{rect, "", ink, TextStyle::OnBar};
        const Operation* op = m_chart.operationOf(record);
        if (op == nullptr) {
            label.text = m_chart.nameOf(record);
        } else if (!row.namesKernels && (row.only || row.kind == RowKind::Engine)) {
            const Trace& trace = m_chart.traceOf(record);
            label.text = trace.streamName(op->stream);
            label.text[0] = static_cast<char>(std::tolower(label.text[0]));
            const bool isDefault = trace.streams[op->stream].kind == StreamKind::Default;
            label.brief = isDefault ? "default" : label.text.substr(label.text.find(' ') + 1);
        } else {
            label.text = m_chart.shortNameOf(record);
        }
        return label;
    }

    void addLane(const Row& row, const Lane& lane, const Rect& rect)
    {
        Strip strip{rect};
        const bool predicted = m_chart.traceOf({row.source}).origin == Origin::Predicted;
        m_samples.clear();
        walkSpans(
            lane.spans, m_view,
            [&](std::size_t i, double left, double right) {
                const Ink ink = m_colouring.ink(row, lane.records[i]);
                m_plot.boxes.push_back({{left, rect.y, right - left, rect.height},
                                        ink,
                                        predicted ? Shape::Sketch : Shape::Bar});
                const double from = std::max(left, rect.x);
                const double width = std::min(right, rect.right()) - from;
                if (width >= leastLabelled && rect.height >= 12)
                    m_plot.labels.push_back(barLabel(row, {row.source, lane.records[i]},
                                                     {from, rect.y, width, rect.height},
                                                     predicted ? Ink::Paper : ink));
            },
            [&](std::size_t i, double x, double coverage) {
                Column& column = columnAt(strip, x);
                column.coverage = static_cast<float>(coverage);
                m_samples.emplace_back(&column, i);
            });
        if (m_colouring.isUniform(row)) {
            const Ink ink = m_colouring.ink(row, lane.records.front());
            for (Column& column : strip.columns)
                column.ink = ink;
        } else {
            // Loops of their own let the CPU wait for many cache misses at once.
            for (auto& [column, sample] : m_samples)
                sample = lane.records[sample];

            for (const auto& [column, sample] : m_samples)
                column->ink = m_colouring.ink(row, static_cast<Index>(sample));
        }
        keep(m_plot, strip);
    }

    const Layout& m_layout;
    const Chart& m_chart;
    const Viewport& m_view;
    Colouring m_colouring;
    Layer m_plot;
    std::vector<std::pair<Column*, std::size_t>> m_samples;
};

} // namespace

LaneJob::LaneJob(const Layout& layout, std::vector<std::size_t> rows)
    : m_layout(layout), m_rows(std::move(rows)), m_made(m_rows.size())
{
    if (layout.chart().trace->operations.size() < leastForThreads)
        return;
    m_helpers.resize(usableCores() - 1);
    for (std::future<void>& helper : m_helpers)
        helper = std::async(std::launch::async, &LaneJob::work, this);
}

void LaneJob::work()
{
    LaneBuilder builder(m_layout);
    for (std::size_t place = m_next++; place < m_rows.size(); place = m_next++)
        m_made[place] = builder.build(m_rows[place]);
}

void LaneJob::finish(Layer& layer)
{
    work();
    for (std::future<void>& helper : m_helpers)
        helper.get();
    for (Layer& part : m_made) {
        std::ranges::move(part.strips, std::back_inserter(layer.strips));
        std::ranges::move(part.boxes, std::back_inserter(layer.boxes));
        std::ranges::move(part.labels, std::back_inserter(layer.labels));
    }
}

void addSpans(Layer& layer, const SpanSet& spans, const Viewport& view, const Box& style)
{
    Strip strip{style.rect, {}, true};
    walkSpans(
        spans, view,
        [&](std::size_t, double left, double right) {
            layer.boxes.push_back(
                {{left, style.rect.y, right - left, style.rect.height}, style.ink, style.shape});
        },
        [&](std::size_t, double x, double coverage) {
            columnAt(strip, x) = {static_cast<float>(coverage), style.ink};
        });
    keep(layer, strip);
}

} // namespace core
