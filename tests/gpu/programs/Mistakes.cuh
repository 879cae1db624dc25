#pragma once
// The usual ways to lose overlap, written as a CUDA programmer would, apart from any workload.

#include <cstdlib>
#include <cstring>
#include <string>
#include <vector>

__global__ void churn(unsigned* data, int steps)
{
    unsigned& value = data[blockIdx.x * blockDim.x + threadIdx.x];
    unsigned mixed = value;
    for (int i = 0; i < steps; ++i)
        mixed = (mixed ^ mixed >> 7) * 2654435761U + 1;
    value = mixed;
}

inline std::vector<cudaStream_t> makeStreams(int count)
{
    std::vector<cudaStream_t> streams(count);
    for (cudaStream_t& stream : streams)
        cudaStreamCreate(&stream);
    return streams;
}

inline void preload()
{
    cudaFuncAttributes attributes;
    cudaFuncGetAttributes(&attributes, churn);
}

/// `mistake` is "none", "stages" (also healthy) or one of the words below.
inline void pipelineWith(const std::string& mistake)
{
    constexpr int chunks = 4;
    constexpr int count = 8 << 20;
    constexpr std::size_t bytes = count * sizeof(unsigned);
    unsigned* host = nullptr;
    unsigned* gpu = nullptr;
    if (mistake == "pageable")
        host = static_cast<unsigned*>(std::malloc(chunks * bytes));
    else
        cudaMallocHost(&host, chunks * bytes);
    std::memset(host, 1, chunks * bytes);
    cudaMalloc(&gpu, chunks * bytes);
    const auto streams = makeStreams(mistake == "one-stream" ? 1 : chunks);
    cudaEvent_t done = nullptr;
    cudaEventCreate(&done);
    if (mistake != "cold-start")
        preload();

    const auto issue = [&](int stage, int c) {
        const cudaStream_t stream = streams[c % streams.size()];
        if (stage == 0 && mistake == "blocking-copy")
            cudaMemcpy(gpu + c * count, host + c * count, bytes, cudaMemcpyHostToDevice);
        else if (stage == 0)
            cudaMemcpyAsync(gpu + c * count, host + c * count, bytes, cudaMemcpyHostToDevice,
                            stream);
        else if (stage == 1)
            churn<<<count / 256, 256, 0, mistake == "default-stream" ? nullptr : stream>>>(
                gpu + c * count, 600);
        else
            cudaMemcpyAsync(host + c * count, gpu + c * count, bytes, cudaMemcpyDeviceToHost,
                            stream);
    };
    if (mistake == "stages" || mistake == "cold-start") {
        for (int i = 0; i < 3 * chunks; ++i)
            issue(i / chunks, i % chunks);
    } else {
        for (int c = 0; c < chunks; ++c) {
            void* scratch = nullptr;
            if (mistake == "malloc-in-loop")
                cudaMalloc(&scratch, bytes);
            if (mistake == "memset")
                cudaMemset(gpu + c * count, 0, 1024);
            for (int stage = 0; stage < 3; ++stage)
                issue(stage, c);
            if (mistake == "event")
                cudaEventRecord(done);
            if (mistake == "device-sync")
                cudaDeviceSynchronize();
            if (scratch != nullptr)
                cudaFree(scratch);
        }
    }
    cudaDeviceSynchronize();
}

/// `method` is "sync-each", "queued" or "graph".
inline void tinyKernels(const std::string& method)
{
    unsigned* gpu = nullptr;
    cudaMalloc(&gpu, 1024);
    preload();
    const cudaStream_t stream = makeStreams(1)[0];
    if (method == "graph")
        cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
    for (int i = 0; i < 2000; ++i) {
        churn<<<1, 256, 0, stream>>>(gpu, 10);
        if (method == "sync-each")
            cudaStreamSynchronize(stream);
    }
    if (method == "graph") {
        cudaGraph_t graph = nullptr;
        cudaGraphExec_t ready = nullptr;
        cudaStreamEndCapture(stream, &graph);
        cudaGraphInstantiateWithFlags(&ready, graph, 0);
        cudaGraphLaunch(ready, stream);
    }
    cudaDeviceSynchronize();
}

/// Two small kernels in each of 16 streams.
inline void chainsOn(const char* queues)
{
    setenv("CUDA_DEVICE_MAX_CONNECTIONS", queues, 1);
    unsigned* gpu = nullptr;
    cudaMalloc(&gpu, 16 * 1024 * sizeof(unsigned));
    preload();
    for (const cudaStream_t stream : makeStreams(16)) {
        for (int i = 0; i < 2; ++i)
            churn<<<4, 256, 0, stream>>>(gpu, 200'000);
        gpu += 1024;
    }
    cudaDeviceSynchronize();
}
