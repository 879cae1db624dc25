// Programs that use only the CUDA runtime.
#include "common.cuh"

__global__ void blur(const float* in, float* out, int width, int n)
{
    float sum = 0;
    for (int y = -3; y <= 3; y++)
        for (int x = -3; x <= 3; x++)
            sum += in[min(max(thread() + y * width + x, 0), n - 1)];
    out[thread()] = sum / 49;
}

// Blurs a clip, three frames at a time.
void videoFrames()
{
    const int n = 1920 * 1080, frames = 24;
    float *clip = onHost(n * frames, fixed), *blurred = onHost(n * frames, fixed);
    float *in = onDevice(3 * n), *out = onDevice(3 * n);
    const auto streams = makeStreams(3);
    const auto start = now();
    for (int frame = 0; frame < frames; frame++) {
        const int k = frame % 3;
        cudaMemcpyAsync(in + k * n, clip + frame * n, n * 4, up, streams[k]);
        blur<<<n / 256, 256, 0, streams[k]>>>(in + k * n, out + k * n, 1920, n);
        cudaMemcpyAsync(blurred + frame * n, out + k * n, n * 4, down, streams[k]);
    }
    cudaDeviceSynchronize();
    endMain(start);
    checksum(blurred, n * frames);
}

__host__ __device__ float cubeRoot(float x)
{
    float root = 1;
    for (int i = 0; i < 40; i++)
        root = (2 * root + x / (root * root)) / 3;
    return root;
}

__global__ void cubeRoots(float* data)
{
    data[thread()] = cubeRoot(data[thread()]);
}

// Times one job in one piece and then in chunks. It checks a sample on the CPU.
void overlapBenchmark()
{
    const int n = 1 << 25, chunk = n / 16;
    float *in = onHost(n), *out = onHost(n), *data = filled(n);
    const auto streams = makeStreams(4);
    cubeRoots<<<n / 256, 256>>>(data);
    cudaDeviceSynchronize();
    const auto serial = now();
    for (int repeat = 0; repeat < 3; repeat++) {
        cudaMemcpy(data, in, n * 4, up);
        cubeRoots<<<n / 256, 256>>>(data);
        cudaMemcpy(out, data, n * 4, down);
    }
    std::printf("serial: %.2f ms\n", (now() - serial) / 3e6);
    const auto start = now();
    for (int i = 0; i < 3 * 16; i++) {
        const int at = i % 16 * chunk;
        cudaMemcpyAsync(data + at, in + at, chunk * 4, up, streams[i % 4]);
        cubeRoots<<<chunk / 256, 256, 0, streams[i % 4]>>>(data + at);
        cudaMemcpyAsync(out + at, data + at, chunk * 4, down, streams[i % 4]);
    }
    cudaDeviceSynchronize();
    endMain(start);
    for (int i = 0; i < n; i += 101)
        require(std::abs(out[i] - cubeRoot(in[i])) < 1e-4f, "a root");
}

__global__ void priceOptions(float* spot)
{
    float value = 0;
    for (int i = 1; i <= 100; i++)
        value += normcdff((spot[thread()] - 0.5f) * rsqrtf(0.01f * i));
    spot[thread()] = value / 100;
}

// Prices a book of options in chunks.
void optionChunks()
{
    const int chunk = 1 << 21, chunks = 20;
    float *book = onHost(chunk * chunks), *data = filled(chunk * chunks);
    const auto streams = makeStreams(4);
    priceOptions<<<1, 256>>>(data);
    cudaDeviceSynchronize();
    const auto start = now();
    for (int i = 0; i < chunks; i++) {
        cudaMemcpyAsync(data + i * chunk, book + i * chunk, chunk * 4, up, streams[i % 4]);
        priceOptions<<<chunk / 256, 256, 0, fixed ? streams[i % 4] : 0>>>(data + i * chunk);
        cudaMemcpyAsync(book + i * chunk, data + i * chunk, chunk * 4, down, streams[i % 4]);
    }
    cudaDeviceSynchronize();
    endMain(start);
    checksum(book, chunk * chunks);
}

__global__ void relax(const float* in, float* out, int side, int* moved)
{
    const int i = thread(), mask = side * side - 1;
    const float around =
        in[(i - 1) & mask] + in[(i + 1) & mask] + in[(i - side) & mask] + in[(i + side) & mask];
    out[i] = (in[i] + around) / 5;
    if (moved && fabsf(out[i] - in[i]) > 4e-6f)
        atomicExch(moved, 1);
}

