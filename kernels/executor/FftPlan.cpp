#include "kernels/executor/FftPlan.h"

#include "core/base/Error.h"
#include "kernels/runtime/Cuda.h"
#include "kernels/runtime/SharedLibrary.h"

#include <fmt/format.h>

#include <cstdlib>

namespace kernels {
namespace {

// From cuFFT's interface, so that building needs no part of it.
constexpr int complexToComplex = 0x29;
constexpr int forward = -1;
constexpr int allocationFailed = 2;
constexpr int oldestCufft = 10;

SharedLibrary load()
{
    const char* chosen = std::getenv("STREAMSCOPE_CUFFT");
    int driver = 0;
    CUDA_CHECK(cudaDriverGetVersion(&driver));
    // cuFFT has a runtime of its own, so that of any toolkit will do which the driver supports.
    // Its major version is one behind the toolkit's.
    for (int major = driver / 1000 - 1; major >= oldestCufft; --major) {
        for (const char* folder : {"", "/usr/local/cuda/lib64/"}) {
            const SharedLibrary library(
                chosen != nullptr ? chosen : fmt::format("{}libcufft.so.{}", folder, major));
            if (library.find<void()>("cufftPlan1d"))
                return library;
        }
    }
    throw core::Error(core::Fault::MissingLibrary,
                      "This workload needs cuFFT, and no libcufft.so was found that this driver "
                      "supports. Install it with the CUDA toolkit, or set STREAMSCOPE_CUFFT to its "
                      "path. The other workloads run without it.");
}

struct Cufft {
    SharedLibrary library = load();
    int (*plan)(int*, int, int, int) = library.find<int(int*, int, int, int)>("cufftPlan1d");
    int (*setStream)(int, cudaStream_t) = library.find<int(int, cudaStream_t)>("cufftSetStream");
    int (*execute)(int, void*, void*,
                   int) = library.find<int(int, void*, void*, int)>("cufftExecC2C");
    int (*destroy)(int) = library.find<int(int)>("cufftDestroy");
};

const Cufft& cufft()
{
    static const Cufft loaded;
    return loaded;
}

void checkCufft(int status, const char* call)
{
    if (status == allocationFailed)
        throw core::Error(core::Fault::GpuMemory,
                          "cuFFT ran out of GPU memory. Choose a smaller batch or length.");
    if (status != 0) {
        throw core::Error(core::Fault::Cuda,
                          fmt::format("{} failed with cuFFT error {}. Choose a smaller batch, or a "
                                      "length that is a power of two.",
                                      call, status));
    }
}

} // namespace

FftPlan::FftPlan(std::int64_t length, std::int64_t batch, cudaStream_t stream)
{
    checkCufft(cufft().plan(&m_handle, static_cast<int>(length), complexToComplex,
                            static_cast<int>(batch)),
               "cufftPlan1d");
    if (stream != nullptr)
        checkCufft(cufft().setStream(m_handle, stream), "cufftSetStream");
}

FftPlan::~FftPlan()
{
    cufft().destroy(m_handle);
}

void FftPlan::transformInPlace(void* data) const
{
    checkCufft(cufft().execute(m_handle, data, data, forward), "cufftExecC2C");
}

} // namespace kernels
