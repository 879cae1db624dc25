#pragma once
// The fixed parts of an exported program. Each is there only if the program uses it.

namespace core::helper {

inline constexpr const char* opening =
    R"cuda(// A Streamscope scenario as a CUDA program. The copies move no data worth having, and the kernels
// only hold SMs. The buffers and streams are made for the values of the params in main.
//
//   nvcc -O2 -std=c++17 -o scenario THIS_FILE
//   streamscope record -o scenario.sstrace -- ./scenario

#include <atomic>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <cuda_runtime.h>
#include <map>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#define CUDA_CHECK(call) checkCuda((call), #call)

void checkCuda(cudaError_t status, const char* call)
{
    if (status != cudaSuccess) {
        std::fprintf(stderr, "%s: %s\n", call, cudaGetErrorString(status));
        std::exit(1);
    }
}
)cuda";

/// It follows the definitions of `yields`, `launches` and `tallies`.
inline constexpr const char* launch = R"cuda(kernels::HoldRoom room;
kernels::Tally* firstTally;
std::atomic<int> talliesUsed;

void prepare(void (*function)(kernels::Hold))
{
    CUDA_CHECK(kernels::prepareHold(reinterpret_cast<const void*>(function), room));
    CUDA_CHECK(cudaGetSymbolAddress(reinterpret_cast<void**>(&firstTally), tallies));
}

void launch(void (*function)(kernels::Hold), double nanos, double share, cudaStream_t stream)
{
    kernels::Hold hold{firstTally + talliesUsed++ % launches, nullptr, 0, 0};
    const unsigned blocks = kernels::planHold(hold, nanos, share, room, yields);
    function<<<blocks, 1, room.sharedBytes, stream>>>(hold);
}
)cuda";

inline constexpr const char* work = R"cuda(void work(double nanos)
{
    const auto end = std::chrono::steady_clock::now() + std::chrono::duration<double, std::nano>(nanos);
    while (std::chrono::steady_clock::now() < end) {
    }
}
)cuda";

inline constexpr const char* function = R"cuda(void runFunction(double nanos, cudaStream_t stream)
{
    const cudaHostFn_t function = [](void* time) { work(reinterpret_cast<size_t>(time)); };
    CUDA_CHECK(cudaLaunchHostFunc(stream, function, reinterpret_cast<void*>(size_t(nanos))));
}
)cuda";

inline constexpr const char* allocation = R"cuda(thread_local std::vector<void*> allocations;

void allocate(size_t size)
{
    CUDA_CHECK(cudaMalloc(&allocations.emplace_back(), size));
}

void release()
{
    CUDA_CHECK(cudaFree(allocations.back()));
    allocations.pop_back();
}
)cuda";

inline constexpr const char* stream = R"cuda(cudaStream_t makeStream(unsigned flags, bool isUrgent)
{
    int low = 0;
    int high = 0;
    cudaStream_t stream;
    CUDA_CHECK(cudaDeviceGetStreamPriorityRange(&low, &high));
    CUDA_CHECK(cudaStreamCreateWithPriority(&stream, flags, isUrgent ? high : low));
    return stream;
}
)cuda";

inline constexpr const char* event = R"cuda(cudaEvent_t makeEvent()
{
    cudaEvent_t event;
    CUDA_CHECK(cudaEventCreateWithFlags(&event, cudaEventDisableTiming));
    return event;
}
)cuda";

inline constexpr const char* exactness =
    R"cuda(// The difference, or 0 if that is only rounding, as between 1.0 / 49 * 49 and 1.
double compare(double a, double b)
{
    return std::fabs(a - b) <= std::fmin(std::fmax(1e-13 * std::fabs(a), 1e-9), 0.1) ? 0 : a - b;
}

double modulo(double a, double b)
{
    return compare(a, b * std::round(a / b)) == 0 ? 0 : std::fmod(a, b);
}

long long whole(double value)
{
    return std::llround(compare(value, std::round(value)) == 0 ? value : std::floor(value));
}
)cuda";

inline constexpr const char* closing = R"cuda(    CUDA_CHECK(cudaGetLastError());
    std::printf("%.3f ms on the host's clock\n",
                std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - began).count());
})cuda";

} // namespace core::helper
