#pragma once

#include "core/trace/Device.h"

namespace kernels {

/// Measures the current GPU, in some tens of milliseconds.
core::Rates measureRates();
/// Only those of the link.
core::Rates measureLink();

} // namespace kernels
