#include "core/chart/drawing/Legend.h"

#include "core/chart/drawing/Colouring.h"

#include <bitset>
#include <cmath>

namespace core {

std::vector<LegendEntry> legendOf(const Layout& layout, const Scene& drawn)
{
    std::bitset<inkCount> isDrawn;
    for (const Layer& layer : layout.isInteractive() ? std::span<const Layer>() : drawn) {
        for (const Box& box : layer.boxes)
            isDrawn.set(static_cast<std::size_t>(box.ink));
        for (const Strip& strip : layer.strips) {
            for (const Column& column : strip.columns)
                isDrawn[static_cast<std::size_t>(column.ink)] =
                    isDrawn[static_cast<std::size_t>(column.ink)] || column.coverage >= 0;
        }
    }
    std::vector<LegendEntry> entries;
    for (auto& [ink, text] : Colouring(layout.chart(), layout.look()).legend()) {
        const bool standsForAll = layout.look().colourBy == ColourBy::Stream && ink == Ink::Series;
        if (layout.isInteractive() || isDrawn[static_cast<std::size_t>(ink)] ||
            (standsForAll && !layout.look().isBlank))
            entries.push_back(
                {ink, std::move(text), layout.chart().trace->origin == Origin::Predicted});
    }
    return entries;
}

Layer legendLayer(const std::vector<LegendEntry>& entries, const Rect& rect, double left,
                  const TextWidth& textWidth)
{
    constexpr double swatch = 12;
    constexpr double leastLeft = 20;
    const auto widthOf = [&](const std::string& text) { return textWidth(text) + 30; };
    double total = 0;
    for (const LegendEntry& entry : entries)
        total += widthOf(entry.text);

    Layer layer{rect};
    double x = std::clamp(rect.width - total, leastLeft, left);
    for (const auto& [ink, text, isPredicted] : entries) {
        if (x + widthOf(text) - 12 > rect.right() || rect.height == 0)
            break;
        const Shape shape = ink == Ink::TwoEngines || ink == Ink::ThreeEngines ? Shape::Hatched
                            : ink == Ink::Blocker                              ? Shape::Outline
                            : ink == Ink::Text                                 ? Shape::Dot
                            : isPredicted && ink != Ink::Shade                 ? Shape::Sketch
                                                                               : Shape::Bar;
        const double height = ink == Ink::TwoEngines ? swatch / 2 : swatch;
        const double bottom = rect.y + (rect.height + swatch) / 2;
        const double inset = shape == Shape::Dot ? 2 : 0;
        layer.boxes.push_back(
            {{x + inset, bottom - height + inset, swatch - 2 * inset, height - 2 * inset},
             ink,
             shape});
        layer.labels.push_back(
            {{x + swatch + 5, rect.y, widthOf(text), rect.height}, text, Ink::MutedText});
        x += std::round(widthOf(text));
    }
    return layer;
}

} // namespace core
