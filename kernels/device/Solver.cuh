#pragma once
// The loops of conjugate gradients, with one thread per site and at most 256 blocks of 256.
// A sum is kept as one part per block and added up by whoever needs it. That takes no atomics, so
// every run gives the same bits.

#include "core/workload/Lattice.h"
#include "kernels/device/Grid.cuh"

using core::Complex;

/// Every thread of the block must call it, and each gets the total.
__device__ inline double blockSum(double value)
{
    __shared__ double partial[256];
    __syncthreads(); // an earlier call's total may still be being read
    partial[threadIdx.x] = value;
    for (unsigned half = 128; half > 0; half /= 2) {
        __syncthreads();
        if (threadIdx.x < half)
            partial[threadIdx.x] += partial[threadIdx.x + half];
    }
    __syncthreads();
    return partial[0];
}

__device__ inline double total(const double* parts)
{
    return blockSum(threadIdx.x < gridDim.x ? parts[threadIdx.x] : 0);
}

__global__ void startSolve(Complex* x, Complex* r, Complex* p, const Complex* b)
{
    const std::int64_t i = threadIndex();
    x[i] = {0, 0};
    r[i] = p[i] = b[i];
}

__global__ void applyMatrix(Complex* q, const Complex* p, std::int64_t side, std::int64_t depth)
{
    const auto i = static_cast<int>(threadIndex());
    q[i] = core::matrixRow(p, i, static_cast<int>(side), static_cast<int>(depth));
}

__global__ void dot(double* parts, const Complex* a, const Complex* b)
{
    const double sum = blockSum(inner(a[threadIndex()], b[threadIndex()]));
    if (threadIdx.x == 0)
        parts[blockIdx.x] = sum;
}

__global__ void descend(Complex* x, Complex* r, const Complex* p, const Complex* q,
                        const double* rr, const double* pq)
{
    const std::int64_t i = threadIndex();
    const double above = total(rr);
    const double alpha = above / total(pq);
    x[i] = x[i] + alpha * p[i];
    r[i] = r[i] + -alpha * q[i];
}

__global__ void newDirection(Complex* p, const Complex* r, const double* rr, const double* next)
{
    const std::int64_t i = threadIndex();
    const double above = total(next);
    p[i] = r[i] + above / total(rr) * p[i];
}
