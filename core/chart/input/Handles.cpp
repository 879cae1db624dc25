#include "core/chart/input/Handles.h"

#include "core/chart/drawing/TieScene.h"
#include "core/chart/input/Controller.h"
#include "core/source/HostCode.h"

#include <cmath>
#include <fmt/format.h>
#include <utility>

namespace core {
namespace {

constexpr double edgeWidth = 5;
constexpr double ringRadius = 5;

struct Gesture {
    Layer sketch;          ///< what it would do, with a caption
    TextRewrite rewrite{}; ///< empty if dropping there does nothing
};

/// A narrow bar has no room for a ring beside its body and its edge.
std::optional<Point> ringOf(const Rect& bar)
{
    if (bar.width < 4 * ringRadius + edgeWidth)
        return std::nullopt;
    return Point{bar.right() - edgeWidth - ringRadius - 1, bar.y + bar.height / 2};
}

Layer blankLayer(const Layout& layout)
{
    return {{layout.viewport().left, layout.body().y,
             layout.body().right() - layout.viewport().left, layout.body().height + 20}};
}

void addCaption(Layer& layer, Point near, const std::string& text, const TextWidth& textWidth)
{
    const double width = textWidth(text) + 12;
    const Rect tag{
        std::max(layer.clip.x, std::min(near.x + 12, layer.clip.right() - width)),
        std::clamp(near.y + 16, layer.clip.y, std::max(layer.clip.y, layer.clip.bottom() - 18)),
        width, 18};
    layer.boxes.push_back({tag, Ink::Accent, Shape::Bar});
    layer.labels.push_back({tag, text, Ink::Accent, TextStyle::OnBar});
}

std::string turnsOf(const Chart& chart, Written written)
{
    const auto count =
        std::ranges::count(chart.trace->scenario.operations, written.line, &Written::line);
    return count > 1 ? fmt::format(" (all {} of line {})", count, written.line + 1) : "";
}

Gesture stretchTo(const Layout& layout, const Grip& grip, Point to, const TextWidth& textWidth)
{
    const Span span = layout.chart().spanOf(grip.hit.record);
    const double right = std::max(grip.bar.right() + to.x - grip.at.x, grip.bar.x + 2);
    // The pointer may leave the time strip, so this goes by pixels.
    const double perNano =
        layout.viewport().width / static_cast<double>(layout.viewport().range.length());
    const double length =
        std::max(1.0, static_cast<double>(span.length()) + (right - grip.bar.right()) / perNano);
    Gesture gesture{
        blankLayer(layout),
        [written = grip.written,
         factor = length / static_cast<double>(std::max<Nanos>(span.length(), 1))](
            const std::string& text) { return scenario::withBarStretched(text, written, factor); }};
    gesture.sketch.boxes.push_back({{grip.bar.x, grip.bar.y, right - grip.bar.x, grip.bar.height},
                                    Ink::Accent,
                                    Shape::Outline});
    addCaption(gesture.sketch, to,
               formatDuration(std::llround(length)) + turnsOf(layout.chart(), grip.written),
               textWidth);
    return gesture;
}

Gesture linkTo(const Layout& layout, const Grip& grip, Point to, const TextWidth& textWidth)
{
    Gesture gesture{blankLayer(layout)};
    addArrow(gesture.sketch, grip.at, to, Ink::Accent);
    const std::optional<Grip> target = gripAt(layout, to);
    if (target && target->hit.record != grip.hit.record) {
        gesture.sketch.boxes.push_back({target->bar, Ink::Accent, Shape::Outline});
        gesture.rewrite = [from = grip.written, waiter = target->written](const std::string& text) {
            return scenario::withWaitAdded(text, from, waiter);
        };
    }
    addCaption(gesture.sketch, to,
               gesture.rewrite ? "This waits for an event" : "Drop on the bar that must wait",
               textWidth);
    return gesture;
}

/// The bars of the stream whose middles lie on either side of the time.
scenario::Drop dropIn(const Trace& trace, Index stream, Nanos time, Record moved)
{
    const Stream& target = trace.streams[stream];
    scenario::Drop drop{target.kind == StreamKind::Default ? std::string(defaultStreamName)
                                                           : target.name};
    for (const Index index : indicesOf(trace.operations).all()) {
        const Operation& op = trace.operations[index];
        if (op.stream != stream || Record{Source::Operation, index} == moved)
            continue;
        if (op.start + (op.end - op.start) / 2 > time) {
            drop.before = trace.scenario.operations[index];
            break;
        }
        drop.after = trace.scenario.operations[index];
    }
    return drop;
}

Gesture moveTo(const Layout& layout, const Grip& grip, Point to, const TextWidth& textWidth)
{
    const Chart& chart = layout.chart();
    Gesture gesture{blankLayer(layout)};
    Rect ghost{grip.bar.x + to.x - grip.at.x, grip.bar.y + to.y - grip.at.y, grip.bar.width,
               grip.bar.height};
    const auto row = static_cast<Index>(layout.rowAt(to.y).value_or(none));
    const auto stream =
        row == none ? chart.streamRows.end() : std::ranges::find(chart.streamRows, row);
    const auto lastStreamRow =
        std::ranges::max(chart.streamRows, {}, [](Index one) { return one + 1; });

    std::optional<scenario::Drop> drop;
    std::string caption = "Drop in a stream, or under them all for a new one";
    if (stream != chart.streamRows.end()) {
        const auto index = static_cast<Index>(stream - chart.streamRows.begin());
        drop = dropIn(*chart.trace, index, layout.viewport().timeAt(to.x), grip.hit.record);
        caption = "To " + chart.trace->streamName(index) + turnsOf(chart, grip.written);
        ghost.y = layout.lane(row, 0).y;
    } else if (lastStreamRow != none && to.y >= layout.row(lastStreamRow).bottom()) {
        drop.emplace();
        caption = "To a new stream" + turnsOf(chart, grip.written);
    }
    if (drop)
        gesture.rewrite = [written = grip.written, where = *drop](const std::string& text) {
            return withBarMoved(text, written, where);
        };
    gesture.sketch.boxes.push_back({ghost, Ink::Accent, Shape::Plain, 0.35});
    addCaption(gesture.sketch, to, caption, textWidth);
    return gesture;
}

Layer handleLayer(const Layout& layout, const Grip& grip)
{
    Layer layer = blankLayer(layout);
    const Rect& bar = grip.bar;
    layer.boxes.push_back({{bar.right() - 4, bar.y + 3, 2, bar.height - 6}, Ink::Text});
    if (const std::optional<Point> ring = ringOf(bar))
        layer.boxes.push_back(
            {{ring->x - ringRadius, ring->y - ringRadius, 2 * ringRadius, 2 * ringRadius},
             Ink::Accent,
             grip.grasp == Grasp::Ring ? Shape::Dot : Shape::Ring});
    return layer;
}

} // namespace

std::optional<Grip> gripAt(const Layout& layout, Point point)
{
    const std::optional<Hit> hit = layout.hit(point.x, point.y);
    if (!hit || hit->record.source == Source::HostCall)
        return std::nullopt;
    const Written written = layout.chart().trace->scenario.of(hit->record);
    const std::optional<Rect> bar =
        written.line == none ? std::nullopt : layout.bar(hit->row, hit->record);
    if (!bar)
        return std::nullopt;
    const std::optional<Point> ring = ringOf(*bar);
    const Grasp grasp =
        ring && std::hypot(ring->x - point.x, ring->y - point.y) <= ringRadius + 1 ? Grasp::Ring
        : point.x >= bar->right() - std::min(edgeWidth, bar->width / 3)            ? Grasp::Edge
                                                                                   : Grasp::Body;
    return Grip{*hit, written, grasp, *bar, point};
}

TextRewrite removalOf(Written bar)
{
    return [bar](const std::string& text) { return scenario::withLineRemoved(text, bar.line); };
}

bool BarDrag::press(const Layout& layout, Point point)
{
    *this = {};
    m_grip = gripAt(layout, point);
    return m_isHeld = m_grip.has_value();
}

void BarDrag::move(const Layout& layout, Point point, const TextWidth& textWidth)
{
    if (!m_isHeld || !m_grip) {
        m_grip = gripAt(layout, point);
        m_sketch = m_grip ? handleLayer(layout, *m_grip) : Layer();
        return;
    }
    const Grip& grip = *m_grip;
    m_hasMoved |= std::abs(point.x - grip.at.x) + std::abs(point.y - grip.at.y) >= leastDrag;
    if (!m_hasMoved)
        return;
    Gesture gesture = (grip.grasp == Grasp::Edge   ? stretchTo
                       : grip.grasp == Grasp::Ring ? linkTo
                                                   : moveTo)(layout, grip, point, textWidth);
    m_sketch = std::move(gesture.sketch);
    m_rewrite = std::move(gesture.rewrite);
}

BarDrag::Outcome BarDrag::release()
{
    const BarDrag done = std::exchange(*this, {});
    if (done.m_isHeld && done.m_grip && !done.m_hasMoved)
        return {.clicked = done.m_grip->hit};
    return {.rewrite = done.m_rewrite};
}

std::optional<Grasp> BarDrag::grasp() const
{
    return m_grip ? std::optional(m_grip->grasp) : std::nullopt;
}

} // namespace core
