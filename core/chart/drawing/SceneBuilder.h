#pragma once

#include "core/chart/layout/Layout.h"

namespace core {

/// The overview, the axis, the rows and the legend.
Scene buildScene(const Layout& layout, const TextWidth& textWidth);

} // namespace core
