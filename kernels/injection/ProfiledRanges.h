#pragma once
// For `--profiler-range`: keeps what a program does between cudaProfilerStart and cudaProfilerStop.
// CUPTI goes on recording outside, since switching it in mid-run has deadlocked in some versions.

#include "core/trace/SpanSet.h"
#include "core/trace/Trace.h"

#include <mutex>

namespace kernels {

/// Any thread may use it.
class ProfiledRanges {
public:
    /// With the id of the call that starts or stops it.
    void start(std::uint32_t correlation, core::Nanos time);
    void stop(std::uint32_t correlation, core::Nanos time);
    bool isOpen() const;
    /// Work counts by the call that submitted it, whenever it ran.
    void keepOnlyWithin(core::Trace& batch) const;

private:
    struct Profiled {
        core::Span time;
        core::Span calls;
    };

    mutable std::mutex m_mutex;
    std::vector<Profiled> m_ranges;
};

} // namespace kernels
