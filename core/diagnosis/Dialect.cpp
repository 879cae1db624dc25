#include "core/diagnosis/Dialect.h"

namespace core {
namespace {

/// NVIDIA's compilers name a kernel after its function and its line: "main_42_gpu".
bool isOpenAccKernel(std::string_view name)
{
    const std::size_t mark = name.rfind("_gpu");
    if (mark == name.npos || (mark + 4 != name.size() && !name.ends_with("_gpu__red")))
        return false;
    const std::size_t digits = name.find_last_not_of("0123456789", mark - 1);
    return mark > 0 && digits != name.npos && digits + 1 < mark && name[digits] == '_';
}

Dialect dialectOfName(std::string_view name)
{
    const auto has = [name](std::initializer_list<std::string_view> marks) {
        return std::ranges::any_of(
            marks, [name](std::string_view mark) { return name.find(mark) != name.npos; });
    };
    if (has({"at::native::", "at_cuda_detail::", "aten::", "triton_poi_", "triton_red_",
             "ProfilerStep#"}))
        return Dialect::PyTorch;
    if (has({"XlaModule:", "stream_executor::", "gemm_fusion_dot"}) ||
        ((name.starts_with("loop_") || name.starts_with("input_")) && has({"_fusion"})))
        return Dialect::Jax;
    if (has({"__main__::", "cudapy::", "_ZN8__main__", "_ZN6cudapy"}))
        return Dialect::Numba;
    if (name.starts_with("cupy_"))
        return Dialect::CuPy;
    if (has({"__omp_offloading_", "nvkernel_", "$_omp_fn$"}))
        return Dialect::OpenMp;
    return isOpenAccKernel(name) ? Dialect::OpenAcc : Dialect::Cuda;
}

} // namespace

Dialect dialectOf(const Trace& trace)
{
    // A program that mixes them is run by the one that comes first in the list.
    std::optional<Dialect> found;
    for (const std::string& name : trace.names) {
        if (const Dialect own = dialectOfName(name); own != Dialect::Cuda)
            found = std::min(own, found.value_or(own));
    }
    return found.value_or(Dialect::Cuda);
}

} // namespace core
