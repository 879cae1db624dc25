#pragma once

// Checked CUDA calls, and handles that free themselves.

#include "core/base/Error.h"
#include "core/base/Units.h"

#include <cuda_runtime_api.h>

#include <functional>
#include <memory>

namespace kernels {

/// The sentence for a failed call, with the way out.
core::Error explain(cudaError_t status, std::string_view call, int driverVersion);

/// Throws what `explain` says unless the call succeeded.
void check(cudaError_t status, const char* call);
#define CUDA_CHECK(call) ::kernels::check((call), #call)

/// "13.0" for 13000.
std::string versionText(int version);

template <auto destroy>
struct Destroy {
    template <typename Pointer>
    void operator()(Pointer pointer) const
    {
        destroy(pointer);
    }
};

template <typename Pointer, auto destroy>
using Handle = std::unique_ptr<std::remove_pointer_t<Pointer>, Destroy<destroy>>;

using Stream = Handle<cudaStream_t, cudaStreamDestroy>;
using Event = Handle<cudaEvent_t, cudaEventDestroy>;

Stream makeStream(unsigned flags = cudaStreamDefault, int priority = 0);
Event makeEvent(unsigned flags = cudaEventDefault);

/// Times work between two events on the default stream. Those wait for blocking streams only, so
/// work on other streams must end with a synchronisation of its own.
class Stopwatch {
public:
    core::Nanos time(const std::function<void()>& work);

private:
    Event m_start = makeEvent();
    Event m_stop = makeEvent();
};

} // namespace kernels
