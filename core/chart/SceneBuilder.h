#pragma once

#include "core/chart/Layout.h"

namespace core {

/// The width in pixels of small text.
using TextWidth = std::function<double(const std::string&)>;

/// The axis, the rows and the legend. The record of each of `marked` is outlined wherever it
/// shows, and so is the host call that submitted it.
Scene buildScene(const Layout& layout, const TextWidth& textWidth,
                 const std::vector<Hit>& marked = {});

} // namespace core
