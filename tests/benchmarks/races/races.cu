// Programs with and without stream races, to score `streamscope check` on.
// Usage: races NAME [fixed], or races list. Link with -lcublas.
// A comment with the program's name ends each line that is a side of its race.
#include <cublas_v2.h>
#include <cuda_runtime.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <future>
#include <numeric>
#include <random>
#include <string>
#include <thread>
#include <vector>

constexpr int N = 1 << 20;
constexpr size_t BYTES = N * sizeof(int);
constexpr int B = 64, T = 256;
constexpr auto UP = cudaMemcpyHostToDevice;
constexpr auto DOWN = cudaMemcpyDeviceToHost;

#define EACH(i, n)                                                                                 \
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < (n); i += gridDim.x * blockDim.x)

__device__ int factor;

// Stands for about a millisecond of arithmetic.
__device__ void work()
{
    for (long long start = clock64(); clock64() - start < 2000000;) {
    }
}
__global__ void fill(int* out, int value, int n)
{
    EACH(i, n) out[i] = value;
}
__global__ void fillFloats(float* out, float value)
{
    EACH(i, N) out[i] = value;
}
__global__ void solve(int* out, int value)
{
    work();
    EACH(i, N) out[i] = value;
}
__global__ void twice(int* out, const int* in)
{
    EACH(i, N) out[i] = 2 * in[i];
}
__global__ void addTo(int* sum, const int* in)
{
    EACH(i, N) sum[i] += in[i];
}
__global__ void increment(int* data, int n)
{
    EACH(i, n) data[i] += 1;
}
__global__ void twiceByTable(int** table)
{
    EACH(i, N) table[1][i] = 2 * table[0][i];
}
__global__ void setFactor(int value)
{
    factor = value;
}
__global__ void useFactor(int* out)
{
    EACH(i, N) out[i] = factor;
}
__global__ void everyOther(int* out, int first)
{
    EACH(i, N / 2) out[2 * i + first] = first + 1;
}
__global__ void count(int* bins)
{
    EACH(i, N) atomicAdd(bins + i % 256, 1);
}
__global__ void addUp(float* sum, float x)
{
    EACH(i, 4096) atomicAdd(sum, x / (1 + i % 7));
}

// One block writes the data, and then raises the flag.
__global__ void publish(int* out, volatile int* flag)
{
    EACH(i, N) out[i] = 7;
    __threadfence_system();
    __syncthreads();
    if (threadIdx.x == 0)
        *flag = 1;
}

__global__ void awaitFlag(int* out, const volatile int* in, int* flag)
{
    if (threadIdx.x == 0)
        while (atomicAdd(flag, 0) == 0) {
        }
    __threadfence();
    __syncthreads();
    EACH(i, N) out[i] = 2 * in[i];
}

__global__ void fillAndCount(int* out, int* blocksDone)
{
    work();
    EACH(i, N) out[i] = 7;
    __threadfence_system();
    __syncthreads();
    if (threadIdx.x == 0)
        atomicAdd(blocksDone, 1);
}

__global__ void stamp(long long* times)
{
    times[0] = clock64();
    work();
    times[1] = clock64();
}

void require(bool ok, const char* what)
{
    if (!ok) {
        std::fprintf(stderr, "races: %s\n", what);
        std::exit(2);
    }
}

void must(cudaError_t status)
{
    require(status == cudaSuccess, cudaGetErrorString(status));
}

// The memory is zero when this returns. Everything is freed when the program ends.
template <class V = int>
V* onDevice(size_t n = N)
{
    V* p;
    must(cudaMalloc(&p, n * sizeof(V)));
    must(cudaMemset(p, 0, n * sizeof(V)));
    must(cudaDeviceSynchronize());
    return p;
}

int* pinned(int value, size_t n = N, unsigned flags = cudaHostAllocDefault)
{
    int* p;
    must(cudaHostAlloc(&p, n * sizeof(int), flags));
    std::fill_n(p, n, value);
    return p;
}

// With unified addressing, kernels use the same pointer as the host.
int* mapped(int value, size_t n = N)
{
    return pinned(value, n, cudaHostAllocMapped);
}

