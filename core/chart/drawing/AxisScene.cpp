#include "core/chart/drawing/AxisScene.h"

#include <cmath>

namespace core {
namespace {

constexpr double captionLeft = 20;

/// A pale band with a zigzag down each edge. Returns the room that its length takes on the axis.
Rect addBreak(const Layout& layout, Span pause, const TextWidth& textWidth, Layer& axis,
              Layer& over)
{
    constexpr double tooth = 6;
    const Viewport& view = layout.viewport();
    const double left = std::max(view.x(pause.start), view.left - tooth);
    const double right = std::min(view.x(pause.end), view.right() + tooth);
    const Rect& body = over.clip;
    over.boxes.push_back(
        {{left, body.y, right - left, body.height}, Ink::Paper, Shape::Plain, 0.8});
    for (const double edge : {left, right}) {
        for (int i = 0; i * tooth < body.height; ++i) {
            const double side = i % 2 == 0 ? 2 : -2;
            over.lines.push_back({{edge - side, body.y + i * tooth},
                                  {edge + side, body.y + (i + 1) * tooth},
                                  Ink::MutedText});
        }
    }
    const std::string text = formatDuration(pause.length()) + " folded";
    const double width = textWidth(text) + 8;
    const Rect room{std::min((left + right - width) / 2, axis.clip.right() - width), axis.clip.y,
                    width, axis.clip.height};
    if (axis.labels.empty() || axis.labels.back().rect.right() <= room.x)
        axis.labels.push_back({room, text, Ink::Accent, TextStyle::Centred});
    return room;
}

} // namespace

Layer axisLayer(const Layout& layout, const TextWidth& textWidth, Layer& behind, Layer& over)
{
    const Viewport& view = layout.viewport();
    Layer axis{layout.axis()};
    const Rect& rect = axis.clip;
    // So that even a cropped picture says it.
    if (layout.chart().trace->origin == Origin::Predicted && layout.frame().gutter == 0)
        axis.labels.push_back(
            {{captionLeft, rect.y, 80, rect.height}, "PREDICTED", Ink::Accent, TextStyle::Heading});
    std::vector<Rect> taken;
    for (const Span pause :
         view.folds == nullptr ? std::span<const Span>() : view.folds->pauses()) {
        if (pause.end > view.range.start && pause.start < view.range.end)
            taken.push_back(addBreak(layout, pause, textWidth, axis, over));
    }
    const Nanos origin = layout.frame().origin;
    const auto text = [&](Nanos time, Nanos step) {
        return formatInstant(time, step, view.range.end - origin);
    };
    const double room = textWidth(text(view.range.end - origin, view.roundStep(70))) + 28;
    const Nanos step = view.roundStep(room);
    for (const Span part : view.unfolded()) {
        for (Nanos tick = (part.start - origin + step - 1) / step;
             tick <= (part.end - origin) / step; ++tick) {
            const double x = std::floor(view.x(origin + tick * step));
            behind.boxes.push_back({{x, behind.clip.y, 1, behind.clip.height}, Ink::Grid});
            const std::string label = text(tick * step, step);
            const double half = textWidth(label) / 2;
            const auto isInTheWay = [&](const Rect& other) {
                return x + half > other.x && x - half < other.right();
            };
            if (rect.height > 0 && x + half <= rect.right() &&
                std::ranges::none_of(taken, isInTheWay))
                axis.labels.push_back({{x - room / 2, rect.y, room, rect.height},
                                       label,
                                       Ink::MutedText,
                                       TextStyle::Centred});
        }
    }
    return axis;
}

Layer phaseBandLayer(const Layout& layout)
{
    const Viewport& view = layout.viewport();
    Layer band{layout.phaseBand()};
    band.labels.push_back({{captionLeft, band.clip.y, 100, band.clip.height},
                           "PHASES",
                           Ink::MutedText,
                           TextStyle::Heading});
    for (const Phase& phase : layout.chart().phases.all) {
        const double left = std::max(view.x(phase.part.span.start), view.left);
        const double right = std::min(view.x(phase.part.span.end), view.right());
        if (right <= left)
            continue;
        const Rect rect{left, band.clip.y + 3, std::max(right - left, 2.0), band.clip.height - 5};
        const Ink ink = phase.kind == PhaseKind::Work ? Ink::Range : Ink::Faded;
        band.boxes.push_back({rect, ink, Shape::Bar});
        band.labels.push_back({rect, phase.name + " · " + formatDuration(phase.part.span.length()),
                               ink, TextStyle::OnBar, phase.name});
    }
    return band;
}

} // namespace core
