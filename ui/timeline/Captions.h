#pragma once
// The text that is painted round a chart. None of it is ever read as markup.

#include "core/chart/Tooltip.h"
#include "ui/Theme.h"

class QPainter;

namespace ui {

inline constexpr int pageMargin = 20;
inline constexpr int headlineHeight = 52;

/// The figures from the left, and at the right a badge that says where the data came from.
void paintHeadline(QPainter& painter, const QRectF& area, const core::Chart& chart,
                   const Theme& theme);

void paintTooltip(QPainter& painter, const core::Tooltip& tip, QPointF pointer, QSizeF room);

} // namespace ui
