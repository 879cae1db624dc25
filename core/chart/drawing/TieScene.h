#pragma once
// What ties streams together, and what fails to: events with their arrows, and races.

#include "core/chart/details/Tooltip.h"
#include "core/chart/layout/Layout.h"

namespace core {

Layer tieLayer(const Layout& layout, const TextWidth& textWidth);

/// The event whose mark is at the point, or null.
const EventMark* eventAt(const Layout& layout, double x, double y);
Tooltip eventTooltip(const Chart& chart, const EventMark& mark);

/// Cut to the layer. It has a head only if its end is inside.
void addArrow(Layer& layer, Point from, Point to, Ink ink, bool isDashed = false);

/// Outlines the record wherever it shows. Returns its last bar, which for an operation is the one
/// in its stream.
std::optional<Rect> outline(Layer& layer, const Layout& layout, Record record, Ink ink = Ink::Text);

} // namespace core