// Relaxes a large grid, and tests for convergence at every 200th sweep.
void jacobi()
{
    const int side = 4096, n = side * side;
    float *a = filled(n), *b = onDevice(n);
    int moved = 1, *flag = onDevice<int>(1);
    const auto start = now();
    for (int round = 0; moved && round < 40; round++) {
        cudaMemsetAsync(flag, 0, 4);
        for (int sweep = 1; sweep <= 200; sweep++, std::swap(a, b))
            relax<<<n / 256, 256>>>(a, b, side, sweep == 200 ? flag : nullptr);
        cudaMemcpy(&moved, flag, 4, down);
    }
    endMain(start);
    deviceChecksum(a, n);
}

__global__ void conduct(const float* in, float* out, int n)
{
    const int i = thread();
    out[i] = in[i] + 0.2f * (in[max(i - 1, 0)] - 2 * in[i] + in[min(i + 1, n - 1)]);
}

// Steps the heat in a short rod.
void heatRod()
{
    const int n = 4096;
    float *a = filled(n), *b = onDevice(n);
    const auto stream = makeStreams(1)[0];
    const auto hundredSteps = [&] {
        for (int step = 0; step < 100; step++, std::swap(a, b))
            conduct<<<n / 256, 256, 0, stream>>>(a, b, n);
    };
    const auto start = now();
    cudaGraphExec_t steps = nullptr;
    if (fixed) {
        cudaGraph_t graph;
        cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
        hundredSteps();
        cudaStreamEndCapture(stream, &graph);
        cudaGraphInstantiate(&steps, graph);
    }
    for (int i = 0; i < 150; i++)
        fixed ? void(cudaGraphLaunch(steps, stream)) : hundredSteps();
    cudaStreamSynchronize(stream);
    endMain(start);
    deviceChecksum(a, n);
}

__global__ void demodulate(const float* samples, float* sum)
{
    sum[thread()] += samples[thread()] * __cosf(0.01f * thread());
}

// Passes each packet through a pinned buffer.
void packets()
{
    const int n = 1 << 18;
    float *capture = onHost(8 * n, false), *samples = onDevice(n), *sum = filled(n);
    const auto stream = makeStreams(1)[0];
    float* buffer = nullptr;
    const auto start = now();
    for (int packet = 0; packet < 150; packet++) {
        if (!fixed || packet == 0)
            cudaMallocHost(&buffer, n * 4);
        std::copy_n(capture + packet % 8 * n, n, buffer);
        cudaMemcpyAsync(samples, buffer, n * 4, up, stream);
        demodulate<<<n / 256, 256, 0, stream>>>(samples, sum);
        cudaStreamSynchronize(stream);
        if (!fixed || packet == 149)
            cudaFreeHost(buffer);
    }
    endMain(start);
    deviceChecksum(sum, n);
}

__global__ void integrate(float* state, int steps)
{
    float angle = state[thread()], speed = 0;
    for (int i = 0; i < steps; i++) {
        speed -= 0.001f * __sinf(angle);
        angle += 0.001f * speed;
    }
    state[thread()] = angle;
}

// One thread simulates while another loads the next scene.
void loaderThread()
{
    const int n = 1 << 20, piece = 1 << 22, pieces = 16;
    float *state = filled(n), *file = onHost(piece), *scene = onDevice(piece * pieces);
    const auto streams = makeStreams(2);
    integrate<<<n / 256, 256>>>(state, 1);
    cudaDeviceSynchronize();
    const auto start = now();
    std::thread loader([&] {
        for (int i = 0; i < 400; i++) {
            cudaMemcpyAsync(scene + i % pieces * piece, file, piece * 4, up, streams[1]);
            require(!(fixed ? cudaStreamSynchronize(streams[1]) : cudaDeviceSynchronize()), "sync");
        }
    });
    for (int frame = 0; frame < 60; frame++) {
        integrate<<<n / 256, 256, 0, streams[0]>>>(state, 8000);
        cudaStreamSynchronize(streams[0]);
    }
    loader.join();
    endMain(start);
    deviceChecksum(state, n);
}

__global__ void addSources(float* field, const float* sources)
{
    float sum = 0;
    for (int i = 0; i < 64; i++)
        sum += sources[i] * __cosf(1e-6f * i * thread());
    field[thread()] += sum;
}

