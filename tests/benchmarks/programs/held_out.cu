// Held-out programs. Do not read them while you work on the rules that they score.
#include "common.cuh"

#include <sstream>
#include <thrust/device_vector.h>
#include <thrust/execution_policy.h>
#include <thrust/scan.h>

__host__ __device__ float pull(const float* x, int n, int i)
{
    float force = 0;
    for (int j = 0; j < n; j++) {
        const float d = x[j] - x[i];
        force += d / (d * d + 0.01f);
    }
    return force / n;
}

__global__ void kick(const float* x, float* v, int n)
{
    v[thread()] += 1e-4f * pull(x, n, thread());
}

__global__ void drift(float* x, const float* v)
{
    x[thread()] += 1e-4f * v[thread()];
}

// Replays a graph of five steps, and then sums forces on the CPU.
void galaxy()
{
    const int n = 1 << 16;
    float *x = filled(n), *v = filled(n), *result = onHost(n);
    const auto stream = makeStreams(1)[0];
    cudaGraph_t graph;
    cudaGraphExec_t steps;
    cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
    for (int i = 0; i < 5; i++) {
        kick<<<n / 128, 128, 0, stream>>>(x, v, n);
        drift<<<n / 128, 128, 0, stream>>>(x, v);
    }
    cudaStreamEndCapture(stream, &graph);
    cudaGraphInstantiate(&steps, graph);
    cudaGraphLaunch(steps, stream);
    cudaStreamSynchronize(stream);
    const auto start = now();
    for (int i = 0; i < 12; i++)
        cudaGraphLaunch(steps, stream);
    cudaStreamSynchronize(stream);
    endMain(start);
    cudaMemcpy(result, x, n * 4, down);
    std::vector<float> forces(6000);
    for (int i = 0; i < 6000; i++)
        forces[i] = pull(result, n, i);
    checksum(forces.data(), forces.size());
}

__global__ void smooth(const float* in, float* out, int n)
{
    const int i = thread();
    out[i] = (in[max(i - 1, 0)] + 2 * in[i] + in[min(i + 1, n - 1)]) / 4;
}

// Smooths a terrain in passes, each with a temporary vector.
void erosion()
{
    const int n = 1 << 23;
    float* height = filled(n);
    const auto pass = [&](thrust::device_vector<float>& spare) {
        smooth<<<n / 256, 256>>>(height, spare.data().get(), n);
        smooth<<<n / 256, 256>>>(spare.data().get(), height, n);
    };
    const auto start = now();
    thrust::device_vector<float> kept(fixed ? n : 0);
    for (int i = 0; i < 250; i++) {
        thrust::device_vector<float> spare(fixed ? 0 : n);
        pass(fixed ? kept : spare);
    }
    cudaDeviceSynchronize();
    endMain(start);
    thrust::inclusive_scan(thrust::device, height, height + 1024, height);
    deviceChecksum(height, 1024);
}

__global__ void gammaCorrect(float* data, int rounds)
{
    float value = data[thread()];
    for (int i = 0; i < rounds; i++)
        value = __powf(value, 0.999f);
    data[thread()] = value;
}

// Times three versions of one job. The last is the streamed one.
void threeVersions()
{
    const int n = 1 << 25, chunk = n / 16;
    float *pageable = onHost(n, false), *pinned = onHost(n), *data = onDevice(n);
    for (float* host : {pageable, pinned}) {
        nvtxRangePushA(host == pinned ? "v2" : "main baseline");
        cudaMemcpy(data, host, n * 4, up);
        gammaCorrect<<<n / 256, 256>>>(data, 150);
        cudaMemcpy(host, data, n * 4, down);
        nvtxRangePop();
        checksum(host, n);
    }
    const auto streams = makeStreams(4);
    nvtxRangePushA("v3 [test, don't ship]");
    const auto start = now();
    for (int i = 0; i < 16; i++) {
        cudaMemcpyAsync(data + i * chunk, pinned + i * chunk, chunk * 4, up, streams[i % 4]);
        gammaCorrect<<<chunk / 256, 256, 0, streams[i % 4]>>>(data + i * chunk, 150);
        cudaMemcpyAsync(pinned + i * chunk, data + i * chunk, chunk * 4, down, streams[i % 4]);
        if (!fixed)
            require(cudaDeviceSynchronize() == cudaSuccess, "a chunk");
    }
    cudaDeviceSynchronize();
    endMain(start);
    nvtxRangePop();
    checksum(pinned, n);
}

__global__ void shadeTile(float* image, int first)
{
    float light = 0;
    for (int ray = 0; ray < 12000; ray++)
        light += __expf(-noise((first + thread()) * 12000u + ray));
    image[first + thread()] = light / 12000;
}

// Renders a picture tile by tile.
void renderTiles()
{
    const int tile = 2048, tiles = 128;
    float *image = onDevice(tile * tiles), *picture = onHost(tile * tiles);
    const auto streams = makeStreams(fixed ? 6 : 1);
    const auto start = now();
    for (int i = 0; i < tiles; i++)
        shadeTile<<<tile / 256, 256, 0, streams[i % streams.size()]>>>(image, i * tile);
    cudaMemcpy(picture, image, tile * tiles * 4, down);
    endMain(start);
    checksum(picture, tile * tiles);
}

