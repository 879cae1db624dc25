#pragma once

#include "core/base/Units.h"

#include <algorithm>
#include <initializer_list>
#include <vector>

namespace core {

/// The half-open interval [start, end).
struct Span {
    Nanos start = 0;
    Nanos end = 0;
    Nanos length() const { return end - start; }
    bool operator==(const Span&) const = default;
};

/// Sorted, disjoint spans with a running total of their lengths, at 16 bytes each.
/// Any range's busy time costs two bisections, which keeps the chart exact at every zoom.
class SpanSet {
public:
    /// Adds a span of its own. It must not start before `end()`.
    void append(Span span);
    /// Adds a span to the union. Spans must come in order of their starts.
    void merge(Span span);

    /// Gives back the room kept for more spans.
    void shrink();

    bool empty() const { return m_starts.empty(); }
    std::size_t size() const { return m_starts.size(); }
    Span operator[](std::size_t i) const
    {
        return {m_starts[i], m_starts[i] + m_before[i + 1] - m_before[i]};
    }
    /// Where the last span ends; the least time if there is none.
    Nanos end() const;
    Nanos total() const { return m_before.back(); }

    /// The first span that ends after `time`, or `size()`.
    std::size_t firstEndingAfter(Nanos time) const;
    /// The same, and quicker the nearer `guess` is.
    std::size_t firstEndingAfter(Nanos time, std::size_t guess) const;
    /// `next` is `firstEndingAfter(time)`.
    Nanos busyBefore(Nanos time, std::size_t next) const
    {
        return m_before[next] +
               (next < size() && time > m_starts[next] ? time - m_starts[next] : 0);
    }
    Nanos busyWithin(Span range) const;
    /// One of the few spans from `first` on and before `last`. `chance`, from 0 to 1, picks it, and
    /// longer ones get more of that range.
    std::size_t sample(std::size_t first, std::size_t last, double chance) const;
    /// Starts fetching the spans near `index` into the cache.
    void prefetch(std::size_t index) const
    {
        for (std::size_t near = index - std::min<std::size_t>(index, 8);
             near < std::min(index + 9, size()); near += 8) {
            __builtin_prefetch(&m_starts[near]);
            __builtin_prefetch(&m_before[near]);
        }
    }

private:
    std::vector<Nanos> m_starts;
    std::vector<Nanos> m_before{0}; ///< busy time before each span, then the total
};

/// The time covered by at least `count` of the sets. Linear in their sizes.
SpanSet coveredBy(std::size_t count, std::initializer_list<const SpanSet*> sets);

} // namespace core
