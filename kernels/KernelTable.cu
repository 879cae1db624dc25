#include "kernels/KernelTable.h"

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

const Kernel& findKernel(std::string_view name)
{
    static const std::vector<Kernel> table{
        entry("transform", transform),
    };
    for (const Kernel& kernel : table) {
        if (kernel.name == name)
            return kernel;
    }
    throw std::logic_error("no kernel is called " + std::string(name));
}

} // namespace kernels
