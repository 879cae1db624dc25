#pragma once
// A kernel that holds a share of the SMs for a time, and computes nothing. Each block asks for so
// much shared memory that it has an SM to itself. The blocks add up their time, so a kernel that
// finds fewer SMs free takes longer in proportion.

#include <algorithm>
#include <cuda_runtime.h>

namespace kernels {

/// Of one launch. It starts as zeros, and the last block puts it back to that.
struct Tally {
    unsigned long long nanos;
    unsigned blocksEnded;
};

struct Hold {
    Tally* tally;
    unsigned* ended;          ///< cleared by the last block; it may be null
    unsigned long long nanos; ///< of all blocks together
    unsigned long long longestBlock;
};

struct HoldRoom {
    int blocks = 1;      ///< that the GPU holds at once
    int sharedBytes = 0; ///< of each
};

/// It also loads the kernel, so that the first launch does not have to.
inline cudaError_t prepareHold(const void* kernel, HoldRoom& room)
{
    int device = 0;
    cudaDeviceProp gpu{};
    cudaError_t status = cudaGetDevice(&device);
    if (status == cudaSuccess)
        status = cudaGetDeviceProperties(&gpu, device);
    room.sharedBytes = static_cast<int>(
        std::min(gpu.sharedMemPerMultiprocessor / 2 + 1024, gpu.sharedMemPerBlockOptin));
    if (status == cudaSuccess)
        status = cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                      room.sharedBytes);
    if (status == cudaSuccess)
        status = cudaOccupancyMaxActiveBlocksPerMultiprocessor(
            &room.blocks, kernel, 1, static_cast<size_t>(room.sharedBytes));
    room.blocks *= gpu.multiProcessorCount;
    return status;
}

/// Fills in the times, and returns the grid's size. With `yields`, a kernel of all the SMs comes in
/// short blocks, between which a more urgent stream can get in.
inline unsigned planHold(Hold& hold, double nanos, double share, const HoldRoom& room, bool yields)
{
    const int blocks = std::max(1, static_cast<int>(share * room.blocks + 1e-9));
    const int waves = yields && blocks == room.blocks
                          ? static_cast<int>(std::clamp(nanos / 50'000, 1.0, 64.0))
                          : 1;
    hold.nanos = static_cast<unsigned long long>(nanos * blocks);
    hold.longestBlock =
        waves == 1 ? hold.nanos : static_cast<unsigned long long>(nanos / waves) + 1;
    return static_cast<unsigned>(blocks * waves);
}

#ifdef __CUDACC__
__device__ inline unsigned long long nanosNow()
{
    unsigned long long time;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(time));
    return time;
}

__device__ inline void holdSms(Hold hold)
{
    const unsigned long long start = nanosNow();
    unsigned long long counted = start;
    for (unsigned long long done = 0; done < hold.nanos && counted - start < hold.longestBlock;) {
        const unsigned long long passed = nanosNow() - counted;
        done = atomicAdd(&hold.tally->nanos, passed) + passed;
        counted += passed;
    }
    __threadfence();
    if (atomicInc(&hold.tally->blocksEnded, gridDim.x - 1) == gridDim.x - 1) {
        hold.tally->nanos = 0;
        if (hold.ended != nullptr)
            *hold.ended = 0;
    }
}
#endif

} // namespace kernels