// Saves snapshots of a simulation on a second stream.
void seismic()
{
    const int n = 1 << 23, shots = 10;
    float *a = filled(n), *b = onDevice(n), *held = onDevice(n * shots);
    std::vector<float> movie(n * shots);
    if (fixed)
        cudaHostRegister(movie.data(), movie.size() * 4, cudaHostRegisterDefault);
    const auto streams = makeStreams(2);
    cudaEvent_t ready;
    cudaEventCreateWithFlags(&ready, cudaEventDisableTiming);
    const auto start = now();
    for (int shot = 0; shot < shots; shot++) {
        for (int step = 0; step < 80; step++, std::swap(a, b))
            smooth<<<n / 256, 256, 0, streams[0]>>>(a, b, n);
        cudaMemcpyAsync(held + shot * n, a, n * 4, cudaMemcpyDeviceToDevice, streams[0]);
        cudaEventRecord(ready, streams[0]);
        cudaStreamWaitEvent(streams[1], ready);
        cudaMemcpyAsync(&movie[shot * n], held + shot * n, n * 4, down, streams[1]);
    }
    cudaDeviceSynchronize();
    endMain(start);
    checksum(movie.data(), movie.size());
    if (fixed)
        cudaHostUnregister(movie.data());
}

__attribute__((noinline)) void parseReadings(const std::string& text, float* values)
{
    std::istringstream in(text);
    for (float value; in >> value;)
        *values++ = value;
}

// Parses files of text and folds them into a model.
void weatherFiles()
{
    const int n = 1 << 16;
    std::string text;
    for (int i = 0; i < n; i++)
        text += std::to_string(noise(i)) + ' ';
    float *values = onHost(n, false), *readings = onDevice(n), *model = filled(n);
    const auto start = now();
    for (int file = 0; file < 100; file++) {
        parseReadings(text, values);
        cudaMemcpy(readings, values, n * 4, up);
        gammaCorrect<<<n / 256, 256>>>(readings, 10000);
        drift<<<n / 256, 256>>>(model, readings);
    }
    cudaDeviceSynchronize();
    endMain(start);
    deviceChecksum(model, n);
}

// Three threads serve requests, each with its own buffers and stream.
void requestServer()
{
    const int n = 1 << 21;
    float *requests = onHost(3 * n), *data = filled(3 * n);
    const auto streams = makeStreams(3);
    std::vector<std::thread> workers;
    const auto start = now();
    for (int k = 0; k < 3; k++)
        workers.emplace_back([&, k] {
            const cudaStream_t stream = fixed ? streams[k] : 0;
            for (int request = 0; request < 120; request++) {
                cudaMemcpyAsync(data + k * n, requests + k * n, n * 4, up, stream);
                gammaCorrect<<<n / 256, 256, 0, stream>>>(data + k * n, 150);
                cudaMemcpyAsync(requests + k * n, data + k * n, n * 4, down, stream);
                require(cudaStreamSynchronize(stream) == cudaSuccess, "a request");
            }
        });
    for (auto& worker : workers)
        worker.join();
    endMain(start);
    checksum(requests, 3 * n);
}

__global__ void compareAndSwap(float* keys, int gap, int run)
{
    const int i = thread(), j = i ^ gap;
    if (j > i && (keys[i] > keys[j]) == !(i & run)) {
        const float key = keys[i];
        keys[i] = keys[j];
        keys[j] = key;
    }
}

// Sorts many short lists with a bitonic network.
void shortLists()
{
    const int n = 2048, lists = 300;
    float *keys = filled(n * lists), *sorted = onHost(n * lists);
    const auto start = now();
    for (int list = 0; list < lists; list++)
        for (int run = 2; run <= n; run *= 2)
            for (int gap = run / 2; gap > 0; gap /= 2)
                compareAndSwap<<<n / 256, 256>>>(keys + list * n, gap, run);
    cudaMemcpy(sorted, keys, n * lists * 4, down);
    endMain(start);
    for (int list = 0; list < lists; list++)
        require(std::is_sorted(sorted + list * n, sorted + (list + 1) * n), "the order");
}

__global__ void scramble(float* words, int first)
{
    unsigned key = first + thread();
    for (int round = 0; round < 600; round++)
        key = (key ^ key >> 13) * 1664525u + round;
    words[thread()] += noise(key);
}

// Masks an archive in eight pieces, after a short self-test.
void maskArchive()
{
    const int piece = 1 << 21, pieces = 8;
    float *archive = onHost(piece * pieces), *data = filled(piece * pieces);
    const auto streams = makeStreams(fixed ? 4 : 1);
    for (int test = 0; test < 20; test++) {
        scramble<<<1, 256>>>(data, test);
        cudaDeviceSynchronize();
    }
    const auto start = now();
    for (int i = 0; i < pieces; i++) {
        const auto stream = streams[i % streams.size()];
        cudaMemcpyAsync(data + i * piece, archive + i * piece, piece * 4, up, stream);
        scramble<<<piece / 256, 256, 0, stream>>>(data + i * piece, i * piece);
        cudaMemcpyAsync(archive + i * piece, data + i * piece, piece * 4, down, stream);
    }
    cudaDeviceSynchronize();
    endMain(start);
    checksum(archive, piece * pieces);
}

int main(int argc, char** argv)
{
    return dispatch(argc, argv,
                    {{"galaxy", galaxy},
                     {"erosion", erosion},
                     {"three_versions", threeVersions},
                     {"render_tiles", renderTiles},
                     {"seismic", seismic},
                     {"weather_files", weatherFiles},
                     {"request_server", requestServer},
                     {"short_lists", shortLists},
                     {"mask_archive", maskArchive}});
}
