#pragma once

#include "core/base/EnumNames.h"

#include <bitset>
#include <cstdint>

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
    Unexplained,
    GpuSaturated,
    LinkSaturated,
};
inline constexpr EnumNames<Cause, 13> causeNames{
    {"pageable-memory", "default-stream", "single-stream", "blocking-copy", "host-sync",
     "allocation", "lazy-loading", "launch-bound", "queue-sharing", "issue-order", "unexplained",
     "gpu-saturated", "link-saturated"}};

constexpr bool isLimit(Cause cause)
{
    return cause >= Cause::GpuSaturated;
}

class Causes {
public:
    bool has(Cause cause) const { return m_bits[static_cast<std::size_t>(cause)]; }
    bool has(std::optional<Cause> cause) const { return cause && has(*cause); }
    std::size_t count() const { return m_bits.count(); }
    Causes with(Cause cause, bool present = true) const
    {
        Causes changed = *this;
        changed.m_bits[static_cast<std::size_t>(cause)] = present;
        return changed;
    }

private:
    std::bitset<causeNames.names.size()> m_bits;
};

} // namespace core
