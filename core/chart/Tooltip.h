#pragma once

// What a point on the chart is, in plain text.

#include "core/chart/Layout.h"

namespace core {

struct Tooltip {
    std::string title;
    std::vector<std::string> lines;
};

Tooltip tooltipFor(const Chart& chart, const Hit& hit);

} // namespace core
