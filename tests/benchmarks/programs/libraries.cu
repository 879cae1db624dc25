// Programs that use cuBLAS, cuFFT, cuRAND or CUB.
#include "common.cuh"

#include <cub/device/device_radix_sort.cuh>
#include <cublas_v2.h>
#include <cufft.h>
#include <curand.h>

__global__ void addQuantiles(const float* sorted, float* sums, int stride)
{
    sums[thread()] += sorted[thread() * stride];
}

// Sorts each column of a table to find its quantiles.
void quantiles()
{
    const int n = 1 << 21, columns = 120;
    float *table = filled(n * columns), *sorted = onDevice(n), *sums = filled(256);
    size_t bytes = 0;
    cub::DeviceRadixSort::SortKeys(nullptr, bytes, table, sorted, n);
    void* scratch = nullptr;
    const auto start = now();
    for (int column = 0; column < columns; column++) {
        if (!fixed || column == 0)
            cudaMalloc(&scratch, bytes);
        cub::DeviceRadixSort::SortKeys(scratch, bytes, table + column * n, sorted, n);
        addQuantiles<<<1, 256>>>(sorted, sums, n / 256);
        if (!fixed || column == columns - 1)
            cudaFree(scratch);
    }
    cudaDeviceSynchronize();
    endMain(start);
    deviceChecksum(sums, 256);
}

__global__ void laplacian(const float* in, float* out, int side)
{
    const int i = thread(), x = i % side, y = i / side;
    out[i] = 4.001f * in[i] - (x ? in[i - 1] : 0) - (x < side - 1 ? in[i + 1] : 0) -
             (y ? in[i - side] : 0) - (y < side - 1 ? in[i + side] : 0);
}

// Solves for eight right-hand sides, with its scalars on the host.
void conjugateGradient()
{
    const int side = 1024, n = side * side;
    float *b = filled(8 * n), *x = onDevice(n), *r = onDevice(n), *p = onDevice(n),
          *q = onDevice(n);
    cublasHandle_t blas;
    require(!cublasCreate(&blas), "cublasCreate");
    const auto solve = [&](const float* rhs, int limit) {
        float rho = 0, curve = 0, one = 1;
        cudaMemset(x, 0, n * 4);
        cublasScopy(blas, n, rhs, 1, r, 1);
        cublasScopy(blas, n, rhs, 1, p, 1);
        cublasSdot(blas, n, r, 1, r, 1, &rho);
        for (int i = 0; i < limit && rho > 1e-3f; i++) {
            laplacian<<<n / 256, 256>>>(p, q, side);
            cublasSdot(blas, n, p, 1, q, 1, &curve);
            const float alpha = rho / curve, minus = -alpha, before = rho;
            cublasSaxpy(blas, n, &alpha, p, 1, x, 1);
            cublasSaxpy(blas, n, &minus, q, 1, r, 1);
            require(!cublasSdot(blas, n, r, 1, r, 1, &rho), "cublasSdot");
            const float beta = rho / before;
            cublasSscal(blas, n, &beta, p, 1);
            cublasSaxpy(blas, n, &one, r, 1, p, 1);
        }
        cudaDeviceSynchronize();
    };
    solve(b, 2);
    const auto start = now();
    for (int i = 0; i < 8; i++)
        solve(b + i * n, 600);
    endMain(start);
    deviceChecksum(x, n);
}

__global__ void keepBand(cufftComplex* bins)
{
    const float gain = thread() % 1024 < 200 ? 1.f / 1024 : 0;
    bins[thread()] = {bins[thread()].x * gain, bins[thread()].y * gain};
}