cudaStream_t stream(unsigned flags = cudaStreamNonBlocking)
{
    cudaStream_t s;
    must(cudaStreamCreateWithFlags(&s, flags));
    return s;
}

cudaEvent_t event()
{
    cudaEvent_t e;
    must(cudaEventCreateWithFlags(&e, cudaEventDisableTiming));
    return e;
}

// Makes later work in `waiter` wait for what is in `first` now.
void after(cudaStream_t waiter, cudaStream_t first)
{
    cudaEvent_t e = event();
    cudaEventRecord(e, first);
    cudaStreamWaitEvent(waiter, e);
    cudaEventDestroy(e);
}

void warmUp()
{
    int *x = onDevice(), *y = onDevice();
    fill<<<B, T>>>(x, 1, N);
    solve<<<B, T>>>(x, 1);
    twice<<<B, T>>>(y, x);
    addTo<<<B, T>>>(y, x);
    increment<<<B, T>>>(y, N);
    must(cudaDeviceSynchronize());
}

template <class V>
std::vector<V> fetch(const V* data, int n = N)
{
    std::vector<V> host(n);
    must(cudaDeviceSynchronize());
    must(cudaMemcpy(host.data(), data, n * sizeof(V), DOWN));
    return host;
}

template <class V>
bool all(const V* host, V value, int n = N)
{
    return std::count(host, host + n, value) == n;
}
template <class V>
bool holds(const V* data, V value, int n = N)
{
    return all(fetch(data, n).data(), value, n);
}

// Racy programs.

bool missingWait(bool fixed)
{
    int *h = pinned(3), *x = onDevice(), *y = onDevice();
    cudaStream_t a = stream(), b = stream();
    cudaMemcpyAsync(x, h, BYTES, UP, a); // race: missing_wait
    if (fixed)
        after(b, a);
    twice<<<B, T, 0, b>>>(y, x); // race: missing_wait
    return holds(y, 6);
}

bool earlyRecord(bool fixed)
{
    warmUp();
    int *h = pinned(0), *x = onDevice(), *y = onDevice();
    cudaStream_t a = stream(), b = stream();
    cudaEvent_t ready = event();
    solve<<<B, T, 0, a>>>(x, 3);
    if (!fixed)
        cudaEventRecord(ready, a);
    twice<<<B, T, 0, a>>>(y, x); // race: early_record
    if (fixed)
        cudaEventRecord(ready, a);
    cudaStreamWaitEvent(b, ready);
    cudaMemcpyAsync(h, y, BYTES, DOWN, b); // race: early_record
    cudaStreamSynchronize(b);
    return all(h, 6);
}

bool waitBeforeRecord(bool fixed)
{
    warmUp();
    int *x = onDevice(), *y = onDevice();
    cudaStream_t a = stream(), b = stream();
    cudaEvent_t ready = event();
    if (!fixed)
        cudaStreamWaitEvent(b, ready);
    solve<<<B, T, 0, a>>>(x, 3); // race: wait_before_record
    cudaEventRecord(ready, a);
    if (fixed)
        cudaStreamWaitEvent(b, ready);
    twice<<<B, T, 0, b>>>(y, x); // race: wait_before_record
    return holds(y, 6);
}

bool defaultStream(bool fixed)
{
    int* x = onDevice();
    cudaStream_t s = stream(fixed ? cudaStreamDefault : cudaStreamNonBlocking);
    fill<<<B, T>>>(x, 3, N);         // race: default_stream
    increment<<<B, T, 0, s>>>(x, N); // race: default_stream
    return holds(x, 4);
}

bool sharedScratch(bool fixed)
{
    warmUp();
    int *first = onDevice(), *second = fixed ? onDevice() : first;
    int *x = onDevice(), *y = onDevice();
    cudaStream_t a = stream(), b = stream();
    fill<<<B, T, 0, a>>>(first, 3, N); // race: shared_scratch
    twice<<<B, T, 0, a>>>(x, first);   // race: shared_scratch
    solve<<<B, T, 0, b>>>(second, 5);  // race: shared_scratch
    twice<<<B, T, 0, b>>>(y, second);  // race: shared_scratch
    return holds(x, 6) && holds(y, 10);
}

