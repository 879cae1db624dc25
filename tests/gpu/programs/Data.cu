// Programs whose data decides what may be changed. Usage: MODE [fixed | fetch]. All are
// right, but for those that are named as races. With "fixed", each makes the change that is advised
// for it. With "fetch", it ends by downloading its data, which gives reruns something to compare.

#include <cuda_runtime.h>

#include <algorithm>
#include <cstdio>
#include <map>
#include <string>
#include <vector>

constexpr int chunks = 12;
constexpr int length = 1 << 20; // of a chunk
constexpr std::size_t chunkBytes = length * sizeof(int);

__constant__ int bias;

__device__ int linger(int value, int cycles)
{
    for (const long long end = clock64() + cycles; clock64() < end;) {
    }
    return value;
}

__device__ int ownIndex()
{
    return static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
}

__global__ void bump(int* values, int cycles)
{
    values[ownIndex()] = linger(values[ownIndex()], cycles) + 1;
}

__global__ void bumpFrom(int* values, int first, int cycles)
{
    values[first + ownIndex()] = linger(values[first + ownIndex()], cycles) + 1;
}

__global__ void addBias(int* values, int cycles)
{
    values[ownIndex()] = linger(values[ownIndex()], cycles) + bias;
}

__global__ void weigh(const int* weights, const int* input, int* output, int cycles)
{
    output[ownIndex()] = linger(input[ownIndex()], cycles) * weights[ownIndex() % 256];
}

struct Arrays {
    int cycles;
    int* weights;
    int* values;
};

__global__ void weighInPlace(Arrays arrays)
{
    arrays.values[ownIndex()] *= linger(arrays.weights[ownIndex() % 256], arrays.cycles);
}

