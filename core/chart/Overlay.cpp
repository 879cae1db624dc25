#include "core/chart/Overlay.h"

#include "core/chart/Details.h"

#include <algorithm>

namespace core {
namespace {

constexpr double tagHeight = 18;

/// Returns the record's last bar, which for an operation is the one in its stream.
std::optional<Rect> outline(Layer& layer, const Layout& layout, Record record)
{
    std::optional<Rect> last;
    for (std::size_t row = 0; record.index != none && row < layout.chart().rows.size(); ++row) {
        if (const std::optional<Rect> bar = layout.bar(row, record)) {
            layer.boxes.push_back({*bar, Ink::Text, Shape::Outline});
            last = bar;
        }
    }
    return last;
}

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

void addTag(Layer& layer, double x, double y, const std::string& text, Ink ink,
            const TextWidth& textWidth)
{
    const double width = std::min(textWidth(text) + 12, layer.clip.width);
    const Rect tag{std::clamp(x, layer.clip.x, layer.clip.right() - width), y, width, tagHeight};
    layer.boxes.push_back({tag, ink, Shape::Bar});
    layer.labels.push_back({tag, text, ink, TextStyle::OnBar});
}

} // namespace

void addOverlay(Scene& scene, const Layout& layout, const Overlay& overlay,
                const TextWidth& textWidth)
{
    const Viewport& view = layout.viewport();
    const Rect body{view.left, layout.body().y, view.width, layout.body().height};
    Layer bars{body};
    for (const Record record : overlay.lit)
        light(bars, layout, record);

    const double tagTop = layout.axis().bottom() - tagHeight - 3;
    Layer notes{{view.left, tagTop, view.width, body.bottom() - tagTop}};
    double freeFrom = 0;
    for (const Marker& marker : overlay.markers) {
        if (marker.time < view.range.start || marker.time > view.range.end)
            continue;
        const double x = std::min(view.x(marker.time), view.right() - 1);
        notes.boxes.push_back({{x, tagTop, 1, notes.clip.height}, Ink::Marker});
        if (x >= freeFrom) {
            addTag(notes, x, tagTop, printable(marker.note, 40), Ink::Marker, textWidth);
            freeFrom = notes.boxes.back().rect.right();
        }
    }

    Layer measure{notes.clip};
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
    scene.insert(scene.end(), {bars, notes, measure});
}

std::optional<std::size_t> markerAt(const Layout& layout, const std::vector<Marker>& markers,
                                    double x, double y)
{
    std::optional<std::size_t> found;
    for (std::size_t i = 0;
         i < markers.size() && y >= layout.axis().y && y < layout.axis().bottom(); ++i) {
        const double width =
            12 + 6.5 * static_cast<double>(std::min<std::size_t>(markers[i].note.size(), 40));
        const double left =
            std::min(layout.viewport().x(markers[i].time), layout.viewport().right() - width);
        if (markers[i].time <= layout.viewport().range.end && x >= left - 4 && x <= left + width)
            found = i;
    }
    return found;
}

} // namespace core
