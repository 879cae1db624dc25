#include "core/diagnosis/Descriptor.h"

namespace core {

const Descriptor& descriptorOf(Cause cause)
{
#define STREAMSCOPE_DESCRIPTOR(name) causes::describe##name(),
    static const std::array all{STREAMSCOPE_CAUSES(STREAMSCOPE_DESCRIPTOR)};
#undef STREAMSCOPE_DESCRIPTOR
    static_assert(all.size() <= 32, "Causes has a bit for each");
    return all.at(static_cast<std::size_t>(cause));
}

const std::vector<Cause>& allCauses()
{
#define STREAMSCOPE_ENUMERATOR(name) Cause::name,
    static const std::vector all{STREAMSCOPE_CAUSES(STREAMSCOPE_ENUMERATOR)};
#undef STREAMSCOPE_ENUMERATOR
    return all;
}

std::optional<Cause> findCause(std::string_view name)
{
    const auto found = std::ranges::find(allCauses(), name, causeName);
    return found == allCauses().end() ? std::nullopt : std::optional(*found);
}

std::string_view causeName(Cause cause)
{
    return descriptorOf(cause).name;
}

std::string_view causeLabel(Cause cause)
{
    return descriptorOf(cause).label;
}

CauseKind causeKind(Cause cause)
{
    return descriptorOf(cause).kind;
}

std::vector<Suspect> findFaults(const Trace& trace, Indices calls)
{
    std::vector<Suspect> faults;
    for (const Cause cause : allCauses()) {
        const auto detect = descriptorOf(cause).detectFault;
        if (std::optional<Suspect> fault = detect != nullptr ? detect(trace, calls) : std::nullopt)
            faults.push_back(std::move(*fault));
    }
    return faults;
}

} // namespace core
