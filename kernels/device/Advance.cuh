#pragma once
// Kernels that need no upload: turn 0 makes its own input, and later turns go on from the last.

#include "core/workload/Arithmetic.h"
#include "kernels/device/Grid.cuh"

__global__ void advance(unsigned* data, std::int64_t first, std::int64_t steps, std::int64_t turn)
{
    const std::int64_t i = first + threadIndex();
    data[i] = core::mix(turn == 0 ? core::seed(i) : data[i], steps);
}

/// An argument whose only job is to have a size.
template <int Bytes>
struct Padding {
    char unused[Bytes];
};

template <int Bytes>
__global__ void tick(unsigned* data, std::int64_t steps, std::int64_t firstTurn, std::int64_t turns,
                     Padding<Bytes>)
{
    const std::int64_t i = threadIndex();
    unsigned value = firstTurn == 0 ? core::seed(i) : data[i];
    for (std::int64_t turn = 0; turn < turns; ++turn)
        value = core::mix(value, steps);
    data[i] = value;
}
