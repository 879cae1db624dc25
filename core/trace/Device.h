#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace core {

struct Attribute {
    std::string name;
    std::string value;
    bool operator==(const Attribute&) const = default;
};

/// Speeds measured on a GPU. They scale the default kernel work and bound a kernel's time.
struct Rates {
    double upload = 0;      ///< bytes per nanosecond from pinned memory
    double download = 0;    ///< bytes per nanosecond to pinned memory
    double gpuSteps = 0;    ///< steps of `mix` per nanosecond with every SM full
    double threadSteps = 0; ///< steps of `mix` per nanosecond in one thread
    double bothWays = 0;    ///< bytes per nanosecond in all, up and down at once; 0 if unknown
    double memory = 0;      ///< bytes per nanosecond that a long memset writes; 0 if unknown
    bool measured() const { return upload > 0 && download > 0 && gpuSteps > 0 && threadSteps > 0; }
    bool operator==(const Rates&) const = default;
};

/// What a GPU reports of itself. A fact that the trace's source did not give is empty.
struct Device {
    int index = 0;
    std::string name{};
    std::string computeCapability{};
    std::string link{}; ///< "PCIe 5 ×16"
    std::string driverVersion{};
    std::string runtimeVersion{};
    std::string identity{}; ///< in a program's trace: tells cards apart, whatever their indices
    std::optional<std::int64_t> multiprocessors{};
    std::optional<std::int64_t> threadsPerMultiprocessor{};
    std::optional<std::int64_t> blocksPerMultiprocessor{};
    std::optional<std::int64_t> sharedBytesPerMultiprocessor{};
    std::optional<std::int64_t> copyEngines{};
    std::optional<std::int64_t> memoryBytes{};
    std::optional<bool> concurrentKernels{};
    std::optional<bool> integrated{};
    std::optional<bool> mapsHostMemory{};
    std::optional<bool> kernelTimeLimit{};
    Rates rates{};
    std::vector<Attribute> attributes{}; ///< the rest of what deviceQuery prints
    std::string unusable{};              ///< why workloads cannot run on it, if they cannot
    bool operator==(const Device&) const = default;
};

} // namespace core
