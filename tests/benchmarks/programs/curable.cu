// Programs whose fault `streamscope try` can cure from outside. "fixed" cures it by hand.
#include "common.cuh"

__global__ void settle(float* state, int steps)
{
    float value = state[thread()];
    for (int i = 0; i < steps; i++)
        value = 0.999f * value + 0.001f * __cosf(value);
    state[thread()] = value;
}

__global__ void scaleInto(const float* in, float* out, float factor)
{
    out[thread()] = factor * in[thread()];
}

float* warmed(size_t n)
{
    float* data = filled(n);
    settle<<<1, 256>>>(data, 1);
    scaleInto<<<1, 256>>>(data, data, 1);
    cudaDeviceSynchronize();
    return data;
}

// Waits for the whole GPU after each of its independent tiles.
void carefulTiles()
{
    const int tile = 1 << 21, tiles = 24;
    float *map = onHost(tile * tiles), *data = warmed(tile * tiles);
    const auto streams = makeStreams(3);
    const auto start = now();
    for (int i = 0; i < tiles; i++) {
        cudaMemcpyAsync(data + i * tile, map + i * tile, tile * 4, up, streams[i % 3]);
        settle<<<tile / 256, 256, 0, streams[i % 3]>>>(data + i * tile, 300);
        cudaMemcpyAsync(map + i * tile, data + i * tile, tile * 4, down, streams[i % 3]);
        if (!fixed)
            cudaDeviceSynchronize();
    }
    cudaDeviceSynchronize();
    endMain(start);
    checksum(map, tile * tiles);
}

// Each stream waits for the one before, whose data it does not use.
void relay()
{
    const int n = 4096, legs = 48;
    float* data = warmed(n * legs);
    const auto streams = makeStreams(4);
    cudaEvent_t done;
    cudaEventCreateWithFlags(&done, cudaEventDisableTiming);
    const auto start = now();
    for (int i = 0; i < legs; i++) {
        if (!fixed && i > 0)
            cudaStreamWaitEvent(streams[i % 4], done);
        settle<<<n / 256, 256, 0, streams[i % 4]>>>(data + i * n, 20000);
        cudaEventRecord(done, streams[i % 4]);
    }
    cudaDeviceSynchronize();
    endMain(start);
    deviceChecksum(data, n * legs);
}

// A small kernel releases a long download, and stands behind a kernel of many waves.
void telemetry()
{
    const int large = 1 << 25, log = 1 << 25;
    float *field = warmed(large), *records = filled(log), *copy = onHost(log);
    int low, high;
    cudaDeviceGetStreamPriorityRange(&low, &high);
    cudaStream_t bulk, side;
    cudaStreamCreateWithFlags(&bulk, cudaStreamNonBlocking);
    cudaStreamCreateWithPriority(&side, cudaStreamNonBlocking, fixed ? high : low);
    const auto start = now();
    for (int step = 0; step < 6; step++) {
        settle<<<large / 256, 256, 0, bulk>>>(field, 300);
        settle<<<1, 256, 0, side>>>(records, 10);
        cudaMemcpyAsync(copy, records, log * 4, down, side);
        cudaDeviceSynchronize();
    }
    endMain(start);
    checksum(copy, log);
}

// Gives each of 24 streams a chain of three small kernels.
void manyChains()
{
    if (fixed)
        setenv("CUDA_DEVICE_MAX_CONNECTIONS", "32", 1);
    const int n = 1024, count = 24;
    float* data = warmed(n * count);
    const auto streams = makeStreams(count);
    const auto start = now();
    for (int i = 0; i < count; i++)
        for (int link = 0; link < 3; link++)
            settle<<<n / 256, 256, 0, streams[i]>>>(data + i * n, 100000);
    cudaDeviceSynchronize();
    endMain(start);
    deviceChecksum(data, n * count);
}

