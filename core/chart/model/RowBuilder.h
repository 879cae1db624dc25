#pragma once

#include "core/chart/model/Chart.h"
#include "core/chart/model/Packing.h"

namespace core {

/// Names the rows and puts them in order. It sets the chart's extent and the places of its streams.
std::vector<Row> buildRows(Chart& chart, Packed packed);

} // namespace core
