#pragma once

#include "core/chart/Scene.h"
#include "ui/Theme.h"

class QPainter;

namespace ui {

/// False for SVG and PDF.
bool isRaster(const QPainter& painter);

/// A layer's strips, boxes and lines. They are cut to its clip by geometry, since Qt's SVG
/// generator ignores a painter's clip.
void paintShapes(QPainter& painter, const core::Layer& layer, const Theme& theme);

} // namespace ui
