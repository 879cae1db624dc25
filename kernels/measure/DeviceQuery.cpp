#include "kernels/measure/DeviceQuery.h"

#include "kernels/runtime/Cuda.h"
#include "kernels/runtime/SharedLibrary.h"
#include "kernels/tracer/Tracer.h"

#include <fmt/format.h>

#include <array>

namespace kernels {
namespace {

enum class Shown { Count, Bytes, Flag, Kilohertz, Bits };

struct Query {
    const char* name;
    Shown shown;
    std::vector<cudaDeviceAttr> attributes; ///< several are joined with ×
};

std::vector<Query> queries()
{
    using enum Shown;
    return {
        {"GPU clock", Kilohertz, {cudaDevAttrClockRate}},
        {"Memory clock", Kilohertz, {cudaDevAttrMemoryClockRate}},
        {"Memory bus width", Bits, {cudaDevAttrGlobalMemoryBusWidth}},
        {"L2 cache", Bytes, {cudaDevAttrL2CacheSize}},
        {"Constant memory", Bytes, {cudaDevAttrTotalConstantMemory}},
        {"Shared memory per block", Bytes, {cudaDevAttrMaxSharedMemoryPerBlock}},
        {"Shared memory per SM", Bytes, {cudaDevAttrMaxSharedMemoryPerMultiprocessor}},
        {"Registers per block", Count, {cudaDevAttrMaxRegistersPerBlock}},
        {"Warp size", Count, {cudaDevAttrWarpSize}},
        {"Threads per block", Count, {cudaDevAttrMaxThreadsPerBlock}},
        {"Blocks per SM", Count, {cudaDevAttrMaxBlocksPerMultiprocessor}},
        {"Largest block",
         Count,
         {cudaDevAttrMaxBlockDimX, cudaDevAttrMaxBlockDimY, cudaDevAttrMaxBlockDimZ}},
        {"Largest grid",
         Count,
         {cudaDevAttrMaxGridDimX, cudaDevAttrMaxGridDimY, cudaDevAttrMaxGridDimZ}},
        {"Largest 1D texture", Count, {cudaDevAttrMaxTexture1DWidth}},
        {"Largest 2D texture",
         Count,
         {cudaDevAttrMaxTexture2DWidth, cudaDevAttrMaxTexture2DHeight}},
        {"Largest 3D texture",
         Count,
         {cudaDevAttrMaxTexture3DWidth, cudaDevAttrMaxTexture3DHeight,
          cudaDevAttrMaxTexture3DDepth}},
        {"Largest memory pitch", Bytes, {cudaDevAttrMaxPitch}},
        {"Texture alignment", Bytes, {cudaDevAttrTextureAlignment}},
        {"Surface alignment", Bytes, {cudaDevAttrSurfaceAlignment}},
        {"ECC", Flag, {cudaDevAttrEccEnabled}},
        {"Unified addressing", Flag, {cudaDevAttrUnifiedAddressing}},
        {"Managed memory", Flag, {cudaDevAttrManagedMemory}},
        {"Stream priorities", Flag, {cudaDevAttrStreamPrioritiesSupported}},
        {"Compute preemption", Flag, {cudaDevAttrComputePreemptionSupported}},
        {"Cooperative launch", Flag, {cudaDevAttrCooperativeLaunch}},
    };
}

std::string show(int value, Shown shown)
{
    switch (shown) {
    case Shown::Bytes: return core::formatBytes(value);
    case Shown::Flag: return value != 0 ? "yes" : "no";
    case Shown::Kilohertz: return core::formatCount(value / 1000) + " MHz";
    case Shown::Bits: return core::formatCount(value, "bit");
    case Shown::Count: break;
    }
    return core::formatCount(value);
}

/// CUDA does not report the link. NVML, which comes with the driver, does.
std::string hostLink(const char* busId)
{
    static const SharedLibrary nvml("libnvidia-ml.so.1");
    using LinkQuery = int(void*, unsigned*);
    auto* start = nvml.find<int()>("nvmlInit_v2");
    auto* handleOf = nvml.find<int(const char*, void**)>("nvmlDeviceGetHandleByPciBusId_v2");
    auto* generationOf = nvml.find<LinkQuery>("nvmlDeviceGetMaxPcieLinkGeneration");
    auto* widthOf = nvml.find<LinkQuery>("nvmlDeviceGetCurrPcieLinkWidth");
    void* handle = nullptr;
    unsigned generation = 0;
    unsigned width = 0;
    if (!start || !handleOf || !generationOf || !widthOf || start() != 0 ||
        handleOf(busId, &handle) != 0 || generationOf(handle, &generation) != 0 ||
        widthOf(handle, &width) != 0)
        return {};
    return fmt::format("PCIe {} ×{}", generation, width);
}

core::Device queryDevice(int index)
{
    const auto value = [index](cudaDeviceAttr attribute) {
        int result = 0;
        CUDA_CHECK(cudaDeviceGetAttribute(&result, attribute, index));
        return result;
    };
    cudaDeviceProp properties{};
    CUDA_CHECK(cudaGetDeviceProperties(&properties, index));
    int driver = 0;
    CUDA_CHECK(cudaDriverGetVersion(&driver));
    std::array<char, 32> busId{};
    CUDA_CHECK(cudaDeviceGetPCIBusId(busId.data(), busId.size(), index));

    core::Device device{.index = index,
                        .name = properties.name,
                        .computeCapability =
                            fmt::format("{}.{}", properties.major, properties.minor),
                        .link = hostLink(busId.data()),
                        .driverVersion = versionText(driver),
                        .runtimeVersion = versionText(CUDART_VERSION),
                        .multiprocessors = value(cudaDevAttrMultiProcessorCount),
                        .threadsPerMultiprocessor = value(cudaDevAttrMaxThreadsPerMultiProcessor),
                        .copyEngines = value(cudaDevAttrAsyncEngineCount),
                        .memoryBytes = static_cast<std::int64_t>(properties.totalGlobalMem),
                        .concurrentKernels = value(cudaDevAttrConcurrentKernels) != 0,
                        .integrated = value(cudaDevAttrIntegrated) != 0,
                        .mapsHostMemory = value(cudaDevAttrCanMapHostMemory) != 0,
                        .kernelTimeLimit = value(cudaDevAttrKernelExecTimeout) != 0};
    for (const Query& query : queries()) {
        std::string text;
        for (const cudaDeviceAttr attribute : query.attributes)
            text += (text.empty() ? "" : " × ") + show(value(attribute), query.shown);
        device.attributes.push_back({query.name, text});
    }
    const bool shared = value(cudaDevAttrComputeMode) == cudaComputeModeDefault;
    device.attributes.push_back({"Compute mode", shared ? "shared" : "restricted"});
    device.attributes.push_back({"PCI address", busId.data()});
    if (!canTrace(index)) {
        device.unusable = fmt::format(
            "CUDA {} cannot trace the {} (compute capability {}). Choose another GPU, or build "
            "Streamscope with a toolkit that supports this one; CUDA 12 reaches back to 5.0.",
            device.runtimeVersion, device.name, device.computeCapability);
    }
    return device;
}

} // namespace

std::vector<core::Device> queryDevices()
{
    int count = 0;
    CUDA_CHECK(cudaGetDeviceCount(&count));
    std::vector<core::Device> devices;
    devices.reserve(static_cast<std::size_t>(count));
    for (int index = 0; index < count; ++index)
        devices.push_back(queryDevice(index));
    return devices;
}

} // namespace kernels
