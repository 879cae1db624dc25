#include "core/chart/SceneBuilder.h"

#include "core/chart/Coverage.h"
#include "core/chart/Tooltip.h"

namespace core {
namespace {

constexpr double leftMargin = 20;
constexpr double faint = 0.22; ///< says "something is here" without saying "busy"

constexpr EnumNames<OperationKind, 5> briefNames{{"kernel", "up", "down", "copy", "set"}};

Ink inkOf(OperationKind kind)
{
    constexpr std::array inks{Ink::Kernel, Ink::Upload, Ink::Download, Ink::OtherCopy, Ink::Memset};
    return inks[static_cast<std::size_t>(kind)];
}

class Builder {
public:
    Builder(const Layout& layout, const TextWidth& textWidth)
        : m_layout(layout),
          m_chart(layout.chart()),
          m_trace(*m_chart.trace),
          m_view(layout.viewport()),
          m_textWidth(textWidth),
          m_axis{layout.axis()},
          m_names{layout.body()},
          m_plot{{m_view.left, layout.body().y, m_view.width, layout.body().height}},
          m_legend{layout.legend()}
    {
    }

    Scene build(const std::vector<Hit>& marked) &&
    {
        addAxis();
        for (Index activity = 0; activity < m_chart.activities.size(); ++activity)
            addShade(activity);
        for (std::size_t i = 0; i < m_chart.rows.size(); ++i) {
            const Rect rect = m_layout.row(i);
            if (rect.bottom() > m_plot.clip.y && rect.y < m_plot.clip.bottom())
                addRow(i, marked);
        }
        addLegend();
        return {std::move(m_axis), std::move(m_names), std::move(m_plot), std::move(m_legend)};
    }

private:
    void addAxis()
    {
        const auto text = [&](Nanos time, Nanos step) {
            return formatInstant(time, step, m_view.range.end);
        };
        const double room = m_textWidth(text(m_view.range.end, m_view.roundStep(70))) + 28;
        const Nanos step = m_view.roundStep(room);
        const Rect axis = m_layout.axis();
        for (Nanos tick = (m_view.range.start + step - 1) / step; tick <= m_view.range.end / step;
             ++tick) {
            const double x = std::floor(m_view.x(tick * step));
            m_plot.boxes.push_back({{x, m_plot.clip.y, 1, m_plot.clip.height}, Ink::Grid});
            const std::string label = text(tick * step, step);
            if (x + m_textWidth(label) / 2 <= axis.right()) {
                m_axis.labels.push_back({{x - room / 2, axis.y, room, axis.height},
                                         label,
                                         Ink::MutedText,
                                         TextStyle::Centred});
            }
        }
    }

    /// Copy-and-kernel overlap, behind all rows of its GPU.
    void addShade(Index activity)
    {
        std::optional<double> top;
        double bottom = 0;
        for (std::size_t i = 0; i < m_chart.rows.size(); ++i) {
            if (m_chart.rows[i].activity == activity && m_chart.rows[i].kind != RowKind::Heading) {
                top = top.value_or(m_layout.row(i).y);
                bottom = m_layout.row(i).bottom();
            }
        }
        const double y = top.value_or(bottom);
        walkSpans(
            m_chart.activities[activity].copyAndKernel, m_view,
            [&](std::size_t, double left, double right) {
                m_plot.boxes.push_back({{left, y, right - left, bottom - y}, Ink::Shade});
            },
            [&](std::size_t, double x, double coverage) {
                m_plot.boxes.push_back({{x, y, 1, bottom - y}, Ink::Shade, Shape::Plain, coverage});
            });
    }