bool overlappingChunks(bool fixed)
{
    constexpr int chunk = N / 4;
    int* x = onDevice();
    for (int c = 0; c < 4; ++c) {
        int n = std::min(fixed ? chunk : chunk + 256, N - c * chunk);
        fill<<<B, T, 0, stream()>>>(x + c * chunk, c + 1, n); // race: overlapping_chunks
    }
    std::vector<int> h = fetch(x);
    bool right = true;
    for (int c = 0; c < 4; ++c)
        right &= all(h.data() + c * chunk, c + 1, chunk);
    return right;
}

bool cublasStream(bool fixed)
{
    constexpr int n = 1024;
    constexpr auto op = CUBLAS_OP_N;
    const float one = 1, zero = 0;
    float *x = onDevice<float>(), *y = onDevice<float>();
    cudaStream_t a = stream(), b = stream();
    cublasHandle_t h;
    require(cublasCreate(&h) == CUBLAS_STATUS_SUCCESS, "cuBLAS did not start");
    cublasSetStream(h, fixed ? a : b);
    fillFloats<<<B, T, 0, a>>>(x, 2);                               // race: cublas_stream
    cublasSgemm(h, op, op, n, n, n, &one, x, n, x, n, &zero, y, n); // race: cublas_stream
    bool right = holds(y, 4.0f * n);
    cublasDestroy(h);
    return right;
}

__global__ void addSlowly(int* x)
{
    const int before = x[threadIdx.x];
    for (const long long start = clock64(); clock64() - start < 1'000'000;)
        ;
    x[threadIdx.x] = before + 1;
}

// The two updates give the same in either order.
bool lostUpdate(bool fixed)
{
    int *x = onDevice(), sum = 0;
    cudaStream_t a = stream(), b = stream();
    addSlowly<<<1, T, 0, a>>>(x);             // race: lost_update
    addSlowly<<<1, T, 0, fixed ? a : b>>>(x); // race: lost_update
    cudaDeviceSynchronize();
    cudaMemcpy(&sum, x, sizeof sum, DOWN);
    return sum == 2;
}

bool graphEdge(bool fixed)
{
    int *x = onDevice(), *y = onDevice(), value = 3, n = N;
    void *fillArgs[] = {&x, &value, &n}, *twiceArgs[] = {&y, &x};
    cudaKernelNodeParams p = {(void*)fill, dim3(B), dim3(T), 0, fillArgs, nullptr};
    cudaKernelNodeParams q = {(void*)twice, dim3(B), dim3(T), 0, twiceArgs, nullptr};
    cudaGraph_t g;
    cudaGraphNode_t first, second;
    cudaGraphExec_t exec;
    must(cudaGraphCreate(&g, 0));
    must(cudaGraphAddKernelNode(&first, g, nullptr, 0, &p));             // race: graph_edge
    must(cudaGraphAddKernelNode(&second, g, &first, fixed ? 1 : 0, &q)); // race: graph_edge
    must(cudaGraphInstantiate(&exec, g, 0));
    cudaGraphLaunch(exec, stream()); // race: graph_edge
    return holds(y, 6);
}

bool twoThreads(bool fixed)
{
    warmUp();
    int *x = onDevice(), *y = onDevice();
    cudaStream_t a = stream(), b = stream();
    std::promise<void> produced;
    std::future<void> ready = produced.get_future();
    std::thread producer([&] {
        fill<<<B, T, 0, a>>>(x, 3, N); // race: two_threads
        if (fixed)
            cudaStreamSynchronize(a);
        produced.set_value();
    });
    std::thread consumer([&] {
        ready.wait();
        twice<<<B, T, 0, b>>>(y, x); // race: two_threads
    });
    producer.join();
    consumer.join();
    return holds(y, 6);
}

bool pageableUpload(bool fixed)
{
    warmUp();
    std::vector<int> h(N, 3);
    int *x = onDevice(), *y = onDevice();
    cudaStream_t s = stream();
    cudaMemcpy(x, h.data(), BYTES, UP); // race: pageable_upload
    if (fixed)
        cudaDeviceSynchronize();
    twice<<<B, T, 0, s>>>(y, x); // race: pageable_upload
    return holds(y, 6);
}

