#include "core/chart/drawing/SceneBuilder.h"

#include "core/chart/drawing/AxisScene.h"
#include "core/chart/drawing/Colouring.h"
#include "core/chart/drawing/Coverage.h"
#include "core/chart/drawing/LaneScene.h"
#include "core/chart/drawing/Legend.h"
#include "core/chart/drawing/TieScene.h"

#include <numeric>

namespace core {
namespace {

constexpr double leftMargin = 20;
/// Anything at all shows, so that brief work in a long trace can be found.
Strip resampled(const std::vector<float>& shares, const Rect& rect, Ink ink)
{
    Strip strip{rect, std::vector<Column>(static_cast<std::size_t>(rect.width)), true};
    for (std::size_t x = 0; x < strip.columns.size(); ++x) {
        const std::size_t from = x * shares.size() / strip.columns.size();
        const std::size_t to = std::max(from + 1, (x + 1) * shares.size() / strip.columns.size());
        const float sum = std::accumulate(&shares[from], shares.data() + to, 0.0F);
        strip.columns[x] = {sum > 0 ? std::max(0.25F, sum / static_cast<float>(to - from)) : -1,
                            ink};
    }
    return strip;
}

class Builder {
public:
    Builder(const Layout& layout, const TextWidth& textWidth)
        : m_layout(layout),
          m_chart(layout.chart()),
          m_view(layout.viewport()),
          m_textWidth(textWidth),

          m_names{layout.body()},
          m_behind{{m_view.left, layout.body().y, m_view.width, layout.body().height}},
          m_plot{m_behind.clip}
    {
    }

    Scene build() &&
    {
        const bool isBlank = m_layout.look().isBlank;
        std::optional<double> baselineBottom;
        std::vector<std::size_t> inView;
        for (std::size_t i = 0; i < m_chart.rows.size(); ++i) {
            const Rect rect = m_layout.row(i);
            if (m_layout.shows(i) && rect.bottom() > m_plot.clip.y && rect.y < m_plot.clip.bottom())
                inView.push_back(i);
            if (m_layout.shows(i) && m_chart.rows[i].kind == RowKind::Baseline)
                baselineBottom = rect.bottom();
        }
        LaneJob lanes(m_layout, isBlank ? std::vector<std::size_t>() : inView);
        for (Index activity = 0; !isBlank && activity < m_chart.activities.size(); ++activity)
            addShade(activity);
        Layer breaks{m_plot.clip};
        Layer axis = axisLayer(m_layout, m_textWidth, m_behind, breaks);
        for (const std::size_t row : inView)
            addRow(row);
        isBlank ? addRuling(inView) : lanes.finish(m_plot);
        if (!isBlank && baselineBottom && m_chart.summary.speedUp)
            addSaving(*baselineBottom + 3);

        Scene scene;
        for (Layer* layer : {&axis, &m_behind, &m_plot, &m_names})
            scene.push_back(std::move(*layer));
        if (Layer ties = tieLayer(m_layout, m_textWidth); !isBlank && !ties.boxes.empty())
            scene.push_back(std::move(ties));
        if (!breaks.boxes.empty())
            scene.push_back(std::move(breaks));
        if (m_layout.phaseBand().height > 0)
            scene.push_back(phaseBandLayer(m_layout));
        scene.push_back(
            legendLayer(legendOf(m_layout, scene), m_layout.legend(), m_view.left, m_textWidth));
        if (m_layout.isInteractive())
            scene.push_back(overview());
        return scene;
    }

private:
    /// The whole trace in three thin lines, with a frame round the part in view.
    Layer overview() const
    {
        Layer layer{m_layout.overview()};
        const Viewport whole = m_layout.wholeView();
        layer.labels.push_back({{leftMargin, 0, 100, layer.clip.height},
                                "OVERVIEW",
                                Ink::MutedText,
                                TextStyle::Heading});
        layer.boxes.push_back({{whole.left, 1, whole.width, 18}, Ink::Grid, Shape::Plain, 0.35});
        for (const Row& row : m_chart.rows) {
            const OperationKind kind = row.only.value_or(
                row.aliases.empty() ? OperationKind::Memset : OperationKind::Upload);
            const double y = kind == OperationKind::Upload   ? 3
                             : kind == OperationKind::Kernel ? 8
                                                             : 13;
            if (row.kind == RowKind::Engine && kind != OperationKind::Memset)
                layer.strips.push_back(
                    resampled(row.outline, {whole.left, y, whole.width, 4}, Colouring::ink(kind)));
        }
        const double left = whole.x(m_view.range.start);
        layer.boxes.push_back({{left, 1, std::max(whole.x(m_view.range.end) - left, 3.0), 18},
                               Ink::MutedText,
                               Shape::Outline});
        return layer;
    }

