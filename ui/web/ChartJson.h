#pragma once
// What the page shows round its timeline, in the forms that `script/types.d.ts` gives.

#include "core/chart/model/Chart.h"
#include "core/records/Json.h"
#include "core/workload/Parameter.h"

namespace web {

/// A `View`: the figures, phases, findings and edits.
core::Json chartJson(const core::Chart& chart);
/// A `Slider` over the parameter's stops and `value`. Each stop's argument starts with `prefix`.
core::Json sliderJson(const core::Parameter& parameter, const core::Value& value,
                      const std::string& prefix);
/// The what-if's sliders, each at the stop that changes nothing, whose argument is empty.
core::Json whatIfSliders();
core::Json profilesJson();

} // namespace web
