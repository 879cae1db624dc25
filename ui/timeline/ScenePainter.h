#pragma once

// The one way a chart and its headline are drawn, in the window and in pictures alike.

#include "core/chart/Layout.h"
#include "ui/Theme.h"

class QPainter;

namespace ui {

inline constexpr int pageMargin = 20;
inline constexpr int headlineHeight = 52;

void paintChart(QPainter& painter, const core::Layout& layout, const Theme& theme,
                const std::vector<core::Hit>& marked = {});

/// The figures from the left, and at the right a badge that says where the data came from.
void paintHeadline(QPainter& painter, const QRectF& area, const core::Chart& chart,
                   const Theme& theme);

} // namespace ui
