#pragma once

#include "core/base/EnumNames.h"

#include <stdexcept>
#include <string>

namespace core {

enum class Fault {
    BadInput,
    NoWorker,
    NoDriver,
    OldDriver,
    NoDevice,
    UnsupportedGpu,
    ProfilerBusy,
    GpuMemory,
    HostMemory,
    MissingLibrary,
    Cuda,
    WorkerCrashed,
    WorkerHung,
    WorkerGarbled,
    Cancelled,
};

inline constexpr EnumNames<Fault, 15> faultNames{
    {"bad-input", "no-worker", "no-driver", "old-driver", "no-device", "unsupported-gpu",
     "profiler-busy", "gpu-memory", "host-memory", "missing-library", "cuda-error",
     "worker-crashed", "worker-hung", "worker-garbled", "cancelled"}};

/// True for the faults that no other settings would cure: this computer cannot run workloads.
constexpr bool meansNoGpu(Fault fault)
{
    return fault == Fault::NoWorker || fault == Fault::NoDriver || fault == Fault::OldDriver ||
           fault == Fault::NoDevice || fault == Fault::UnsupportedGpu;
}

inline constexpr const char* outOfMemory =
    "The computer ran out of memory. Close other programs, or work with less data.";

/// A failure whose message is fit to show: what happened, then the way out.
class Error : public std::runtime_error {
public:
    Error(Fault fault, const std::string& message) : std::runtime_error(message), m_fault(fault) {}
    Fault fault() const { return m_fault; }

private:
    Fault m_fault;
};

[[noreturn]] inline void refuse(const std::string& message)
{
    throw Error(Fault::BadInput, message);
}

} // namespace core