namespace {

constexpr int blocks = length / 256;
constexpr int cycles = 30'000;
constexpr auto up = cudaMemcpyHostToDevice;
constexpr auto down = cudaMemcpyDeviceToHost;

bool isFixed = false;
cudaStream_t streams[3];
int* input = nullptr;
int* output = nullptr;
int* first = nullptr;
int* second = nullptr;
int* weights = nullptr;

/// `launch` gets a chunk's number, its place on the GPU and its stream.
template <typename Launch>
void pipeline(int buffers, bool syncs, const Launch& launch)
{
    for (int c = 0; c < chunks; ++c) {
        cudaStream_t stream = streams[c % 3];
        int* place = first + c % buffers * length;
        cudaMemcpyAsync(place, input + c * length, chunkBytes, up, stream);
        cudaMemcpyAsync(output + c * length, launch(c, place, stream), chunkBytes, down, stream);
        if (syncs)
            cudaStreamSynchronize(stream);
    }
}

int* bumped(int /*chunk*/, int* place, cudaStream_t stream)
{
    bump<<<blocks, 256, 0, stream>>>(place, cycles);
    return place;
}

void staging()
{
    cudaEvent_t sent[2];
    for (cudaEvent_t& event : sent)
        cudaEventCreateWithFlags(&event, cudaEventDisableTiming);
    for (int c = 0; c < chunks; ++c) {
        cudaStream_t stream = streams[c % 3];
        int* staged = input + (isFixed ? c % 2 * length : 0);
        if (isFixed && c >= 2)
            cudaEventSynchronize(sent[c % 2]);
        std::fill_n(staged, length, c);
        cudaMemcpyAsync(first + c * length, staged, chunkBytes, up, stream);
        if (isFixed)
            cudaEventRecord(sent[c % 2], stream);
        bumped(c, first + c * length, stream);
        if (!isFixed)
            cudaStreamSynchronize(stream);
    }
}

/// With `feedsBack`, each value that is read sets the next kernel's argument.
void readEachStep(bool feedsBack)
{
    for (int step = 1, value = 0; step <= 60; ++step) {
        bump<<<1, 256, 0, streams[0]>>>(first, 20'000 + (feedsBack ? value : 0));
        cudaMemcpyAsync(output, first, sizeof(int), down, streams[0]);
        if (isFixed && step % 10 != 0)
            continue;
        cudaStreamSynchronize(streams[0]);
        value = *output;
    }
}

/// Each chunk is a band of columns of one picture.
void columns(std::size_t extraBytes)
{
    constexpr std::size_t rows = 128;
    constexpr std::size_t width = chunkBytes / rows;
    for (int c = 0; c < chunks - 1; ++c) {
        const int at = c * static_cast<int>(width / sizeof(int));
        cudaMemcpy2DAsync(first + at, chunks * width, input + at, chunks * width,
                          width + extraBytes, rows, up, streams[c % 3]);
    }
}

void sharedGraph()
{
    cudaGraph_t graph = nullptr;
    cudaGraphExec_t graphs[3];
    for (int s = 0; s < 3; ++s) {
        cudaStreamBeginCapture(streams[s], cudaStreamCaptureModeGlobal);
        cudaMemsetAsync(first, 0, chunkBytes, streams[s]);
        bumped(s, first, streams[s]);
        cudaMemcpyAsync(output + s * length, first, chunkBytes, down, streams[s]);
        cudaStreamEndCapture(streams[s], &graph);
        cudaGraphInstantiateWithFlags(&graphs[s], graph, 0);
    }
    for (int c = 0; c < chunks; ++c) {
        cudaGraphLaunch(graphs[c % 3], streams[c % 3]);
        cudaStreamSynchronize(streams[c % 3]);
    }
}

/// A buffer goes to another stream once a query has found its last use done.
void reuseAfterAQuery()
{
    cudaEvent_t done = nullptr;
    cudaEventCreateWithFlags(&done, cudaEventDisableTiming);
    for (int c = 0; c < chunks; ++c) {
        cudaMemcpyAsync(first, input + c * length, chunkBytes, up, streams[c % 3]);
        cudaEventRecord(done, streams[c % 3]);
        std::fill_n(output, 2 * length, c);
        while (cudaEventQuery(done) == cudaErrorNotReady) {
        }
    }
}

void pinInEachTurn()
{
    for (int c = 0; c < chunks; ++c) {
        int* staged = input;
        if (!isFixed)
            cudaMallocHost(&staged, chunkBytes);
        std::fill_n(staged, length, c);
        cudaMemcpyAsync(first, staged, chunkBytes, up, streams[0]);
        bumped(c, first, streams[0]);
        cudaStreamSynchronize(streams[0]);
        if (!isFixed)
            cudaFreeHost(staged);
    }
}

const std::map<std::string, void (*)()> modes{
    {"apart", [] { pipeline(chunks, !isFixed, bumped); }},
    {"scratch", [] { pipeline(isFixed ? 3 : 1, !isFixed, bumped); }},
    {"scratch-race", [] { pipeline(1, false, bumped); }},
    {"staging", staging},
    {"feedback", [] { readEachStep(true); }},
    {"progress", [] { readEachStep(false); }},
    {"weights",
     [] {
         pipeline(chunks, !isFixed, [](int c, int* place, cudaStream_t stream) {
             weigh<<<blocks, 256, 0, stream>>>(weights, place, second + c * length, cycles);
             return second + c * length;
         });
     }},
    {"struct",
     [] {
         pipeline(chunks, false, [](int, int* place, cudaStream_t stream) {
             weighInPlace<<<blocks, 256, 0, stream>>>({cycles, weights, place});
             return place;
         });
     }},
    {"offsets",
     [] {
         pipeline(chunks, false, [](int c, int* place, cudaStream_t stream) {
             bumpFrom<<<blocks, 256, 0, stream>>>(first, c * length, cycles);
             return place;
         });
     }},
    {"constant",
     [] {
         pipeline(chunks, true, [](int c, int* place, cudaStream_t stream) {
             cudaMemcpyToSymbolAsync(bias, input + c, sizeof(int), 0, up, stream);
             addBias<<<blocks, 256, 0, stream>>>(place, cycles);
             return place;
         });
     }},
    {"kernel-race",
     [] {
         cudaMemcpyAsync(first, input, chunks * chunkBytes, up, streams[0]);
         weighInPlace<<<blocks, 256, 0, streams[1]>>>({cycles, weights, first});
     }},
    {"columns", [] { columns(0); }},
    {"columns-race", [] { columns(4); }},
    {"graph", sharedGraph},
    {"query", reuseAfterAQuery},
    {"pinning", pinInEachTurn}};

} // namespace

int main(int argc, char** argv)
{
    const std::string option = argc > 2 ? argv[2] : "";
    isFixed = option == "fixed";
    for (cudaStream_t& stream : streams)
        cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
    for (int** buffer : {&input, &output})
        cudaMallocHost(buffer, chunks * chunkBytes);
    for (int** buffer : {&first, &second, &weights})
        cudaMalloc(buffer, chunks * chunkBytes);
    // The first launch of each loads it.
    bump<<<1, 1>>>(second, 0);
    bumpFrom<<<1, 1>>>(second, 0, 0);
    addBias<<<1, 1>>>(second, 0);
    weigh<<<1, 1>>>(weights, second, second, 0);
    weighInPlace<<<1, 1>>>({0, weights, second});
    cudaDeviceSynchronize();
    std::fill_n(output, chunks * length, 0);
    modes.at(argv[1])();
    if (option == "fetch") {
        cudaDeviceSynchronize();
        cudaMemcpy(output, first, chunks * chunkBytes, down);
    }
    return cudaDeviceSynchronize() != cudaSuccess || cudaGetLastError() != cudaSuccess ? 1 : 0;
}