    void addRow(std::size_t index, const std::vector<Hit>& marked)
    {
        const Row& row = m_chart.rows[index];
        const Rect rect = m_layout.row(index);
        if (row.kind == RowKind::Heading) {
            m_names.labels.push_back({{leftMargin, rect.y + 6, 300, rect.height - 6},
                                      row.label,
                                      Ink::MutedText,
                                      TextStyle::Heading});
            return;
        }
        m_names.labels.push_back({{leftMargin + 8, rect.y, rect.x - leftMargin - 12, rect.height},
                                  row.label,
                                  Ink::Text,
                                  TextStyle::RowLabel});
        if (row.kind == RowKind::Overlap) {
            // Height tells two engines from three, so colour is not the only sign.
            const Rect lane = m_layout.lane(index, 0);
            const double half = std::floor(lane.height / 2);
            const Activity& activity = m_chart.activities[row.activity];
            addOverlap(activity.twoEngines, {lane.x, lane.bottom() - half, lane.width, half},
                       Ink::TwoEngines);
            addOverlap(activity.threeEngines, lane, Ink::ThreeEngines);
        }
        for (std::size_t i = 0; i < row.lanes.size(); ++i) {
            addLane(row, row.lanes[i], m_layout.lane(index, i));
            for (const Hit& hit : marked)
                addOutline(row, row.lanes[i], m_layout.lane(index, i), hit);
        }
        if (row.kind == RowKind::Baseline && m_chart.summary.speedUp)
            addSaving(rect.bottom() + 3);
    }

    void addOverlap(const SpanSet& spans, const Rect& rect, Ink ink)
    {
        walkSpans(
            spans, m_view,
            [&](std::size_t, double left, double right) {
                m_plot.boxes.push_back({{left, rect.y, right - left, rect.height}, ink});
            },
            [&](std::size_t, double x, double coverage) {
                m_plot.boxes.push_back({{x, rect.y, 1, rect.height}, ink, Shape::Plain, coverage});
            });
    }

    const Operation& operation(const Row& row, Index record) const
    {
        return (row.kind == RowKind::Baseline ? *m_trace.baseline : m_trace).operations[record];
    }

    Ink inkFor(const Row& row, Index record) const
    {
        if (row.kind == RowKind::Host)
            return Ink::Host;
        return row.kind == RowKind::Overhead ? Ink::Overhead : inkOf(operation(row, record).kind);
    }

    /// A bar says what its row does not: the stream in an engine's row, the work in a stream's.
    Label barLabel(const Row& row, Index record, const Rect& rect) const
    {
        Label label{rect, "", inkFor(row, record), TextStyle::OnBar};
        if (row.kind == RowKind::Host) {
            label.text = m_trace.names[m_trace.calls[record].name];
        } else if (row.kind == RowKind::Overhead) {
            label.text = m_trace.names[m_trace.overheads[record].name];
        } else if (const Operation& op = operation(row, record); row.kind == RowKind::Engine) {
            label.text = m_trace.streamName(op.stream);
            label.text[0] = static_cast<char>(std::tolower(label.text[0]));
            const bool isDefault = m_trace.streams[op.stream].kind == StreamKind::Default;
            label.brief = isDefault ? "default" : label.text.substr(label.text.find(' ') + 1);
        } else {
            const Trace& source = row.kind == RowKind::Baseline ? *m_trace.baseline : m_trace;
            label.text = op.name != none ? shortKernelName(source.names[op.name])
                                         : std::string(operationNames[op.kind]);
            label.brief = briefNames[op.kind];
        }
        return label;
    }

    void addLane(const Row& row, const Lane& lane, const Rect& rect)
    {
        walkSpans(
            lane.spans, m_view,
            [&](std::size_t i, double left, double right) {
                // Half a pixel of gap keeps bars that touch from reading as one.
                m_plot.boxes.push_back({{left, rect.y, right - left - 0.5, rect.height},
                                        inkFor(row, lane.records[i]),
                                        Shape::Bar});
                const double from = std::max(left, rect.x);
                const double width = std::min(right, rect.right()) - from;
                if (width >= 12 && rect.height >= 12) {
                    m_plot.labels.push_back(
                        barLabel(row, lane.records[i], {from, rect.y, width, rect.height}));
                }
            },
            [&](std::size_t i, double x, double coverage) {
                const Ink ink = inkFor(row, lane.records[i]);
                const double busy = rect.height * coverage;
                m_plot.boxes.push_back({{x, rect.y, 1, rect.height}, ink, Shape::Plain, faint});
                m_plot.boxes.push_back({{x, rect.bottom() - busy, 1, busy}, ink});
            });
    }