// Sends each step's 64 amplitudes through a staging buffer. The cure gives each step a slot.
void movingSources()
{
    const int n = 1 << 20, steps = 3000;
    float *field = filled(n), *sources = onDevice(64), *staging = onHost(fixed ? 64 * steps : 64);
    const auto stream = makeStreams(1)[0];
    const auto start = now();
    for (int step = 0; step < steps; step++) {
        float* slot = fixed ? staging + 64 * step : staging;
        if (!fixed)
            cudaStreamSynchronize(stream);
        for (int i = 0; i < 64; i++)
            slot[i] = std::sin(0.001f * step * i);
        cudaMemcpyAsync(sources, slot, 64 * 4, up, stream);
        addSources<<<n / 256, 256, 0, stream>>>(field, sources);
    }
    cudaStreamSynchronize(stream);
    endMain(start);
    deviceChecksum(field, n);
}

// Runs 32 independent sets of pendulums, each with an allocation of its own.
void ensemble()
{
    std::vector<float*> members(32);
    for (auto& member : members)
        member = filled(1024);
    const auto streams = makeStreams(fixed ? 8 : 1);
    const auto start = now();
    for (int day = 0; day < 5; day++)
        for (int i = 0; i < 32; i++)
            integrate<<<4, 256, 0, streams[i % streams.size()]>>>(members[i], 30000);
    cudaDeviceSynchronize();
    endMain(start);
    deviceChecksum(members[31], 1024);
}

__attribute__((noinline)) void buildSchedule(float* schedule, int n, int step)
{
    for (int i = 0; i < n; i++)
        schedule[i] = noise(i + step * n);
    std::sort(schedule, schedule + n);
}

// Sorts each step's arrival times on the host.
void traffic()
{
    const int n = 1 << 17;
    float *schedule = onHost(n, false), *arrivals = onDevice(n), *load = filled(n);
    nvtxRangePushA("init");
    const auto start = now();
    for (int step = 0; step < 80; step++) {
        nvtxRangePushA(("t=" + std::to_string(step * 0.25) + " \"rush\" <a/b>").c_str());
        buildSchedule(schedule, n, step);
        cudaMemcpy(arrivals, schedule, n * 4, up);
        demodulate<<<n / 256, 256>>>(arrivals, load);
        integrate<<<n / 256, 256>>>(load, 20000);
        nvtxRangePop();
    }
    cudaDeviceSynchronize();
    endMain(start);
    nvtxRangePop();
    deviceChecksum(load, n);
}

// Uploads an image whose rows are separate vectors, and blurs it.
void jaggedRows()
{
    const int width = 256, height = 4096, n = width * height;
    const std::vector<std::vector<float>> rows(height, std::vector<float>(width, 0.5f));
    float *image = onDevice(n), *out = onDevice(n);
    const auto start = now();
    for (int y = 0; y < height; y++)
        cudaMemcpy(image + y * width, rows[y].data(), width * 4, up);
    blur<<<n / 256, 256>>>(image, out, width, n);
    cudaDeviceSynchronize();
    endMain(start);
    deviceChecksum(out, n);
}

template <int Order>
__global__ void toneCurve(float* image)
{
    float value = image[thread()];
#pragma unroll
    for (int i = 0; i < Order; i++)
        value = 0.9f * value + 0.1f * sinf(value + i);
    image[thread()] = value;
}

// Sends one photo through twelve different filters. The cure loads them ahead.
void onePhoto()
{
    const int n = 1 << 20;
    const auto filters = {toneCurve<1>, toneCurve<2>,  toneCurve<3>,  toneCurve<4>,
                          toneCurve<5>, toneCurve<6>,  toneCurve<7>,  toneCurve<8>,
                          toneCurve<9>, toneCurve<10>, toneCurve<11>, toneCurve<12>};
    float *photo = onHost(n), *image = onDevice(n);
    cudaFuncAttributes attributes;
    if (fixed)
        for (auto filter : filters)
            cudaFuncGetAttributes(&attributes, filter);
    const auto start = now();
    cudaMemcpyAsync(image, photo, n * 4, up);
    for (auto filter : filters)
        filter<<<n / 256, 256>>>(image);
    cudaMemcpyAsync(photo, image, n * 4, down);
    cudaDeviceSynchronize();
    endMain(start);
    checksum(photo, n);
}

int main(int argc, char** argv)
{
    return dispatch(argc, argv,
                    {{"video_frames", videoFrames},
                     {"overlap_benchmark", overlapBenchmark},
                     {"option_chunks", optionChunks},
                     {"jacobi", jacobi},
                     {"heat_rod", heatRod},
                     {"packets", packets},
                     {"loader_thread", loaderThread},
                     {"moving_sources", movingSources},
                     {"ensemble", ensemble},
                     {"traffic", traffic},
                     {"jagged_rows", jaggedRows},
                     {"one_photo", onePhoto}});
}
