// Memory is allocated, freed or pinned between submissions.

#include "core/diagnosis/detectors/Table.h"

namespace core::detectors {

std::optional<Suspect> allocation(const Subject& subject)
{
    constexpr Wording wording{
        .title = "Memory is allocated amid the work",
        .summary = "Allocating and freeing held the host for {time} in {calls}, {worst} of it in "
                   "one {name}. Such a call may wait for the whole GPU.",
        .advice = "Allocate once before the work and free after it, or do both in stream order.",
        .code = "cudaMallocAsync(&data, bytes, stream);\ncudaFreeAsync(data, stream);",
        .inPyTorch = "warm up so that the allocator's cache is full, and avoid empty_cache()"};

    std::vector<Index> calls;
    subject.forEachCall([&](Index call, const CallFacts& facts) {
        // One that is no slower than a launch was served from the driver's pool.
        if ((facts.type == CallType::Allocation || facts.type == CallType::Free) &&
            subject.lengthOf(call) > usualCall)
            calls.push_back(call);
    });
    if (calls.empty())
        return std::nullopt;
    return Suspect{Cause::Allocation, wording, subject.ofCalls(calls), {edit::Unblock{calls}}};
}

} // namespace core::detectors
