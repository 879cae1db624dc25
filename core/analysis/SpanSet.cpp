#include "core/analysis/SpanSet.h"

#include <algorithm>
#include <limits>

namespace core {

void SpanSet::append(Span span)
{
    m_starts.push_back(span.start);
    m_before.push_back(total() + span.length());
}

void SpanSet::merge(Span span)
{
    if (span.length() <= 0)
        return;
    if (span.start > end())
        append(span);
    else if (span.end > end())
        m_before.back() += span.end - end();
}

Nanos SpanSet::end() const
{
    return empty() ? std::numeric_limits<Nanos>::min() : (*this)[size() - 1].end;
}

std::size_t SpanSet::firstEndingAfter(Nanos time) const
{
    const auto started =
        static_cast<std::size_t>(std::ranges::upper_bound(m_starts, time) - m_starts.begin());
    return started > 0 && (*this)[started - 1].end > time ? started - 1 : started;
}

Nanos SpanSet::busyBefore(Nanos time) const
{
    const std::size_t i = firstEndingAfter(time);
    return m_before[i] + (i < size() ? std::max<Nanos>(0, time - m_starts[i]) : 0);
}

std::size_t SpanSet::typicalWithin(Span range) const
{
    const Nanos before = busyBefore(range.start);
    const Nanos middle = before + (busyBefore(range.end) - before) / 2;
    return static_cast<std::size_t>(std::ranges::upper_bound(m_before, middle) - m_before.begin()) -
           1;
}

SpanSet coveredBy(std::size_t count, std::initializer_list<const SpanSet*> sets)
{
    constexpr Nanos never = std::numeric_limits<Nanos>::max();
    std::vector<std::size_t> next(sets.size());
    SpanSet result;
    for (Nanos now = std::numeric_limits<Nanos>::min(); now != never;) {
        Nanos change = never;
        std::size_t busy = 0;
        auto cursor = next.begin();
        for (const SpanSet* set : sets) {
            std::size_t& i = *cursor++;
            while (i < set->size() && (*set)[i].end <= now)
                ++i;
            if (i == set->size())
                continue;
            const Span span = (*set)[i];
            busy += span.start <= now ? 1 : 0;
            change = std::min(change, span.start <= now ? span.end : span.start);
        }
        if (busy >= count)
            result.merge({now, change});
        now = change;
    }
    return result;
}

} // namespace core