// Clears each chunk's output with a memset that names no stream.
void clearedChunks()
{
    const int chunk = 1 << 21, chunks = 24;
    float *host = onHost(chunk * chunks), *in = warmed(chunk * chunks),
          *out = filled(chunk * chunks);
    const auto streams = makeStreams(4);
    const auto start = now();
    for (int i = 0; i < chunks; i++) {
        const int at = i * chunk;
        cudaStream_t stream = streams[i % 4];
        fixed ? cudaMemsetAsync(out + at, 0, chunk * 4, stream)
              : cudaMemset(out + at, 0, chunk * 4);
        cudaMemcpyAsync(in + at, host + at, chunk * 4, up, stream);
        scaleInto<<<chunk / 256, 256, 0, stream>>>(in + at, out + at, 3);
        settle<<<chunk / 256, 256, 0, stream>>>(out + at, 300);
        cudaMemcpyAsync(host + at, out + at, chunk * 4, down, stream);
    }
    cudaDeviceSynchronize();
    endMain(start);
    checksum(host, chunk * chunks);
}

// Allocates its workspace anew in each pass.
void workspace()
{
    const int n = 1 << 22;
    float *state = warmed(n), *work = fixed ? onDevice(n) : nullptr;
    const auto start = now();
    for (int pass = 0; pass < 60; pass++) {
        work = fixed ? work : onDevice(n);
        scaleInto<<<n / 256, 256>>>(state, work, 0.5f);
        settle<<<n / 256, 256>>>(work, 200);
        scaleInto<<<n / 256, 256>>>(work, state, 2);
        if (!fixed)
            cudaFree(work);
    }
    cudaDeviceSynchronize();
    endMain(start);
    deviceChecksum(state, n);
}

// Fetches each result with a blocking copy, though it reads them only at the end.
void eagerFetch()
{
    const int chunk = 1 << 21, chunks = 24;
    float *host = onHost(chunk * chunks), *data = warmed(chunk * chunks);
    const auto streams = makeStreams(2);
    const auto start = now();
    for (int i = 0; i < chunks; i++) {
        float *own = data + i * chunk, *target = host + i * chunk;
        settle<<<chunk / 256, 256, 0, streams[i % 2]>>>(own, 300);
        fixed ? cudaMemcpyAsync(target, own, chunk * 4, down, streams[i % 2])
              : cudaMemcpy(target, own, chunk * 4, down);
    }
    cudaDeviceSynchronize();
    endMain(start);
    checksum(host, chunk * chunks);
}

// Has no fix by hand. It frees each pageable buffer, and the next gets its address and other pages.
void shortLived()
{
    const int n = 1 << 24;
    float *data = warmed(n), *sums = onHost(8);
    const auto stream = makeStreams(1)[0];
    const auto start = now();
    for (int i = 0; i < 8; i++) {
        const std::vector<float> batch(n, i);
        for (int again = 0; again < 4; again++)
            cudaMemcpyAsync(data, batch.data(), n * 4, up, stream);
        settle<<<n / 256, 256, 0, stream>>>(data, 10);
        cudaMemcpyAsync(sums + i, data + n - 1, 4, down, stream);
    }
    cudaDeviceSynchronize();
    endMain(start);
    checksum(sums, 8);
}

// Has no fix by hand. It reads the first value of each blocking download at once.
void peeking()
{
    const int chunk = 1 << 21, chunks = 8;
    float *host = onHost(chunk * chunks, false), *data = warmed(chunk * chunks), sum = 0;
    const auto streams = makeStreams(2);
    const auto start = now();
    for (int i = 0; i < chunks; i++) {
        settle<<<chunk / 256, 256, 0, streams[i % 2]>>>(data + i * chunk, 1000);
        cudaMemcpy(host + i * chunk, data + i * chunk, chunk * 4, down);
        sum += i == 0 ? host[0] : 0;
    }
    cudaDeviceSynchronize();
    endMain(start);
    require(std::isfinite(sum), "a sum");
}

int main(int argc, char** argv)
{
    return dispatch(argc, argv,
                    {{"careful_tiles", carefulTiles},
                     {"relay", relay},
                     {"telemetry", telemetry},
                     {"many_chains", manyChains},
                     {"cleared_chunks", clearedChunks},
                     {"workspace", workspace},
                     {"eager_fetch", eagerFetch},
                     {"short_lived", shortLived},
                     {"peeking", peeking}});
}
