#pragma once

#include "core/chart/layout/Scene.h"
#include "ui/Theme.h"

class QPainter;

namespace ui {

/// False for SVG and PDF.
bool isRaster(const QPainter& painter);

/// A layer's strips, boxes and lines. They are cut to its clip by geometry, since Qt's SVG
/// generator ignores a painter's clip.
void paintShapes(QPainter& painter, const core::Layer& layer, const Theme& theme);

/// In greyscale, bars of these inks are told apart by lines, which survive a photocopier.
constexpr bool hasPattern(core::Ink ink)
{
    return ink >= core::Ink::Kernel && ink <= core::Ink::Memset;
}

} // namespace ui