bool zeroCopyRead(bool fixed)
{
    int* h = mapped(0);
    cudaStream_t s = stream();
    solve<<<B, T, 0, s>>>(h, 3); // race: zero_copy_read
    if (fixed)
        cudaStreamSynchronize(s);
    long sum = 0;
    for (int i = 0; i < N; ++i)
        sum += h[i]; // race: zero_copy_read
    return sum == 3L * N;
}

bool zeroCopyRefill(bool fixed)
{
    int *h = mapped(0), *sum = onDevice();
    cudaStream_t s = stream();
    for (int turn = 1; turn <= 4; ++turn) {
        for (int i = 0; i < N; ++i)
            h[i] = turn;               // race: zero_copy_refill
        addTo<<<B, T, 0, s>>>(sum, h); // race: zero_copy_refill
        if (fixed)
            cudaStreamSynchronize(s);
    }
    return holds(sum, 10);
}

bool orderedFree(bool fixed)
{
    warmUp();
    int *x, *next, *y = onDevice();
    cudaStream_t a = stream(), b = stream();
    must(cudaMallocAsync(&x, BYTES, a));
    fill<<<B, T, 0, a>>>(x, 3, N);
    after(b, a);
    twice<<<B, T, 0, b>>>(y, x); // race: ordered_free
    if (fixed)
        after(a, b);
    cudaFreeAsync(x, a); // race: ordered_free
    must(cudaMallocAsync(&next, BYTES, a));
    fill<<<B, T, 0, a>>>(next, 9, N); // race: ordered_free
    return holds(y, 6) && holds(next, 9);
}

bool pointerTable(bool fixed)
{
    int* buffers[] = {onDevice(), onDevice()};
    int** table = onDevice<int*>(2);
    cudaMemcpy(table, buffers, sizeof buffers, UP);
    cudaDeviceSynchronize();
    cudaStream_t a = stream(), b = stream();
    fill<<<B, T, 0, a>>>(buffers[0], 3, N); // race: pointer_table
    if (fixed)
        after(b, a);
    twiceByTable<<<B, T, 0, b>>>(table); // race: pointer_table
    return holds(buffers[1], 6);
}

bool deviceVariable(bool fixed)
{
    int* x = onDevice();
    cudaStream_t a = stream(), b = stream();
    setFactor<<<1, 1, 0, a>>>(5); // race: device_variable
    if (fixed)
        after(b, a);
    useFactor<<<B, T, 0, b>>>(x); // race: device_variable
    return holds(x, 5);
}

bool pinnedRefill(bool fixed)
{
    warmUp();
    int *h = pinned(0), *x = onDevice(), *sum = onDevice();
    cudaStream_t s = stream();
    cudaEvent_t uploaded = event();
    for (int turn = 1; turn <= 4; ++turn) {
        for (int i = 0; i < N; ++i)
            h[i] = turn;                     // race: pinned_refill
        cudaMemcpyAsync(x, h, BYTES, UP, s); // race: pinned_refill
        cudaEventRecord(uploaded, s);
        addTo<<<B, T, 0, s>>>(sum, x);
        if (fixed)
            cudaEventSynchronize(uploaded);
    }
    return holds(sum, 10);
}

bool fileRefill(bool fixed)
{
    std::FILE* file = std::tmpfile();
    require(file != nullptr, "no temporary file");
    int fd = fileno(file);
    for (int turn = 1; turn <= 4; ++turn)
        require(write(fd, std::vector<int>(N, turn).data(), BYTES) == BYTES, "write failed");
    lseek(fd, 0, SEEK_SET);
    int *h = pinned(0), *x = onDevice(), *sum = onDevice();
    cudaStream_t s = stream();
    for (int turn = 1; turn <= 4; ++turn) {
        require(read(fd, h, BYTES) == BYTES, "read failed"); // race: file_refill
        cudaMemcpyAsync(x, h, BYTES, UP, s);                 // race: file_refill
        addTo<<<B, T, 0, s>>>(sum, x);
        if (fixed)
            cudaStreamSynchronize(s);
    }
    std::fclose(file);
    return holds(sum, 10);
}

bool smallDownload(bool fixed)
{
    int *h = pinned(0, 1), *x = onDevice();
    cudaStream_t s = stream();
    solve<<<B, T, 0, s>>>(x, 3);
    cudaMemcpyAsync(h, x, sizeof(int), DOWN, s); // race: small_download
    if (fixed)
        cudaStreamSynchronize(s);
    return *h == 3; // race: small_download
}

