#pragma once

#include "core/Error.h"
#include "core/trace/Trace.h"

#include <cuda_runtime_api.h>
#include <cupti_result.h>

namespace kernels {

/// The sentence for a failed CUPTI call, with the way out.
core::Error explain(CUptiResult status, std::string_view call);
bool canTrace(int device);

/// Records this process's CUDA activity while it lives. There can be one at a time.
class Tracer {
public:
    Tracer();
    ~Tracer();
    Tracer(const Tracer&) = delete;
    Tracer& operator=(const Tracer&) = delete;

    /// Waits for the GPU and returns all that was recorded so far.
    core::Trace collect();

    /// The time on the clock of the records.
    static core::Nanos now();
    /// The id that records give this stream.
    static std::uint32_t streamId(cudaStream_t stream);
};

} // namespace kernels