    void addOutline(const Row& row, const Lane& lane, const Rect& rect, const Hit& hit)
    {
        const auto isWork = [](RowKind kind) {
            return kind == RowKind::Engine || kind == RowKind::Stream;
        };
        const RowKind source = m_chart.rows[hit.row].kind;
        Index record = none;
        if (row.kind == RowKind::Host)
            record = callOf(m_chart, hit);
        else if (row.kind == source || (isWork(row.kind) && isWork(source)))
            record = hit.record;
        // A lane's records are in the trace's order.
        const auto found = std::ranges::lower_bound(lane.records, record);
        if (found == lane.records.end() || *found != record)
            return;
        const Span span = lane.spans[static_cast<std::size_t>(found - lane.records.begin())];
        const double left = std::clamp(m_view.x(span.start), rect.x - 8, rect.right() + 8);
        const double right = std::clamp(m_view.x(span.end), left + 2, rect.right() + 10);
        m_plot.boxes.push_back(
            {{left, rect.y, right - left, rect.height}, Ink::Text, Shape::Outline});
    }

    /// A line between the two finishing times.
    void addSaving(double y)
    {
        const Nanos end = m_trace.operations.front().start + m_chart.summary.gpuTime;
        const Nanos saved = m_chart.summary.baselineTime - m_chart.summary.gpuTime;
        const double left = std::max(m_view.x(std::min(end, end + saved)), m_view.left);
        const double right = std::min(m_view.x(std::max(end, end + saved)), m_view.right());
        if (right - left < narrowestBar)
            return;
        m_plot.boxes.push_back({{left, y, right - left, 1}, Ink::MutedText});
        const std::string text = formatDuration(std::abs(saved)) + (saved > 0 ? " saved" : " lost");
        const double width = m_textWidth(text) + 4;
        const double x =
            std::max(m_view.left, std::min((left + right - width) / 2, m_view.right() - width));
        m_plot.labels.push_back({{x, y + 3, width, 18}, text, Ink::MutedText, TextStyle::Centred});
    }

    void addLegend()
    {
        const auto any = [&](OperationKind kind) {
            return std::ranges::any_of(m_chart.activities,
                                       [&](const Activity& one) { return one.count(kind) > 0; });
        };
        std::vector<std::pair<Ink, std::string>> entries{
            {Ink::Upload, "Upload"}, {Ink::Kernel, "Kernel"}, {Ink::Download, "Download"}};
        if (any(OperationKind::OtherCopy))
            entries.emplace_back(Ink::OtherCopy, "Other copy");
        if (any(OperationKind::Memset))
            entries.emplace_back(Ink::Memset, "Memset");
        entries.insert(entries.end(), {{Ink::Shade, "Copy beside kernel"},
                                       {Ink::TwoEngines, "Two engines busy"},
                                       {Ink::ThreeEngines, "Three busy"}});
        constexpr double swatch = 12;
        const auto widthOf = [&](const std::string& text) { return m_textWidth(text) + 34; };
        double total = 0;
        for (const auto& [ink, text] : entries)
            total += widthOf(text);
        const Rect rect = m_layout.legend();
        double x = std::clamp(rect.width - total, leftMargin, m_view.left);
        for (const auto& [ink, text] : entries) {
            const double height = ink == Ink::TwoEngines ? swatch / 2 : swatch;
            const double bottom = rect.y + (rect.height + swatch) / 2;
            m_legend.boxes.push_back({{x, bottom - height, swatch, height}, ink, Shape::Bar});
            m_legend.labels.push_back(
                {{x + swatch + 5, rect.y, widthOf(text), rect.height}, text, Ink::MutedText});
            x += std::round(widthOf(text));
        }
    }

    const Layout& m_layout;
    const Chart& m_chart;
    const Trace& m_trace;
    const Viewport& m_view;
    const TextWidth& m_textWidth;
    Layer m_axis;
    Layer m_names;
    Layer m_plot;
    Layer m_legend;
};

} // namespace

Scene buildScene(const Layout& layout, const TextWidth& textWidth, const std::vector<Hit>& marked)
{
    return Builder(layout, textWidth).build(marked);
}

} // namespace core