bool doubleBuffer(bool fixed)
{
    warmUp();
    int *h = pinned(0, 8 * N), *x[] = {onDevice(), onDevice()}, *sum = onDevice();
    for (int turn = 0; turn < 8; ++turn)
        std::fill_n(h + turn * N, N, turn + 1);
    cudaStream_t copy = stream(), compute = stream();
    cudaEvent_t uploaded[] = {event(), event()}, used[] = {event(), event()};
    for (int turn = 0; turn < 8; ++turn) {
        int k = turn % 2;
        if (turn >= 2)
            cudaStreamWaitEvent(copy, fixed ? used[k] : uploaded[k]);
        cudaMemcpyAsync(x[k], h + turn * N, BYTES, UP, copy); // race: double_buffer
        cudaEventRecord(uploaded[k], copy);
        cudaStreamWaitEvent(compute, uploaded[k]);
        addTo<<<B, T, 0, compute>>>(sum, x[k]); // race: double_buffer
        cudaEventRecord(used[k], compute);
    }
    return holds(sum, 36);
}

bool lateTurn(bool fixed)
{
    int *x = onDevice(), *sum = onDevice();
    cudaStream_t a = stream(), b = stream();
    for (int turn = 1; turn <= 200; ++turn) {
        fill<<<B, T, 0, a>>>(x, turn, N); // race: late_turn
        if (fixed || turn != 150)
            after(b, a);
        addTo<<<B, T, 0, b>>>(sum, x); // race: late_turn
        after(a, b);
    }
    return holds(sum, 200 * 201 / 2);
}

// Correct programs.

bool sharedReads(bool)
{
    int *h = pinned(3), *x = onDevice(), *y = onDevice(), *z = onDevice(), *back = pinned(0);
    cudaStream_t a = stream(), b = stream(), c = stream();
    cudaMemcpyAsync(x, h, BYTES, UP, a);
    after(b, a);
    after(c, a);
    twice<<<B, T, 0, a>>>(y, x);
    twice<<<B, T, 0, b>>>(z, x);
    cudaMemcpyAsync(back, x, BYTES, DOWN, c);
    // The host may read the source of an upload that is in flight.
    return all(h, 3) && holds(y, 6) && holds(z, 6) && all(back, 3);
}

bool interleaved(bool)
{
    int* x = onDevice();
    cudaStream_t a = stream(), b = stream();
    everyOther<<<B, T, 0, a>>>(x, 0);
    everyOther<<<B, T, 0, b>>>(x, 1);
    std::vector<int> h = fetch(x);
    bool right = true;
    for (int i = 0; i < N; ++i)
        right &= h[i] == i % 2 + 1;
    return right;
}

bool intAtomics(bool)
{
    int* bins = onDevice(256);
    for (int k = 0; k < 4; ++k)
        count<<<B, T, 0, stream()>>>(bins);
    return holds(bins, 4 * N / 256, 256);
}

bool floatAtomics(bool)
{
    float* sum = onDevice<float>(1);
    double expected = 0;
    for (int k = 1; k <= 4; ++k)
        addUp<<<B, T, 0, stream()>>>(sum, 0.1f * k);
    for (int i = 0; i < 4096; ++i)
        expected += 1.0 / (1 + i % 7);
    return std::abs(fetch(sum, 1)[0] - expected) < 0.01 * expected;
}

bool pitchedColumns(bool)
{
    constexpr int side = 1024, columns = side / 4;
    constexpr size_t pitch = side * sizeof(int), width = columns * sizeof(int);
    int *h = pinned(0), *back = pinned(0), *x = onDevice();
    std::iota(h, h + N, 1);
    for (int at = 0; at < side; at += columns) {
        cudaStream_t s = stream();
        cudaMemcpy2DAsync(x + at, pitch, h + at, pitch, width, side, UP, s);
        cudaMemcpy2DAsync(back + at, pitch, x + at, pitch, width, side, DOWN, s);
    }
    cudaDeviceSynchronize();
    return std::equal(h, h + N, back);
}

