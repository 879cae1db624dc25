#pragma once

#include "core/chart/Chart.h"

namespace core {

/// Fills the chart's rows, stream ranks and extent. Returns how many bars found no lane.
std::int64_t buildRows(Chart& chart, const Progress& progress);

} // namespace core
