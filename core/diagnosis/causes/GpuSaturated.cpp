// A limit: ready kernels wait because others fill the SMs.

#include "core/diagnosis/Descriptor.h"

namespace core::causes {
namespace {

std::optional<Suspect> gpuSaturated(const Subject& subject)
{
    constexpr Wording wording{
        .title = "Kernels fill the GPU",
        .summary = "{operations} {were} ready, but other kernels' blocks filled the SMs. Such "
                   "kernels overlap only at their tails.",
        .advice = "More streams cannot shorten the kernels. Make each one faster."};

    Evidence evidence = subject.ofHolds({Hold::FullGpu});
    if (evidence.count == 0)
        return std::nullopt;
    return Suspect{.cause = Cause::GpuSaturated,
                   .wording = wording,
                   .evidence = std::move(evidence),
                   .pathWait = &CriticalPath::behindKernels};
}

} // namespace

Descriptor describeGpuSaturated()
{
    return {.name = "gpu-saturated",
            .label = "a full GPU",
            .kind = CauseKind::Limit,
            .detect = gpuSaturated};
}

} // namespace core::causes