bool pollEvent(bool)
{
    int *h = pinned(0), *x = onDevice(), *y = onDevice();
    cudaStream_t a = stream(), b = stream();
    cudaEvent_t done = event();
    solve<<<B, T, 0, a>>>(x, 3);
    cudaMemcpyAsync(h, x, BYTES, DOWN, a);
    cudaEventRecord(done, a);
    while (cudaEventQuery(done) == cudaErrorNotReady)
        usleep(50);
    increment<<<B, T, 0, b>>>(x, N);
    twice<<<B, T, 0, b>>>(y, x);
    return all(h, 3) && holds(y, 8);
}

bool pollStream(bool)
{
    int *h = pinned(0), *x = onDevice();
    cudaStream_t streams[] = {stream(), stream()};
    for (int turn = 0; turn < 4; ++turn) {
        cudaStream_t s = streams[turn % 2];
        increment<<<B, T, 0, s>>>(x, N);
        cudaMemcpyAsync(h, x, BYTES, DOWN, s);
        while (cudaStreamQuery(s) == cudaErrorNotReady) {
        }
        if (!all(h, turn + 1))
            return false;
    }
    return true;
}

bool pollFlag(bool)
{
    int* h = mapped(0);
    volatile int* flag = mapped(0, 1);
    publish<<<1, T, 0, stream()>>>(h, flag);
    must(cudaGetLastError());
    while (*flag == 0) {
    }
    std::atomic_thread_fence(std::memory_order_acquire);
    return all(h, 7);
}

bool pollCounter(bool)
{
    int *h = pinned(0), *seen = pinned(0, 1), *x = onDevice(), *blocksDone = onDevice(1);
    cudaStream_t a = stream(), b = stream();
    fillAndCount<<<B, T, 0, a>>>(x, blocksDone);
    must(cudaGetLastError());
    while (*seen < B) {
        cudaMemcpyAsync(seen, blocksDone, sizeof(int), DOWN, b);
        must(cudaStreamSynchronize(b));
    }
    cudaMemcpyAsync(h, x, BYTES, DOWN, b);
    cudaStreamSynchronize(b);
    return all(h, 7);
}

// The setter is launched first, so this also ends where kernels run one at a time.
bool spinningKernel(bool)
{
    int *x = onDevice(), *y = onDevice(), *flag = onDevice(1);
    cudaStream_t a = stream(), b = stream();
    cudaFuncAttributes loaded;
    must(cudaFuncGetAttributes(&loaded, publish));
    must(cudaFuncGetAttributes(&loaded, awaitFlag));
    publish<<<1, T, 0, a>>>(x, flag);
    awaitFlag<<<1, T, 0, b>>>(y, x, flag);
    return holds(y, 14);
}

// One page holds a download's 256 numbers, and after them the host's own.
bool samePage(bool)
{
    int *h = pinned(0, 1024), *x = onDevice(), ends[2];
    require(pipe(ends) == 0, "no pipe");
    cudaStream_t s = stream();
    std::fill_n(h + 256, 256, 4);
    solve<<<B, T, 0, s>>>(x, 3);
    cudaMemcpyAsync(h, x, 1024, DOWN, s);
    bool right = write(ends[1], h + 256, 1024) == 1024 && read(ends[0], h + 512, 1024) == 1024;
    for (int i = 256; i < 768; ++i)
        h[i] += 1;
    cudaStreamSynchronize(s);
    return right && all(h, 3, 256) && all(h + 256, 5, 512);
}

char* arena;
size_t pageSize;
volatile std::sig_atomic_t faults;

// Opens each of the arena's 8 pages at its first use. Any other fault is a crash.
void openPage(int, siginfo_t* info, void*)
{
    size_t page = (size_t(info->si_addr) - size_t(arena)) / pageSize;
    if (page >= 8)
        std::abort();
    mprotect(arena + page * pageSize, pageSize, PROT_READ | PROT_WRITE);
    faults = faults + 1;
}

