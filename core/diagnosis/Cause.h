#pragma once

#include <bit>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

/// Every cause. Each has a file in `causes/`, which defines `describe` followed by its name here. A
/// call is evidence for the first cause that wants it, so the vaguest come last.
// clang-format off
#define STREAMSCOPE_CAUSES(CAUSE) \
    CAUSE(FailedCall)             \
    CAUSE(Race)                   \
    CAUSE(HostCallback)           \
    CAUSE(PageFaults)             \
    CAUSE(HostSync)               \
    CAUSE(PageableMemory)         \
    CAUSE(BlockingCopy)           \
    CAUSE(Allocation)             \
    CAUSE(LazyLoading)            \
    CAUSE(DefaultStream)          \
    CAUSE(QueueSharing)           \
    CAUSE(IssueOrder)             \
    CAUSE(EventChain)             \
    CAUSE(Priority)               \
    CAUSE(HeadOfLine)             \
    CAUSE(SingleStream)           \
    CAUSE(LaunchBound)            \
    CAUSE(FewChunks)              \
    CAUSE(SmallGrid)              \
    CAUSE(RoundTrip)              \
    CAUSE(LateRank)               \
    CAUSE(ExposedCommunication)   \
    CAUSE(HostWork)               \
    CAUSE(Unexplained)            \
    CAUSE(Dependency)             \
    CAUSE(GpuSaturated)           \
    CAUSE(LinkSaturated)
// clang-format on

namespace core {

/// Why a run is wrong, or lost time.
enum class Cause : std::uint8_t {
#define STREAMSCOPE_ENUMERATOR(name) name,
    STREAMSCOPE_CAUSES(STREAMSCOPE_ENUMERATOR)
#undef STREAMSCOPE_ENUMERATOR
};

/// Findings are listed in this order.
enum class CauseKind : std::uint8_t {
    Fault,   ///< a problem that makes the result wrong, so no gain is estimated
    Problem, ///< the program can fix it
    Limit,   ///< the hardware or the data sets it
};

const std::vector<Cause>& allCauses();
std::optional<Cause> findCause(std::string_view name);
/// "pageable-memory".
std::string_view causeName(Cause cause);
/// For the middle of a sentence: "pageable memory".
std::string_view causeLabel(Cause cause);
CauseKind causeKind(Cause cause);

inline bool isLimit(Cause cause)
{
    return causeKind(cause) == CauseKind::Limit;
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
