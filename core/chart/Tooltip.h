#pragma once

// What a point on the chart is, in plain text.

#include "core/chart/Layout.h"

namespace core {

struct Tooltip {
    std::string title;
    std::vector<std::string> lines;
};

Tooltip tooltipFor(const Chart& chart, const Hit& hit);

/// The host call that was hit, or that submitted the operation that was; else `none`.
Index callOf(const Chart& chart, const Hit& hit);

/// "scale" for "void ns::scale<float>(float*)".
std::string shortKernelName(std::string_view name);

} // namespace core
