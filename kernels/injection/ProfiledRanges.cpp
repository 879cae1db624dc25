#include "kernels/injection/ProfiledRanges.h"

namespace kernels {
namespace {

constexpr core::Nanos notStopped = std::numeric_limits<core::Nanos>::max();

} // namespace

void ProfiledRanges::start(std::uint32_t correlation, core::Nanos time)
{
    const std::lock_guard lock(m_mutex);
    if (m_ranges.empty() || m_ranges.back().time.end != notStopped)
        m_ranges.push_back({{time, notStopped}, {correlation, notStopped}});
}

void ProfiledRanges::stop(std::uint32_t correlation, core::Nanos time)
{
    const std::lock_guard lock(m_mutex);
    if (!m_ranges.empty() && m_ranges.back().time.end == notStopped) {
        m_ranges.back().time.end = time;
        m_ranges.back().calls.end = correlation;
    }
}

bool ProfiledRanges::isOpen() const
{
    const std::lock_guard lock(m_mutex);
    return !m_ranges.empty() && m_ranges.back().time.end == notStopped;
}

void ProfiledRanges::keepOnlyWithin(core::Trace& batch) const
{
    const std::lock_guard lock(m_mutex);
    const auto meets = [&](core::Span Profiled::* measure, core::Span span) {
        const auto next = std::ranges::upper_bound(
            m_ranges, span.start, {}, [&](const Profiled& range) { return (range.*measure).end; });
        return next != m_ranges.end() && ((*next).*measure).start < span.end;
    };
    const auto isOutside = [&](const auto& record) {
        if constexpr (requires { record.start; }) {
            if (record.correlation == 0)
                return !meets(&Profiled::time, {record.start, record.end});
        }
        if constexpr (requires { record.varied; }) {
            if (record.node != 0)
                return false;
        }
        return !meets(&Profiled::calls, {record.correlation, record.correlation});
    };
    const auto prune = [&](auto&... lists) { (std::erase_if(lists, isOutside), ...); };
    prune(batch.operations, batch.calls, batch.ranges, batch.overheads, batch.syncs, batch.failures,
          batch.uses, batch.sites);
}

} // namespace kernels