    /// Copy-and-kernel overlap, behind all rows of its GPU.
    void addShade(Index activity)
    {
        std::optional<double> top;
        double bottom = 0;
        for (std::size_t i = 0; i < m_chart.rows.size(); ++i) {
            const Row& row = m_chart.rows[i];
            if (m_layout.shows(i) && row.activity == activity && row.kind != RowKind::Heading) {
                top = top.value_or(m_layout.row(i).y);
                bottom = m_layout.row(i).bottom();
            }
        }
        if (top)
            addSpans(m_behind, m_chart.activities[activity].copyAndKernel, m_view,
                     {{m_view.left, *top, m_view.width, bottom - *top}, Ink::Shade});
    }

    void addName(const Row& row, const Rect& rect)
    {
        const bool heading = row.kind == RowKind::Heading;
        const double x = leftMargin + (heading ? 0 : row.kind == RowKind::Kernel ? 20 : 8);
        const double top = rect.y + (heading ? 4 : 0);
        const Rect room{x, top, heading ? 500 : rect.x - x - (row.note.empty() ? 4 : 44),
                        rect.bottom() - top};
        m_names.labels.push_back({room, row.label, heading ? Ink::MutedText : Ink::Text,
                                  heading ? TextStyle::Heading : TextStyle::RowLabel});
        if (!row.note.empty())
            m_names.labels.push_back({{rect.x - 48, rect.y, 40, rect.height},
                                      row.note,
                                      Ink::MutedText,
                                      TextStyle::Right});
        if (!row.hasChildren || !m_layout.isInteractive())
            return;
        const Point middle{x - 9, room.y + room.height / 2};
        if (middle.y - 4 < m_names.clip.y || middle.y + 4 > m_names.clip.bottom())
            return;
        const bool open = m_layout.look().isOpen(row);
        for (const double side : {-3.5, 3.5}) {
            m_names.lines.push_back(open ? Line{{middle.x + side, middle.y - 2},
                                                {middle.x, middle.y + 2},
                                                Ink::MutedText}
                                         : Line{{middle.x - 2, middle.y + side},
                                                {middle.x + 2, middle.y},
                                                Ink::MutedText});
        }
    }

    void addRow(std::size_t index)
    {
        const Row& row = m_chart.rows[index];
        if (m_layout.row(index).height > 0)
            addName(row, m_layout.row(index));
        if (row.kind == RowKind::Overlap && !m_layout.look().isBlank) {
            // Hatching marks overlap and height tells two engines from three, so no colour is
            // needed.
            const Rect lane = m_layout.lane(index, 0);
            const double half = std::floor(lane.height / 2);
            const Activity& activity = m_chart.activities[row.activity];
            addSpans(m_behind, activity.twoEngines, m_view,
                     {{lane.x, lane.bottom() - half, lane.width, half},
                      Ink::TwoEngines,
                      Shape::Hatched});
            addSpans(m_plot, activity.threeEngines, m_view,
                     {lane, Ink::ThreeEngines, Shape::Hatched});
        }
    }

    /// A line between the two finishing times.
    void addSaving(double y)
    {
        const Nanos end = m_chart.focus.part.span.end;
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

    /// Lines to draw along: one under each row, and a finer grid between the axis's ticks.
    void addRuling(const std::vector<std::size_t>& rows)
    {
        const Nanos tick = m_view.roundStep(18);
        for (Nanos time = m_layout.frame().origin +
                          (m_view.range.start - m_layout.frame().origin + tick - 1) / tick * tick;
             m_view.folds == nullptr && time <= m_view.range.end; time += tick)
            m_behind.boxes.push_back(
                {{std::floor(m_view.x(time)), m_behind.clip.y, 1, m_behind.clip.height},
                 Ink::MutedText,
                 Shape::Plain,
                 0.3});
        for (const std::size_t row : rows) {
            if (const Rect rect = m_layout.row(row); m_chart.rows[row].kind != RowKind::Heading) {
                for (const double y : {rect.y, rect.bottom()})
                    m_behind.boxes.push_back({{rect.x, y, rect.width, 1}, Ink::MutedText});
            }
        }
    }

    const Layout& m_layout;
    const Chart& m_chart;
    const Viewport& m_view;
    const TextWidth& m_textWidth;

    Layer m_names;
    Layer m_behind;
    Layer m_plot;
};

} // namespace

Scene buildScene(const Layout& layout, const TextWidth& textWidth)
{
    return Builder(layout, textWidth).build();
}

} // namespace core
