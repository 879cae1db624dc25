#pragma once

#include "core/workload/Experiment.h"
#include "kernels/executor/Executor.h"

namespace kernels {

/// The repetitions of one variant, with the tracer off and with it on.
class Measurement {
public:
    /// It refers to both.
    Measurement(const core::Variant& variant, BufferPool& pool) : m_variant(variant), m_pool(pool)
    {
    }

    /// Makes the streams. They are made anew under the tracer, which learns of them that way.
    void prepare();
    /// Runs it from poisoned buffers. The results last until the pool is next used.
    core::Results runChecked();
    core::Nanos warmUp();
    void repeatUntraced();
    void repeatTraced();

    /// Cuts the median traced repetition out of the tracer's records, with its times and labels.
    core::Trace median(const core::Trace& whole) const;

private:
    struct Repetition {
        core::Span calls;     ///< on the tracer's clock
        core::Nanos time = 0; ///< by CUDA events
        core::scenario::Correspondence hostWork;
    };

    const core::Variant& m_variant;
    BufferPool& m_pool;
    std::unique_ptr<Executor> m_executor;
    Stopwatch m_stopwatch;
    std::vector<core::Nanos> m_untraced;
    std::vector<Repetition> m_traced;
    std::map<std::uint32_t, std::uint32_t> m_numbers; ///< of the traced streams, by id
};

} // namespace kernels
