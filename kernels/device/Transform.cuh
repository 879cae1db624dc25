#pragma once

#include "core/workload/Arithmetic.h"
#include "kernels/device/Grid.cuh"

// C linkage, so that ColdKernel finds it by name.
extern "C" __global__ void transform(unsigned* data, std::int64_t count, std::int64_t steps)
{
    const std::int64_t i = threadIndex();
    if (i < count)
        data[i] = core::mix(data[i], steps);
}
