#pragma once

#include <string_view>

namespace kernels {

struct Kernel {
    std::string_view name;
    const void* function = nullptr; ///< for cudaLaunchKernel
    std::size_t pointers = 0;       ///< its first arguments
    std::size_t numbers = 0;        ///< the int64_t arguments after those
};

/// Throws if a workload names a kernel that the table lacks.
const Kernel& findKernel(std::string_view name);

/// The kernel of all scenarios. It takes one Hold.
const void* holdKernel();

} // namespace kernels
