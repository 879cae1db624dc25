// What the C++ programs share. Usage of each binary: BINARY NAME [fixed]
#pragma once

#include <cuda_runtime.h>
#include <nvtx3/nvToolsExt.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <map>
#include <numeric>
#include <string>
#include <thread>
#include <vector>

constexpr auto up = cudaMemcpyHostToDevice;
constexpr auto down = cudaMemcpyDeviceToHost;

// True if the program's first fault is to be cured.
inline bool fixed = false;

inline void require(bool good, const char* what)
{
    if (!good) {
        std::fprintf(stderr, "failed: %s\n", what);
        std::exit(1);
    }
}

inline long long now()
{
    timespec time;
    clock_gettime(CLOCK_REALTIME, &time);
    return time.tv_sec * 1'000'000'000LL + time.tv_nsec;
}

inline void endMain(long long start)
{
    std::printf("main %lld %lld\n", start, now());
}

// A repeatable value from 0 to 1.
__host__ __device__ inline float noise(unsigned i)
{
    i *= 2654435761u;
    return ((i ^ i >> 15) * 2246822519u >> 8) / 16777216.f;
}

__device__ inline int thread()
{
    return blockIdx.x * blockDim.x + threadIdx.x;
}

template <class T = float>
T* onDevice(size_t n)
{
    T* data = nullptr;
    require(cudaMalloc(&data, n * sizeof(T)) == cudaSuccess, "cudaMalloc");
    return data;
}

inline float* onHost(size_t n, bool pinned = true)
{
    float* data = pinned ? nullptr : new float[n];
    require(!pinned || cudaMallocHost(&data, n * sizeof(float)) == cudaSuccess, "cudaMallocHost");
    for (size_t i = 0; i < n; i++)
        data[i] = noise(i);
    return data;
}

static __global__ void fill(float* data)
{
    data[thread()] = noise(thread());
}

// The length must be a multiple of 256.
static float* filled(size_t n)
{
    float* data = onDevice(n);
    fill<<<n / 256, 256>>>(data);
    cudaDeviceSynchronize();
    return data;
}

inline std::vector<cudaStream_t> makeStreams(int count)
{
    std::vector<cudaStream_t> streams(count);
    for (auto& stream : streams)
        cudaStreamCreate(&stream);
    return streams;
}

inline void checksum(const float* data, size_t n)
{
    std::printf("result %.9g\n", std::accumulate(data, data + n, 0.0));
}

inline void deviceChecksum(const float* data, size_t n)
{
    std::vector<float> copy(n);
    cudaMemcpy(copy.data(), data, n * sizeof(float), down);
    checksum(copy.data(), n);
}

inline int dispatch(int argc, char** argv, const std::map<std::string, void (*)()>& programs)
{
    require(argc > 1 && programs.count(argv[1]), "the first argument must name a program");
    fixed = argc > 2 && std::string(argv[2]) == "fixed";
    programs.at(argv[1])();
    const cudaError_t error = cudaGetLastError();
    require(error == cudaSuccess, cudaGetErrorString(error));
    return 0;
}
