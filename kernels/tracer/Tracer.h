#pragma once

#include "core/base/Error.h"
#include "kernels/tracer/RecordDecoder.h"

#include <cuda_runtime_api.h>
#include <cupti_result.h>

namespace kernels {

/// The sentence for a failed CUPTI call, with the way out.
core::Error explain(CUptiResult status, std::string_view call);
bool canTrace(int device);

/// Records this process's CUDA activity while it lives. There can be one at a time.
class Tracer {
public:
    /// A workload is traced in a process that has its context already. A program is traced from
    /// before CUDA starts, with its devices.
    enum class Subject { Workload, Program };

    explicit Tracer(Subject subject = Subject::Workload, GpuNumbering numbering = {});
    ~Tracer();
    Tracer(const Tracer&) = delete;
    Tracer& operator=(const Tracer&) = delete;

    /// Adds NVTX ranges, for a program that turns out to use them.
    static void traceRanges();

    /// All that was recorded so far. A flush does not wait for the GPU, so synchronise first.
    core::Trace collect();
    /// Passes on the finished records in batches, neither sorted nor joined. The `last` time, it
    /// passes on the unfinished ones too.
    void take(bool last, const std::function<void(core::Trace& batch)>& use);
    /// Throws away the records that are waiting.
    void discard();

    /// The time on the clock of the records.
    static core::Nanos now();
    /// The id that records give this stream.
    static std::uint32_t streamId(cudaStream_t stream);

private:
    /// True if more records are waiting.
    bool decode(std::size_t mostBytes, core::TraceBuilder& builder);

    DecoderMemory m_memory;
    bool m_notedEnvironment = false;
};

} // namespace kernels
