#pragma once
// Editing a scenario in its chart: what a press takes hold of, and what dropping it there means.

#include "core/chart/layout/Layout.h"
#include "core/scenario/Rewrite.h"

namespace core {

enum class Grasp {
    Body, ///< moves the bar
    Edge, ///< stretches it
    Ring, ///< draws a wait to another bar
};

struct Grip {
    Hit hit;
    Written written;
    Grasp grasp = Grasp::Body;
    Rect bar{};
    Point at{};
};

/// Empty unless a bar that a statement made is at the point.
std::optional<Grip> gripAt(const Layout& layout, Point point);

/// The bar's handles, while the pointer is over it.
Layer handleLayer(const Layout& layout, const Grip& grip);

struct Gesture {
    Layer sketch; ///< what it would do, with a caption
    /// Makes the new text. Empty if dropping there does nothing.
    std::function<std::string(const std::string&)> rewrite{};
};

Gesture gestureTo(const Layout& layout, const Grip& grip, Point to, const TextWidth& textWidth);

} // namespace core
