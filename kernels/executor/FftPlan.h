#pragma once

#include <cuda_runtime_api.h>

#include <cstdint>

namespace kernels {

/// A cuFFT plan for a batch of complex transforms. cuFFT is large, so the first plan loads it.
class FftPlan {
public:
    /// Throws an Error of MissingLibrary where cuFFT is not installed.
    FftPlan(std::int64_t length, std::int64_t batch, cudaStream_t stream);
    ~FftPlan();
    FftPlan(const FftPlan&) = delete;
    FftPlan& operator=(const FftPlan&) = delete;

    void transformInPlace(void* data) const;

private:
    int m_handle = 0;
};

} // namespace kernels
