// CUDA loads a kernel when it is first used: in its first launch, or in a call that asks about it.

#include "core/diagnosis/Descriptor.h"

namespace core::causes {
namespace {

std::optional<Suspect> lazyLoading(const Subject& subject)
{
    constexpr Wording wording{
        .title = "A kernel's first launch loads it",
        .summary = "CUDA loads a kernel when it is first used, and may wait for the GPU to do so. "
                   "That held the host for {time} in {calls}, {worst} of it for {name}.",
        .advice = "Launch each kernel once before the work, or load them all at the start with "
                  "CUDA_MODULE_LOADING=EAGER.",
        .code = "cudaFuncAttributes loaded;\n"
                "cudaFuncGetAttributes(&loaded, kernel);  // before the work",
        .idiom = Idiom::WarmUp};

    const Trace& trace = subject.trace;
    std::vector<bool> launched(trace.names.size());
    std::vector<Index> calls;
    // A kernel that was launched before this part is loaded too.
    for (const Operation& op : std::span(trace.operations).first(subject.part.operations.first)) {
        if (op.name != none)
            launched[op.name] = true;
    }
    const bool isLazy =
        !trace.loadsEagerly &&
        std::ranges::count(trace.environment, Attribute{"CUDA_MODULE_LOADING", "EAGER"}) == 0;
    for (const Index call : subject.calls.all()) {
        const CallFacts& facts = subject.schedule.calls[call];
        const Index kernel = facts.type == CallType::Launch && facts.submitted != none
                                 ? trace.operations[facts.submitted].name
                                 : none;
        const bool isFirstLaunch = kernel != none && !launched[kernel];
        if (isFirstLaunch)
            launched[kernel] = true;
        // The first of a module's kernels loads the module, and each further one only itself.
        if (((isFirstLaunch && isLazy) || facts.type == CallType::Load) &&
            subject.isUnclaimed(call) &&
            subject.lengthOf(call) > (calls.empty() ? slowCall : 4 * usualCall))
            calls.push_back(call);
    }
    if (calls.empty())
        return std::nullopt;
    Suspect suspect{Cause::LazyLoading, wording, subject.ofCalls(calls), {edit::Unblock{calls}}};
    if (const Index op = subject.schedule.calls[suspect.evidence.worst.index].submitted; op != none)
        suspect.named = {Source::Operation, op};
    return suspect;
}

} // namespace

Descriptor describeLazyLoading()
{
    return {
        .name = "lazy-loading", .label = "lazy loading", .detect = lazyLoading, .canHide = true};
}

} // namespace core::causes