// Filters a long signal block by block.
void bandPass()
{
    const int n = 1 << 20, blocks = 32, lanes = fixed ? 4 : 1;
    auto* signal = reinterpret_cast<cufftComplex*>(onHost(2 * n * blocks));
    auto* data = reinterpret_cast<cufftComplex*>(filled(2 * n * lanes));
    const auto streams = makeStreams(lanes);
    std::vector<cufftHandle> plans(lanes);
    const auto filter = [&](int k) {
        require(!cufftExecC2C(plans[k], data + k * n, data + k * n, CUFFT_FORWARD), "FFT");
        keepBand<<<n / 256, 256, 0, streams[k]>>>(data + k * n);
        require(!cufftExecC2C(plans[k], data + k * n, data + k * n, CUFFT_INVERSE), "FFT");
    };
    for (int k = 0; k < lanes; k++) {
        cufftPlan1d(&plans[k], 1024, CUFFT_C2C, n / 1024);
        cufftSetStream(plans[k], streams[k]);
        filter(k);
    }
    cudaDeviceSynchronize();
    const auto start = now();
    for (int i = 0; i < blocks; i++) {
        const int k = i % lanes;
        cudaMemcpyAsync(data + k * n, signal + i * n, n * 8, up, streams[k]);
        filter(k);
        cudaMemcpyAsync(signal + i * n, data + k * n, n * 8, down, streams[k]);
    }
    cudaDeviceSynchronize();
    endMain(start);
    checksum(&signal->x, 2 * n * blocks);
}

__global__ void movePrices(float* prices, const float* shocks)
{
    prices[thread()] *= expf(0.01f * shocks[thread()] - 0.00005f);
}

// Simulates a year of prices for twelve assets.
void monteCarlo()
{
    const int n = 1 << 25;
    std::vector<float*> assets(12);
    for (auto& asset : assets)
        asset = filled(n);
    float* shocks = onDevice(n);
    curandGenerator_t generator;
    curandCreateGenerator(&generator, CURAND_RNG_PSEUDO_PHILOX4_32_10);
    require(!curandGenerateNormal(generator, shocks, n, 0, 1), "cuRAND");
    cudaDeviceSynchronize();
    const auto start = now();
    for (float* asset : assets) {
        nvtxRangePushA("warmup+run (252 d)");
        for (int day = 0; day < 252; day++) {
            curandGenerateNormal(generator, shocks, n, 0, 1);
            movePrices<<<n / 256, 256>>>(asset, shocks);
        }
        nvtxRangePop();
    }
    cudaDeviceSynchronize();
    endMain(start);
    for (float* asset : assets) {
        deviceChecksum(asset, 1 << 20);
        cudaFree(asset);
    }
}

// Projects batches of vectors with one matrix.
void projectBatches()
{
    const int side = 2048, n = side * side, batches = 18;
    float *data = onHost(n * batches), *basis = filled(n), *in = filled(3 * n),
          *out = onDevice(3 * n);
    const auto streams = makeStreams(3);
    cublasHandle_t blas[3] = {};
    const auto project = [&](int k) {
        const float one = 1, zero = 0;
        require(!cublasSgemm(blas[k], CUBLAS_OP_N, CUBLAS_OP_N, side, side, side, &one, basis, side,
                             in + k * n, side, &zero, out + k * n, side),
                "cublasSgemm");
    };
    for (int k = 0; k < 3; k++) {
        cublasCreate(&blas[k]);
        cublasSetStream(blas[k], streams[k]);
        project(k);
    }
    cudaDeviceSynchronize();
    const auto start = now();
    for (int i = 0; i < batches; i++) {
        const int k = i % 3;
        cudaMemcpyAsync(in + k * n, data + i * n, n * 4, up, streams[k]);
        project(k);
        if (fixed)
            cudaMemcpyAsync(data + i * n, out + k * n, n * 4, down, streams[k]);
        else
            cudaMemcpy(data + i * n, out + k * n, n * 4, down);
    }
    cudaDeviceSynchronize();
    endMain(start);
    checksum(data, n * batches);
}

int main(int argc, char** argv)
{
    return dispatch(argc, argv,
                    {{"quantiles", quantiles},
                     {"conjugate_gradient", conjugateGradient},
                     {"band_pass", bandPass},
                     {"monte_carlo", monteCarlo},
                     {"project_batches", projectBatches}});
}