bool ownHandler(bool)
{
    int *h = pinned(0, 1024), *x = onDevice();
    cudaStream_t s = stream();
    pageSize = sysconf(_SC_PAGESIZE);
    arena = (char*)mmap(nullptr, 8 * pageSize, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    require(arena != MAP_FAILED, "mmap failed");
    struct sigaction action = {};
    action.sa_sigaction = openPage;
    action.sa_flags = SA_SIGINFO;
    sigaction(SIGSEGV, &action, nullptr);
    bool right = true;
    for (int turn = 0; turn < 8; ++turn) {
        solve<<<B, T, 0, s>>>(x, turn);
        cudaMemcpyAsync(h, x, 1024, DOWN, s);
        *(volatile char*)(arena + turn * pageSize) = 1;
        h[512] += 1;
        cudaStreamSynchronize(s);
        right &= all(h, turn, 256);
    }
    return right && faults == 8 && h[512] == 8;
}

bool hostFunctions(bool)
{
    struct State {
        int *in, *out, turn;
        bool right;
    } state = {pinned(0), pinned(0), 0, true};
    cudaHostFn_t produce = [](void* p) {
        auto* st = static_cast<State*>(p);
        std::fill_n(st->in, N, ++st->turn);
    };
    cudaHostFn_t consume = [](void* p) {
        auto* st = static_cast<State*>(p);
        st->right &= all(st->out, st->turn + 1);
    };
    int* x = onDevice();
    cudaStream_t s = stream();
    for (int turn = 0; turn < 8; ++turn) {
        cudaLaunchHostFunc(s, produce, &state);
        cudaMemcpyAsync(x, state.in, BYTES, UP, s);
        increment<<<B, T, 0, s>>>(x, N);
        cudaMemcpyAsync(state.out, x, BYTES, DOWN, s);
        cudaLaunchHostFunc(s, consume, &state);
    }
    cudaStreamSynchronize(s);
    return state.right && state.turn == 8;
}

bool capturedGraph(bool)
{
    int *x = onDevice(), *y = onDevice(), *z = onDevice();
    cudaStream_t a = stream(), b = stream();
    cudaEvent_t forked = event(), joined = event();
    cudaGraph_t graph;
    cudaGraphExec_t exec;
    must(cudaStreamBeginCapture(a, cudaStreamCaptureModeGlobal));
    increment<<<B, T, 0, a>>>(x, N);
    cudaEventRecord(forked, a);
    cudaStreamWaitEvent(b, forked);
    twice<<<B, T, 0, a>>>(y, x);
    twice<<<B, T, 0, b>>>(z, x);
    cudaEventRecord(joined, b);
    cudaStreamWaitEvent(a, joined);
    addTo<<<B, T, 0, a>>>(y, z);
    must(cudaStreamEndCapture(a, &graph));
    must(cudaGraphInstantiate(&exec, graph, 0));
    for (int turn = 0; turn < 500; ++turn)
        cudaGraphLaunch(exec, a);
    return holds(y, 4 * 500);
}

bool randomData(bool)
{
    int *h = pinned(0), *x = onDevice(), *y = onDevice();
    std::mt19937 random(std::random_device{}());
    std::generate_n(h, N, [&] { return int(random() % 1000); });
    cudaStream_t a = stream(), b = stream();
    cudaMemcpyAsync(x, h, BYTES, UP, a);
    after(b, a);
    twice<<<B, T, 0, b>>>(y, x);
    return std::equal(h, h + N, fetch(y).data(), [](int in, int out) { return out == 2 * in; });
}

bool clockValues(bool)
{
    long long* times = onDevice<long long>(4);
    cudaStream_t a = stream(), b = stream();
    stamp<<<1, 1, 0, a>>>(times);
    stamp<<<1, 1, 0, b>>>(times + 2);
    std::vector<long long> h = fetch(times, 4);
    return h[1] > h[0] && h[3] > h[2];
}

bool pipeline(bool)
{
    constexpr int chunk = 4 * N, turns = 200;
    int *h = pinned(0, 8 * chunk), *x = onDevice(8 * chunk);
    cudaStream_t streams[8];
    for (cudaStream_t& s : streams)
        s = stream();
    for (int job = 0; job < 8 * turns; ++job) {
        cudaStream_t s = streams[job % 8];
        int at = job % 8 * chunk;
        cudaMemcpyAsync(x + at, h + at, chunk * sizeof(int), UP, s);
        increment<<<4 * B, T, 0, s>>>(x + at, chunk);
        cudaMemcpyAsync(h + at, x + at, chunk * sizeof(int), DOWN, s);
    }
    cudaDeviceSynchronize();
    return all(h, turns, 8 * chunk);
}

// Which thread takes which job differs from run to run.
bool jobQueue(bool)
{
    std::atomic<int> next{0}, good{0};
    auto worker = [&](int* h, int* x, cudaStream_t s) {
        for (int job = next++; job < 40; job = next++) {
            std::fill_n(h, N, job);
            cudaMemcpyAsync(x, h, BYTES, UP, s);
            increment<<<B, T, 0, s>>>(x, N);
            cudaMemcpyAsync(h, x, BYTES, DOWN, s);
            cudaStreamSynchronize(s);
            good += all(h, job + 1);
        }
    };
    std::vector<std::thread> threads;
    for (int k = 0; k < 4; ++k)
        threads.emplace_back(worker, pinned(0), onDevice(), stream());
    for (std::thread& thread : threads)
        thread.join();
    return good == 40;
}

bool standardInput(bool)
{
    std::vector<int> values;
    for (int value; values.size() < 100 && std::scanf("%6d", &value) == 1;)
        values.push_back(value);
    if (values.empty())
        values = {1, 2, 3};
    int *x = onDevice(), *sum = onDevice();
    cudaStream_t a = stream(), b = stream();
    for (int value : values) {
        fill<<<B, T, 0, a>>>(x, value, N);
        after(b, a);
        addTo<<<B, T, 0, b>>>(sum, x);
        after(a, b);
    }
    return holds(sum, std::accumulate(values.begin(), values.end(), 0));
}

const struct Program {
    const char* name;
    bool (*run)(bool fixed);
    bool racy;
} programs[] = {
    {"missing_wait", missingWait, true},
    {"early_record", earlyRecord, true},
    {"wait_before_record", waitBeforeRecord, true},
    {"default_stream", defaultStream, true},
    {"shared_scratch", sharedScratch, true},
    {"overlapping_chunks", overlappingChunks, true},
    {"cublas_stream", cublasStream, true},
    {"lost_update", lostUpdate, true},
    {"graph_edge", graphEdge, true},
    {"two_threads", twoThreads, true},
    {"pageable_upload", pageableUpload, true},
    {"zero_copy_read", zeroCopyRead, true},
    {"zero_copy_refill", zeroCopyRefill, true},
    {"ordered_free", orderedFree, true},
    {"pointer_table", pointerTable, true},
    {"device_variable", deviceVariable, true},
    {"pinned_refill", pinnedRefill, true},
    {"file_refill", fileRefill, true},
    {"small_download", smallDownload, true},
    {"double_buffer", doubleBuffer, true},
    {"late_turn", lateTurn, true},
    {"shared_reads", sharedReads, false},
    {"interleaved", interleaved, false},
    {"int_atomics", intAtomics, false},
    {"float_atomics", floatAtomics, false},
    {"pitched_columns", pitchedColumns, false},
    {"poll_event", pollEvent, false},
    {"poll_stream", pollStream, false},
    {"poll_flag", pollFlag, false},
    {"poll_counter", pollCounter, false},
    {"spinning_kernel", spinningKernel, false},
    {"same_page", samePage, false},
    {"own_handler", ownHandler, false},
    {"host_functions", hostFunctions, false},
    {"captured_graph", capturedGraph, false},
    {"random_data", randomData, false},
    {"clock_values", clockValues, false},
    {"pipeline", pipeline, false},
    {"job_queue", jobQueue, false},
    {"standard_input", standardInput, false},
};

int main(int argc, char** argv)
{
    std::string name = argc > 1 ? argv[1] : "";
    bool fixed = argc == 3 && std::string(argv[2]) == "fixed";
    for (const Program& program : programs) {
        if (name == "list") {
            std::printf("%s %s\n", program.name, program.racy ? "racy" : "correct");
        } else if (name == program.name && (argc == 2 || fixed)) {
            bool right = program.run(fixed);
            must(cudaDeviceSynchronize());
            if (cudaError_t last = cudaGetLastError(); last != cudaErrorNotReady)
                must(last);
            std::puts(right ? "right" : "WRONG");
            return 0;
        }
    }
    require(name == "list", "usage: races NAME [fixed], or races list");
}
