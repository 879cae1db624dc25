#include "core/chart/drawing/Overlay.h"

#include "core/chart/details/Details.h"
#include "core/chart/details/SharedData.h"
#include "core/chart/drawing/TieScene.h"
#include "core/diagnosis/Explanation.h"

#include <algorithm>
#include <cmath>

namespace core {
namespace {

constexpr double tagHeight = 18;

void light(Layer& layer, const Layout& layout, Record record)
{
    const Chart& chart = layout.chart();
    const Record call{Source::HostCall, chart.callOf(record)};
    const Record work =
        record == call ? Record{Source::Operation, chart.submitted[call.index]} : record;
    const std::optional<Rect> from = outline(layer, layout, call);
    const std::optional<Rect> to = outline(layer, layout, work);
    if (from && to) {
        // Down from the call and along under the stream's bars, so that the level part is the wait.
        const Point corner{from->x + 1, to->bottom() + 2};
        layer.lines.push_back({{corner.x, from->bottom()}, corner});
        layer.lines.push_back({corner, {to->x, corner.y}});
        layer.lines.push_back({{to->x, corner.y}, {to->x, corner.y - 6}});
    }
}

/// A band for the wait, thicker once the operation was ready, and an arrow to what held it. That is
/// dashed if the data does not need the order. Bars with the same data get a dot.
void addWait(Layer& layer, const Layout& layout, Index index)
{
    const Trace& trace = *layout.chart().trace;
    const Operation& op = trace.operations[index];
    const Wait& wait = layout.chart().diagnosis.waits[index];
    const Record blocker =
        wait.hold == Hold::Host
            ? Record{Source::HostCall, delayingCall(trace, index, wait)}
            : Record{Source::Operation, wait.hold == Hold::Unknown ? none : wait.blocker()};
    for (const Index sharer : sharersOf(layout.chart(), index, layout.viewport().range)) {
        if (const auto bar = outline(layer, layout, {Source::Operation, sharer}, Ink::Marker))
            layer.boxes.push_back(
                {{bar->x + bar->width / 2 - 3, bar->y - 3, 6, 6}, Ink::Text, Shape::Dot});
    }
    const std::optional<Rect> target = outline(layer, layout, blocker, Ink::Blocker);
    const std::optional<Rect> own = outline(layer, layout, {Source::Operation, index});
    if (!own)
        return;
    // Along the foot of the row, clear of the names of the bars that it passes.
    const double level = std::round(own->bottom() - 2);
    const auto band = [&](Nanos from, Nanos to, double height) {
        const double left = std::max(layout.viewport().x(from), layer.clip.x);
        const double right = std::min(layout.viewport().x(to), layer.clip.right());
        if (right > left)
            layer.boxes.push_back({{left, level - height / 2, right - left, height}, Ink::Blocker});
    };
    if (const std::optional<Nanos> submitted = submittedAt(trace, op, wait)) {
        band(*submitted, readyAt(trace, op, wait), 2);
        band(readyAt(trace, op, wait), op.start, 6);
    }
    if (target) {
        const double inside = std::min(target->width / 2, 8.0);
        addArrow(layer, {own->x, level},
                 {std::max(target->x + inside, std::min(own->x, target->right()) - inside),
                  target->y > level ? target->y + 3 : target->bottom() - 3},
                 Ink::Blocker, needOfWait(layout.chart(), index) == Need::OnlyAsked);
    }
}

void addTag(Layer& layer, double x, double y, const std::string& text, Ink ink,
            const TextWidth& textWidth)
{
    const double width = std::min(textWidth(text) + 12, layer.clip.width);
    const Rect tag{std::clamp(x, layer.clip.x, layer.clip.right() - width), y, width, tagHeight};
    layer.boxes.push_back({tag, ink, Shape::Bar});
    layer.labels.push_back({tag, text, ink, TextStyle::OnBar});
}

/// In the middle of the row with this key, if that shows.
std::optional<Point> pointIn(const Layout& layout, const std::string& key, Nanos time)
{
    const std::span<const Row> rows = layout.chart().rows;
    const auto index =
        static_cast<std::size_t>(std::ranges::find(rows, key, &Row::key) - rows.begin());
    if (index == rows.size() || !layout.shows(index))
        return std::nullopt;
    const Rect row = layout.row(index);
    return Point{layout.viewport().x(time), row.y + row.height / 2};
}

/// The lines come first, so that none crosses a label.
void addNotes(Scene& scene, const Layout& layout)
{
    const Viewport& view = layout.viewport();
    const double top = layout.axis().bottom();
    const Rect body = layout.body();
    Layer lines{{view.left, top, view.width, body.bottom() - top}};
    Layer arrows{{view.left, body.y, view.width, body.height}};
    Layer tags{lines.clip};
    for (const Marker& marker : layout.frame().markers) {
        const std::optional<Point> from = pointIn(layout, marker.row, marker.time);
        const std::optional<Point> to = pointIn(layout, marker.endRow, marker.end);
        if (marker.kind == MarkerKind::Arrow && from && to)
            addArrow(arrows, *from, *to, Ink::Marker);
    }
    for (const NoteTag& tag : layout.notes().tags) {
        const Marker& marker = layout.frame().markers[tag.marker];
        const Rect rect{tag.rect.x, top + tag.rect.y, tag.rect.width, tag.rect.height};
        const auto dropTo = [&](double x, double y) {
            lines.boxes.push_back({{x, rect.y, 1, std::max(0.0, y - rect.y)}, Ink::Marker});
        };
        const std::optional<Point> target = pointIn(layout, marker.row, marker.time);
        const double right = view.x(marker.end);
        // A note on a bar points at its top, clear of the bar's own name.
        const double y = !target                          ? body.bottom()
                         : marker.kind == MarkerKind::Bar ? target->y - 7
                                                          : target->y;
        dropTo(marker.time < view.range.start ? view.left - 2 : tag.x, y);
        if (target)
            arrows.boxes.push_back({{target->x - 2.5, y - 3, 6, 6}, Ink::Marker, Shape::Dot});
        if (marker.kind == MarkerKind::Range || marker.kind == MarkerKind::Measure)
            dropTo(std::min(right, view.right() + 2) - 1, y);
        if (marker.kind == MarkerKind::Range)
            lines.boxes.push_back(
                {{tag.x, body.y, std::min(right, view.right()) - tag.x, body.height},
                 Ink::Marker,
                 Shape::Plain,
                 0.08});
        tags.boxes.push_back({rect, Ink::Marker, Shape::Bar});
        tags.labels.push_back({rect, tag.text, Ink::Marker, TextStyle::OnBar});
    }
    if (const auto leftOut = static_cast<std::int64_t>(layout.notes().leftOut); leftOut > 0)
        tags.labels.push_back({{view.left, body.y - noteLineHeight, view.width, noteLineHeight - 2},
                               "Zoom in to see " + formatCount(leftOut, "more note") + '.',
                               Ink::Marker});
    scene.insert(scene.end(), {lines, arrows, tags});
}

} // namespace

void addOverlay(Scene& scene, const Layout& layout, const Overlay& overlay,
                const TextWidth& textWidth)
{
    const Viewport& view = layout.viewport();
    const Rect body{view.left, layout.body().y, view.width, layout.body().height};
    Layer bars{body};
    for (const Record record : overlay.outlined)
        outline(bars, layout, record, Ink::Marker);
    for (const Record record : overlay.lit)
        light(bars, layout, record);
    if (overlay.explained != none && layout.chart().isJudged)
        addWait(bars, layout, overlay.explained);

    const double tagTop = layout.axis().bottom() - tagHeight - 3;
    Layer measure{{view.left, tagTop, view.width, body.bottom() - tagTop}};
    if (overlay.range && overlay.range->end >= view.range.start &&
        overlay.range->start <= view.range.end) {
        const double left = std::max(view.x(overlay.range->start), view.left - 2);
        const double right = std::min(view.x(overlay.range->end), view.right() + 2);
        measure.boxes.push_back(
            {{left, body.y, right - left, body.height}, Ink::Accent, Shape::Plain, 0.12});
        for (const double x : {left, right})
            measure.boxes.push_back({{x - 0.5, tagTop, 1, measure.clip.height}, Ink::Accent});
        const std::string text = rangeCaption(layout.chart(), *overlay.range);
        addTag(measure, (left + right - textWidth(text)) / 2 - 6, tagTop, text, Ink::Accent,
               textWidth);
    }
    if (overlay.playhead && *overlay.playhead <= view.range.end) {
        const double x = std::max(view.x(*overlay.playhead), view.left - 2);
        measure.boxes.push_back(
            {{x, body.y, view.right() - x, body.height}, Ink::Paper, Shape::Plain, overlay.veil});
        measure.boxes.push_back(
            {{x - 1, layout.isInteractive() ? tagTop : body.y, 2, measure.clip.height}, Ink::Text});
        // On a page, the tag would hide a part of the axis for good.
        if (const std::string text = formatDuration(*overlay.playhead); layout.isInteractive())
            addTag(measure, x - textWidth(text) / 2 - 6, tagTop, text, Ink::Text, textWidth);
    }
    scene.push_back(std::move(bars));
    addNotes(scene, layout);
    scene.insert(scene.end(), {measure, overlay.sketch});
}

std::optional<std::size_t> markerAt(const Layout& layout, double x, double y)
{
    const double down = y - layout.axis().bottom();
    for (const NoteTag& tag : layout.notes().tags) {
        if (x >= tag.rect.x && x <= tag.rect.right() && down >= tag.rect.y &&
            down <= tag.rect.bottom())
            return tag.marker;
    }
    for (std::size_t index = 0; const Marker& marker : layout.frame().markers) {
        const std::optional<Point> head = marker.kind == MarkerKind::Arrow
                                              ? pointIn(layout, marker.endRow, marker.end)
                                              : std::nullopt;
        if (head && std::hypot(head->x - x, head->y - y) < 8)
            return index;
        ++index;
    }
    return std::nullopt;
}

} // namespace core
