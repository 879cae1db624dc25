#include "kernels/device/KernelTable.h"

#include "kernels/device/Add.cuh"
#include "kernels/device/Advance.cuh"
#include "kernels/device/Hold.cuh"
#include "kernels/device/Solver.cuh"
#include "kernels/device/Transform.cuh"

#include <stdexcept>
#include <string>
#include <type_traits>
#include <vector>

namespace kernels {
namespace {

template <typename... Arguments>
Kernel entry(std::string_view name, void (*function)(Arguments...))
{
    return {name, reinterpret_cast<const void*>(function),
            (std::size_t{std::is_pointer_v<Arguments>} + ...),
            (std::size_t{std::is_same_v<Arguments, std::int64_t>} + ...)};
}

} // namespace

__global__ void hold(Hold job)
{
    holdSms(job);
}

const void* holdKernel()
{
    return reinterpret_cast<const void*>(hold);
}

const Kernel& findKernel(std::string_view name)
{
    static const std::vector<Kernel> table{
        entry("transform", transform),
        entry("addRepeatedly", addRepeatedly),
        entry("addGridStride", addGridStride),
        entry("addRowPerThread", addRowPerThread),
        entry("advance", advance),
        entry("tick<32>", tick<32>),
        entry("tick<992>", tick<992>),
        entry("tick<4064>", tick<4064>),
        entry("startSolve", startSolve),
        entry("applyMatrix", applyMatrix),
        entry("dot", dot),
        entry("descend", descend),
        entry("newDirection", newDirection),

    };
    for (const Kernel& kernel : table) {
        if (kernel.name == name)
            return kernel;
    }
    throw std::logic_error("no kernel is called " + std::string(name));
}

} // namespace kernels
