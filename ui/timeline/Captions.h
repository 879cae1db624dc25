#pragma once
// The text that is painted round a chart. None of it is ever read as markup.

#include "core/chart/details/Tooltip.h"
#include "ui/Theme.h"

class QPainter;

namespace ui {

inline constexpr int pageMargin = 20;
inline constexpr int headlineHeight = 52;

/// The figures from the left, and at the right a badge that says where the data came from.
void paintHeadline(QPainter& painter, const QRectF& area, const std::vector<core::Figure>& figures,
                   core::Origin origin, const Theme& theme);

void paintTooltip(QPainter& painter, const core::Tooltip& tip, QPointF pointer, QSizeF room);

/// A badge at the top right of the area. Returns its width.
double paintOrigin(QPainter& painter, const QRectF& area, core::Origin origin, const Theme& theme);

} // namespace ui
