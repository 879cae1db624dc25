#pragma once
// Whole programs with set-up, a warm-up and loops, whose options are the edits that a what-if
// predicts. Each of three repetitions of the work lies in an NVTX range called "timed".

#include "Mistakes.cuh"

#include <nvtx3/nvToolsExt.h>

#include <chrono>
#include <functional>
#include <map>

__global__ void polish(unsigned* data, int steps)
{
    unsigned& value = data[blockIdx.x * blockDim.x + threadIdx.x];
    float level = static_cast<float>(value & 1023);
    for (int i = 0; i < steps; ++i)
        level = level * 0.999F + 0.25F;
    value += static_cast<unsigned>(level);
}

/// From arguments like "chunks=8". One that is not given is 0.
struct Options {
    std::map<std::string, long> values;

    Options(int count, char** words)
    {
        for (int i = 0; i < count; ++i) {
            if (const char* equals = std::strchr(words[i], '='))
                values[std::string(words[i], equals - words[i])] = std::atol(equals + 1);
        }
    }
    long operator[](const char* key) const { return values.count(key) ? values.at(key) : 0; }
};

inline void think(long microseconds)
{
    const auto until = std::chrono::steady_clock::now() + std::chrono::microseconds(microseconds);
    while (std::chrono::steady_clock::now() < until) {
    }
}

inline void warmUpAndTime(const std::function<void()>& work)
{
    for (int repetition = 0; repetition < 4; ++repetition) {
        nvtxRangePushA(repetition == 0 ? "warm-up" : "timed");
        work();
        cudaDeviceSynchronize();
        nvtxRangePop();
        think(2000);
    }
}

/// Uploads, runs one or two kernels and downloads, in chunks, for some rounds.
inline void editablePipeline(const Options& given)
{
    const long chunks = given["chunks"];
    const long count = given["items"] / chunks / 256 * 256;
    const std::size_t bytes = count * sizeof(unsigned);
    unsigned* host = nullptr;
    unsigned* gpu = nullptr;
    if (given["pageable"])
        host = static_cast<unsigned*>(std::malloc(chunks * bytes));
    else
        cudaMallocHost(&host, chunks * bytes);
    std::memset(host, 1, chunks * bytes);
    cudaMalloc(&gpu, chunks * bytes);
    const auto streams =
        given["streams"] ? makeStreams(given["streams"]) : std::vector{cudaStream_t()};
    cudaEvent_t done = nullptr;
    cudaEventCreateWithFlags(&done, cudaEventDisableTiming);

    const auto copy = [&](void* to, const void* from, std::size_t size, cudaStream_t stream) {
        if (given["blocking"])
            cudaMemcpy(to, from, size, cudaMemcpyDefault);
        else
            cudaMemcpyAsync(to, from, size, cudaMemcpyDefault, stream);
    };
    const auto issue = [&](long stage, long c) {
        const cudaStream_t stream = streams[c % streams.size()];
        void* scratch = nullptr;
        if (stage == 0) {
            think(given["think"] / chunks);
            if (given["chain"] && c > 0)
                cudaStreamWaitEvent(stream, done);
            if (given["pin-each"] && cudaMallocHost(&scratch, bytes) == cudaSuccess)
                cudaFreeHost(scratch);
            copy(gpu + c * count, host + c * count, bytes, stream);
        } else if (stage == 1) {
            if (given["malloc-each"])
                cudaMalloc(&scratch, bytes);
            churn<<<count / 256, 256, 0, given["on-default"] ? nullptr : stream>>>(gpu + c * count,
                                                                                   given["work"]);
            if (given["polish"])
                polish<<<count / 256, 256, 0, stream>>>(gpu + c * count, given["polish"]);
            if (given["malloc-each"])
                cudaFree(scratch);
        } else {
            copy(host + c * count, gpu + c * count, given["half-down"] ? bytes / 2 : bytes, stream);
            if (given["chain"])
                cudaEventRecord(done, stream);
            if (given["sync-each"])
                cudaStreamSynchronize(stream);
        }
    };
    warmUpAndTime([&] {
        for (long round = 0; round < given["rounds"]; ++round) {
            for (long i = 0; i < 3 * chunks; ++i)
                given["breadth"] ? issue(i / chunks, i % chunks) : issue(i % 3, i / 3);
            cudaDeviceSynchronize();
        }
    });
}

/// Turns of `churn` and then `polish`, with no copies.
inline void editableKernels(const Options& given)
{
    if (given["queues"])
        setenv("CUDA_DEVICE_MAX_CONNECTIONS", std::to_string(given["queues"]).c_str(), 1);
    const long blocks = given["blocks"];
    unsigned* gpu = nullptr;
    cudaMalloc(&gpu, (blocks + 1) * 256 * sizeof(unsigned));
    const auto streams = makeStreams(given["streams"]);
    int lowest = 0;
    int highest = 0;
    cudaDeviceGetStreamPriorityRange(&lowest, &highest);
    cudaStream_t side = nullptr;
    if (given["side"])
        cudaStreamCreateWithPriority(&side, cudaStreamNonBlocking,
                                     given["urgent"] ? highest : lowest);

    const auto issue = [&] {
        for (long turn = 0; turn < given["turns"]; ++turn) {
            const cudaStream_t stream = streams[turn % streams.size()];
            churn<<<blocks, 256, 0, stream>>>(gpu, given["work"]);
            polish<<<1, 256, 0, side ? side : stream>>>(gpu + blocks * 256, given["polish"]);
            if (given["answer"]) {
                cudaStreamSynchronize(side);
                think(given["answer"]);
                cudaDeviceSynchronize();
            }
        }
    };
    cudaGraph_t captured = nullptr;
    cudaGraphExec_t graph = nullptr;
    if (given["graph"]) {
        cudaStreamBeginCapture(streams[0], cudaStreamCaptureModeGlobal);
        issue();
        cudaStreamEndCapture(streams[0], &captured);
        cudaGraphInstantiate(&graph, captured, 0);
    }
    warmUpAndTime([&] {
        for (long round = 0; round < given["rounds"]; ++round) {
            graph ? void(cudaGraphLaunch(graph, streams[0])) : issue();
            cudaDeviceSynchronize();
        }
    });
}
