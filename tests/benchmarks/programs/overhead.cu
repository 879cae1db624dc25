// Prints what a launch takes, in microseconds, and what some work of the host's takes, in
// milliseconds. Run it alone, under `record` and under another tool, in turns.
#include <chrono>
#include <cmath>
#include <cstdio>
#include <vector>

__global__ void touch(float* a, float* b, float* c, float* d)
{
    *a = *b + *c + *d;
}

template <typename Work>
double secondsOf(const Work& work)
{
    const auto start = std::chrono::steady_clock::now();
    work();
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

int main()
{
    constexpr int launches = 95'000;
    std::vector<float*> data(200);
    for (float*& buffer : data)
        cudaMalloc(&buffer, 4096);
    touch<<<1, 1>>>(data[0], data[0], data[0], data[0]);
    cudaDeviceSynchronize();
    volatile double sum = 0;
    const double working = secondsOf([&] {
        for (int i = 0; i < 40'000'000; ++i)
            sum = sum + std::sin(i);
    });
    const double launching = secondsOf([&] {
        for (int i = 0; i < launches; ++i)
            touch<<<1, 1>>>(data[i % 197], data[i % 197 + 1], data[i % 197 + 2], data[i % 197 + 3]);
    });
    std::printf("%.3f %.1f\n", launching / launches * 1e6, working * 1e3);
    return cudaDeviceSynchronize();
}
