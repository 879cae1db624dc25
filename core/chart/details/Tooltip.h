#pragma once

// What a point on the chart is, in plain text.

#include "core/chart/layout/Layout.h"

namespace core {

struct Tooltip {
    std::string title;
    std::vector<std::string> lines;
};

Tooltip tooltipFor(const Chart& chart, const Hit& hit);
/// Why a stream or an engine was idle at the point. Empty where it was not, or had no more work.
std::optional<Tooltip> idleTooltip(const Layout& layout, double x, double y);

} // namespace core
