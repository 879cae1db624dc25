#pragma once

#include "core/trace/Device.h"

namespace kernels {

/// Measures the current GPU, in some tens of milliseconds.
core::Rates measureRates();

} // namespace kernels
