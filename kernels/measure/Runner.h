#pragma once

#include "core/base/Progress.h"
#include "core/calibration/Probes.h"
#include "core/engine/Profile.h"
#include "core/trace/Preview.h"
#include "core/workload/ResultCheck.h"
#include "kernels/executor/BufferPool.h"

namespace kernels {

/// Runs experiments on one GPU: warms up, repeats, checks, and returns the median repetition.
class Runner {
public:
    /// Throws an Error if there is no such GPU or it cannot be used.
    explicit Runner(int device);
    const core::Device& device() const { return m_device; }

    core::Trace run(const core::Workload& workload, const core::Settings& requested,
                    const core::Progress& progress = {}, const core::Preview& preview = {});
    /// Takes a few seconds. Without cuFFT, the FFT keeps assumed rates.
    core::Profile calibrate(const core::Progress& progress = {});
    /// A run with no baseline and no check of its results.
    core::Trace probe(const core::Probe& wanted);

private:
    core::Device m_device;
    BufferPool m_pool;
    core::ResultCheck m_check;
};

} // namespace kernels
