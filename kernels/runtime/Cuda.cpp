#include "kernels/runtime/Cuda.h"

#include <fmt/format.h>

#include <cmath>

namespace kernels {

using core::Fault;

std::string versionText(int version)
{
    return fmt::format("{}.{}", version / 1000, version % 1000 / 10);
}

core::Error explain(cudaError_t status, std::string_view call, int driverVersion)
{
    const std::string_view function = call.substr(0, call.find('('));
    switch (status) {
    case cudaErrorStubLibrary:
    case cudaErrorInsufficientDriver:
    case cudaErrorCallRequiresNewerDriver:
    case cudaErrorUnsupportedPtxVersion:
        if (driverVersion == 0 || status == cudaErrorStubLibrary) {
            return {Fault::NoDriver, "No NVIDIA driver was found. To run workloads, use a computer "
                                     "with an NVIDIA GPU and install its driver."};
        }
        return {Fault::OldDriver,
                fmt::format("The NVIDIA driver supports CUDA {}, and this build needs {}. Update "
                            "the driver, or build Streamscope with an older CUDA toolkit.",
                            versionText(driverVersion), versionText(CUDART_VERSION))};
    case cudaErrorSystemDriverMismatch:
        return {Fault::OldDriver, "The NVIDIA driver's parts are of different versions, as happens "
                                  "after an update. Restart the computer."};
    case cudaErrorNoDevice:
        return {Fault::NoDevice, "The NVIDIA driver sees no GPU. Check that nvidia-smi lists one "
                                 "and that CUDA_VISIBLE_DEVICES does not hide it."};
    case cudaErrorNoKernelImageForDevice:
        return {Fault::UnsupportedGpu, "This build has no kernels for this GPU. Build Streamscope "
                                       "with a CUDA toolkit that supports it."};
    case cudaErrorDevicesUnavailable:
        return {Fault::Cuda, "Another program has this GPU to itself. Close that program, or "
                             "choose another GPU."};
    case cudaErrorMemoryAllocation:
        if (function.find("Host") != std::string_view::npos) {
            return {Fault::HostMemory, "The system could not pin that much host memory. Choose "
                                       "less data, or close other programs."};
        }
        return {Fault::GpuMemory, "The GPU ran out of memory. Choose less data, or close other "
                                  "programs that use the GPU."};
    case cudaErrorLaunchTimeout:
        return {Fault::Cuda, "The driver ended a kernel that held up the display for too long. "
                             "Choose less work or less data."};
    default:
        return {Fault::Cuda,
                fmt::format("{} failed with {}: {}. Run again; if it recurs, check the GPU with "
                            "nvidia-smi.",
                            function, cudaGetErrorName(status), cudaGetErrorString(status))};
    }
}

void check(cudaError_t status, const char* call)
{
    if (status == cudaSuccess)
        return;
    int driverVersion = 0;
    cudaDriverGetVersion(&driverVersion);
    throw explain(status, call, driverVersion);
}

Stream makeStream(unsigned flags, int priority)
{
    cudaStream_t stream = nullptr;
    CUDA_CHECK(cudaStreamCreateWithPriority(&stream, flags, priority));
    return Stream(stream);
}

Event makeEvent(unsigned flags)
{
    cudaEvent_t event = nullptr;
    CUDA_CHECK(cudaEventCreateWithFlags(&event, flags));
    return Event(event);
}

core::Nanos Stopwatch::time(const std::function<void()>& work)
{
    CUDA_CHECK(cudaEventRecord(m_start.get()));
    work();
    CUDA_CHECK(cudaEventRecord(m_stop.get()));
    CUDA_CHECK(cudaEventSynchronize(m_stop.get()));
    float milliseconds = 0;
    CUDA_CHECK(cudaEventElapsedTime(&milliseconds, m_start.get(), m_stop.get()));
    return std::llround(static_cast<double>(milliseconds) * 1e6);
}

} // namespace kernels
