#include "core/trace/SpanSet.h"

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

void SpanSet::shrink()
{
    m_starts.shrink_to_fit();
    m_before.shrink_to_fit();
}

std::size_t SpanSet::firstEndingAfter(Nanos time) const
{
    return firstEndingAfter(time, size() / 2);
}

std::size_t SpanSet::firstEndingAfter(Nanos time, std::size_t guess) const
{
    // Doubling steps from the guess bracket the answer within few cache lines.
    std::size_t low = std::min(guess, size());
    std::size_t high = low;
    for (std::size_t step = 4; low > 0 && m_starts[low - 1] > time; step *= 2) {
        high = low;
        low -= std::min(step, low);
    }
    for (std::size_t step = 4; high < size() && m_starts[high] <= time; step *= 2) {
        low = high;
        high = std::min(high + step, size());
    }
    const auto started = static_cast<std::size_t>(
        std::upper_bound(m_starts.data() + low, m_starts.data() + high, time) - m_starts.data());
    return started > 0 && (*this)[started - 1].end > time ? started - 1 : started;
}

std::size_t SpanSet::sample(std::size_t first, std::size_t last, double chance) const
{
    last = std::clamp(last, first + 1, first + 6);
    const Nanos point =
        m_before[first] +
        static_cast<Nanos>(chance * static_cast<double>(m_before[last] - m_before[first]));
    std::size_t picked = first;
    for (std::size_t i = first + 1; i < last; ++i)
        picked += m_before[i] <= point ? 1U : 0U;
    return picked;
}

Nanos SpanSet::busyWithin(Span range) const
{
    return busyBefore(range.end, firstEndingAfter(range.end)) -
           busyBefore(range.start, firstEndingAfter(range.start));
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
    result.shrink();
    return result;
}

} // namespace core
