#pragma once

#include "core/chart/layout/Layout.h"

namespace core {

struct LegendEntry {
    Ink ink;
    std::string text;
    bool isPredicted = false; ///< its swatch is drawn as predicted bars are
};

/// In a picture, only what the scene holds. The window's would flicker as the view moves.
std::vector<LegendEntry> legendOf(const Layout& layout, const Scene& drawn);

/// They start under the time strip's `left` edge, if they fit.
Layer legendLayer(const std::vector<LegendEntry>& entries, const Rect& rect, double left,
                  const TextWidth& textWidth);

} // namespace core
