#pragma once

#include "core/trace/Device.h"

namespace kernels {

/// Every GPU that the driver shows. Makes no context, so it takes no GPU memory.
std::vector<core::Device> queryDevices();

} // namespace kernels
