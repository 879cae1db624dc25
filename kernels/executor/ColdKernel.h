#pragma once

#include <cuda.h>

namespace kernels {

/// A copy of the kernel `transform` that the driver has not loaded yet, as at a program's start.
/// Its name in CUPTI's records lives only as long as it does.
class ColdKernel {
public:
    ColdKernel();
    ~ColdKernel();
    ColdKernel(const ColdKernel&) = delete;
    ColdKernel& operator=(const ColdKernel&) = delete;

    /// For cudaLaunchKernel.
    const void* function() const { return m_kernel; }

private:
    CUlibrary m_library = nullptr;
    CUkernel m_kernel = nullptr;
};

} // namespace kernels
