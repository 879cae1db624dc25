#pragma once

#include "core/workload/Arithmetic.h"
#include "kernels/device/Grid.cuh"

__global__ void addRepeatedly(float* sum, const float* a, const float* b, std::int64_t count,
                              std::int64_t repeats)
{
    for (std::int64_t i = threadIndex(); i < count; i += threadCount())
        sum[i] = core::addedRepeatedly(a[i], b[i], repeats);
}

/// A warp touches 32 neighbouring values at a time, which travel as one transaction.
__global__ void addGridStride(float* sum, const float* a, const float* b, std::int64_t count)
{
    for (std::int64_t i = threadIndex(); i < count; i += threadCount())
        sum[i] = a[i] + b[i];
}

/// A warp touches 32 values that are each a row apart, so each is a transaction of its own.
__global__ void addRowPerThread(float* sum, const float* a, const float* b, std::int64_t count,
                                std::int64_t width)
{
    const std::int64_t first = threadIndex() * width;
    for (std::int64_t i = first; i < first + width && i < count; ++i)
        sum[i] = a[i] + b[i];
}
