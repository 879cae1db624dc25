#pragma once

#include <cstdint>

/// This thread's place in a one-dimensional grid. It can pass 2^32.
__device__ inline std::int64_t threadIndex()
{
    return static_cast<std::int64_t>(blockIdx.x) * blockDim.x + threadIdx.x;
}

__device__ inline std::int64_t threadCount()
{
    return static_cast<std::int64_t>(gridDim.x) * blockDim.x;
}
