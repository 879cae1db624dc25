#pragma once
// The JSON keys of a device's facts, for writing and for reading.

#include "core/trace/Device.h"

#include <array>

namespace core {

template <typename Type>
using DeviceField = std::pair<const char*, Type Device::*>;

inline constexpr std::array<DeviceField<std::string>, 6> deviceTexts{
    {{"name", &Device::name},
     {"compute_capability", &Device::computeCapability},
     {"link", &Device::link},
     {"driver_version", &Device::driverVersion},
     {"runtime_version", &Device::runtimeVersion},
     {"unusable", &Device::unusable}}};
inline constexpr std::array<DeviceField<std::optional<std::int64_t>>, 6> deviceCounts{
    {{"multiprocessors", &Device::multiprocessors},
     {"threads_per_multiprocessor", &Device::threadsPerMultiprocessor},
     {"blocks_per_multiprocessor", &Device::blocksPerMultiprocessor},
     {"shared_bytes_per_multiprocessor", &Device::sharedBytesPerMultiprocessor},
     {"copy_engines", &Device::copyEngines},
     {"memory_bytes", &Device::memoryBytes}}};
inline constexpr std::array<DeviceField<std::optional<bool>>, 4> deviceFlags{
    {{"concurrent_kernels", &Device::concurrentKernels},
     {"integrated", &Device::integrated},
     {"maps_host_memory", &Device::mapsHostMemory},
     {"kernel_time_limit", &Device::kernelTimeLimit}}};
inline constexpr std::array<std::pair<const char*, double Rates::*>, 6> rateFields{
    {{"upload_bytes_per_ns", &Rates::upload},
     {"download_bytes_per_ns", &Rates::download},
     {"both_ways_bytes_per_ns", &Rates::bothWays},
     {"gpu_steps_per_ns", &Rates::gpuSteps},
     {"thread_steps_per_ns", &Rates::threadSteps},
     {"memset_bytes_per_ns", &Rates::memory}}};

} // namespace core
