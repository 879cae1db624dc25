#pragma once
// The time axis: its ticks, the breaks where pauses are folded, and the band of phases.

#include "core/chart/layout/Layout.h"

namespace core {

/// Grid lines go into `behind`, and the breaks into `over`, which is drawn after the bars.
Layer axisLayer(const Layout& layout, const TextWidth& textWidth, Layer& behind, Layer& over);
Layer phaseBandLayer(const Layout& layout);

} // namespace core
