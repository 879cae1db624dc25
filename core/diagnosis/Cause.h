#pragma once

#include "core/base/EnumNames.h"

#include <bit>
#include <cstdint>
#include <vector>

namespace core {

/// Why a run lost time. The last two are limits of the hardware; a program can fix the others.
enum class Cause : std::uint8_t {
    PageableMemory,
    DefaultStream,
    SingleStream,
    BlockingCopy,
    HostSync,
    Allocation,
    LazyLoading,
    LaunchBound,
    QueueSharing,
    IssueOrder,
    EventChain,
    Priority,
    HeadOfLine,
    Unexplained,
    GpuSaturated,
    LinkSaturated,
};
inline constexpr EnumNames<Cause, 16> causeNames{
    {"pageable-memory", "default-stream", "single-stream", "blocking-copy", "host-sync",
     "allocation", "lazy-loading", "launch-bound", "queue-sharing", "issue-order", "event-chain",
     "priority", "head-of-line", "unexplained", "gpu-saturated", "link-saturated"}};

inline constexpr auto fixableCauses = static_cast<std::size_t>(Cause::GpuSaturated);

constexpr bool isLimit(Cause cause)
{
    return cause >= Cause::GpuSaturated;
}

/// A set of causes, as a value.
class Causes {
public:
    Causes() = default;
    Causes(Cause cause) : m_bits(1U << static_cast<unsigned>(cause)) {}

    bool has(Cause cause) const { return (m_bits & Causes(cause).m_bits) != 0; }
    bool empty() const { return m_bits == 0; }
    int count() const { return std::popcount(m_bits); }
    Causes with(Causes others, bool present = true) const
    {
        Causes changed;
        changed.m_bits = present ? m_bits | others.m_bits : m_bits & ~others.m_bits;
        return changed;
    }
    std::vector<Cause> list() const
    {
        std::vector<Cause> causes;
        for (std::uint32_t rest = m_bits; rest != 0; rest &= rest - 1)
            causes.push_back(static_cast<Cause>(std::countr_zero(rest)));
        return causes;
    }
    auto operator<=>(const Causes&) const = default;

private:
    std::uint32_t m_bits = 0;
};

} // namespace core
