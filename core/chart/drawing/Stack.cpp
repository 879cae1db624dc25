#include "core/chart/drawing/Stack.h"

#include "core/chart/drawing/AxisScene.h"
#include "core/chart/drawing/Legend.h"
#include "core/chart/drawing/Overlay.h"
#include "core/chart/drawing/SceneBuilder.h"

#include <cmath>
#include <fmt/format.h>

namespace core {
namespace {

constexpr double sharedAxisHeight = 26;
constexpr double nameHeight = 24;
constexpr double nameLeft = 20;

/// Moves it down, and cuts it to what lies between `top` and `bottom`.
void moveDown(Layer& layer, double by, double top, double bottom)
{
    const double start = std::clamp(layer.clip.y + by, top, bottom);
    layer.clip = {layer.clip.x, start, layer.clip.width,
                  std::clamp(layer.clip.bottom() + by, start, bottom) - start};
    for (Strip& strip : layer.strips)
        strip.rect.y += by;
    for (Box& box : layer.boxes)
        box.rect.y += by;
    for (Label& label : layer.labels)
        label.rect.y += by;
    for (Line& line : layer.lines) {
        line.from.y += by;
        line.to.y += by;
    }
    std::erase_if(layer.lines, [&](const Line& line) {
        return std::max(line.from.y, line.to.y) < top || std::min(line.from.y, line.to.y) > bottom;
    });
}

} // namespace

Look panelLook(const Chart& chart)
{
    constexpr std::int64_t mostStreamRows = 8;
    Look look{.isTrueTime = true, .hasHeadings = false};
    if (chart.phases.areSeveral())
        look.hideIdleStreams(chart.rows, chart.focus.part.span);
    const bool byStream =
        std::ranges::count(chart.rows, RowKind::Stream, &Row::kind) - std::ssize(look.hidden) <=
        mostStreamRows;
    std::vector<std::string> keys;
    for (const Row& row : chart.rows) {
        if (row.kind == (byStream ? RowKind::Stream : RowKind::Engine))
            keys.push_back(row.key);
    }
    look.showOnly(chart.rows, keys);
    return look;
}

Stack::Stack(std::span<const Panel> panels, const Frame& frame, Style style)
    : m_panels(panels), m_frame(frame), m_style(style)
{
    m_frame.gutter = 1;
    for (const Panel& panel : panels)
        m_frame.gutter = std::max(m_frame.gutter,
                                  Layout(*panel.chart, panel.look, frameOf(panel)).viewport().left);
    m_natural = m_least = sharedAxisHeight + (style.hasLegend ? legendHeight : 0);
    std::vector<std::pair<double, double>> heights;
    heights.reserve(panels.size());
    for (const Panel& panel : panels) {
        const auto [least, natural] =
            heights.emplace_back(Layout::leastHeight(*panel.chart, panel.look, frameOf(panel)),
                                 Layout::naturalHeight(*panel.chart, panel.look, frameOf(panel)));
        m_least += nameHeight + least;
        m_natural += nameHeight + natural;
    }
    const double roominess =
        m_natural > m_least ? std::clamp((frame.height - m_least) / (m_natural - m_least), 0.0, 1.0)
                            : 1;
    double top = sharedAxisHeight - frame.scroll;
    m_layouts.reserve(panels.size());
    for (std::size_t i = 0; i < panels.size(); ++i) {
        Frame own = frameOf(panels[i]);
        own.height = std::floor(std::lerp(heights[i].first, heights[i].second, roominess));
        m_layouts.emplace_back(*panels[i].chart, panels[i].look, own);
        top = m_tops.emplace_back(top + nameHeight) + own.height;
    }
}

Frame Stack::frameOf(const Panel& panel) const
{
    const Nanos origin = panel.chart->focus.part.span.start;
    return {.width = m_frame.width,
            .range = {origin + m_frame.range.start, origin + m_frame.range.end},
            .markers = panel.markers,
            .hasLegend = false,
            .hasAxis = false,
            .gutter = m_frame.gutter,
            .origin = origin};
}

Span Stack::extentOf(std::span<const Panel> panels)
{
    Nanos longest = Viewport::shortestRange;
    for (const Panel& panel : panels)
        longest = std::max(longest, panel.chart->focus.part.span.length());
    return {0, longest + longest / 50};
}

Viewport Stack::viewport() const
{
    Viewport view = m_layouts.front().viewport();
    view.range = m_frame.range;
    return view;
}

std::optional<Stack::Place> Stack::placeAt(double y) const
{
    for (std::size_t i = 0; i < m_tops.size() && y >= sharedAxisHeight; ++i) {
        if (y < m_tops[i] + m_layouts[i].frame().height)
            return Place{i, y - m_tops[i]};
    }
    return std::nullopt;
}

Layer Stack::headingOf(std::size_t panel, const TextWidth& textWidth) const
{
    const Summary& own = m_panels[panel].chart->summary;
    const Summary& first = m_panels.front().chart->summary;
    std::string facts = own.origin;
    if (m_style.hasFigures) {
        const double ratio = static_cast<double>(first.gpuTime) /
                             static_cast<double>(std::max<Nanos>(own.gpuTime, 1));
        const std::string compared =
            own.wrongResult ? " · wrong result"
            : panel == 0 || first.wrongResult || ratio == 0
                ? ""
                : fmt::format(" · {} {}", formatRatio(std::max(ratio, 1 / ratio)),
                              ratio > 1.005   ? "faster"
                              : ratio < 0.995 ? "slower"
                                              : "as fast");
        facts = fmt::format("{}{} · {}", formatDuration(own.gpuTime), compared, facts);
    }
    const double right = m_layouts[panel].viewport().right();
    const double width = textWidth(facts) + 4;
    Layer layer{{0, -nameHeight, m_frame.width, nameHeight}};
    layer.boxes.push_back({{nameLeft, 2 - nameHeight, right - nameLeft, 1}, Ink::Grid});
    layer.labels.push_back(
        {{nameLeft, 4 - nameHeight, right - width - nameLeft - 8, nameHeight - 4},
         m_panels[panel].name,
         Ink::Text,
         TextStyle::Name});
    layer.labels.push_back({{right - width, 4 - nameHeight, width, nameHeight - 4},
                            facts,
                            Ink::MutedText,
                            TextStyle::Right});
    return layer;
}

Scene Stack::scene(const TextWidth& textWidth) const
{
    const double legendRoom = m_style.hasLegend ? legendHeight : 0;
    const double bottom =
        std::max(sharedAxisHeight, std::min(m_frame.height - legendRoom,
                                            m_tops.back() + m_layouts.back().frame().height));
    Scene scene;
    std::vector<LegendEntry> legend;
    for (std::size_t i = 0; i < m_panels.size(); ++i) {
        if (m_tops[i] - nameHeight > bottom ||
            m_tops[i] + m_layouts[i].frame().height < sharedAxisHeight)
            continue;
        Scene own = buildScene(m_layouts[i], textWidth);
        for (LegendEntry& entry : legendOf(m_layouts[i], own)) {
            if (std::ranges::count(legend, entry.text, &LegendEntry::text) == 0)
                legend.push_back(std::move(entry));
        }
        addOverlay(own, m_layouts[i], {}, textWidth);
        own.push_back(headingOf(i, textWidth));
        for (Layer& layer : own) {
            moveDown(layer, m_tops[i], sharedAxisHeight, bottom);
            scene.push_back(std::move(layer));
        }
    }
    Frame top = frameOf(m_panels.front());
    top.hasAxis = true;
    Layer unused{};
    scene.push_back(axisLayer(Layout(*m_panels.front().chart, m_panels.front().look, top),
                              textWidth, unused, unused));
    scene.push_back(
        legendLayer(legend, {0, bottom, m_frame.width, legendRoom}, m_frame.gutter, textWidth));
    return scene;
}

} // namespace core
