#pragma once

#include "core/chart/model/Viewport.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

namespace core {

inline constexpr double narrowestBar = 3; ///< pixels

/// Where pixel columns end, among the spans. It finds a batch at a time, for columns in rising
/// order.
class ColumnEnds {
public:
    struct End {
        Nanos time;
        std::size_t next; ///< the first span that ends after it
    };

    ColumnEnds(const SpanSet& spans, const Viewport& view) : m_spans(spans), m_view(view) {}

    /// `from` is the column's first span.
    End at(double x, std::size_t from)
    {
        if (x >= m_first + batch) {
            m_first = x;
            for (double edge = x; Nanos & time : m_times)
                time = m_view.timeAt(++edge);
            m_spans.locate(m_times, from, m_next);
        }
        const auto place = static_cast<std::size_t>(x - m_first);
        return {m_times[place], m_next[place]};
    }

private:
    static constexpr std::size_t batch = 48;

    const SpanSet& m_spans;
    const Viewport& m_view;
    double m_first = std::numeric_limits<double>::lowest();
    std::array<Nanos, batch> m_times{};
    std::array<std::size_t, batch> m_next{};
};

/// Walks the visible part of `spans` at a cost set by the width in pixels, not by their number.
/// Wide spans go to `bar(index, left, right)`. Each pixel column that holds narrower ones goes to
/// `column(index, x, coverage)`, with its exact busy share and a span typical of it.
template <typename Bar, typename Column>
void walkSpans(const SpanSet& spans, const Viewport& view, const Bar& bar, const Column& column)
{
    const double wide = narrowestBar * static_cast<double>(view.lengthOf(view.range)) / view.width;
    double nextColumn = view.left;
    // Where the last column ended. Most columns start there, which saves a search.
    Nanos edge = std::numeric_limits<Nanos>::min();
    Nanos busyAtEdge = 0;
    ColumnEnds ends(spans, view);
    std::size_t i = spans.firstEndingAfter(view.range.start - 1);
    while (i < spans.size()) {
        const Span span = spans[i];
        if (span.start >= view.range.end)
            return;
        if (static_cast<double>(span.length()) >= wide &&
            static_cast<double>(view.lengthOf(span)) >= wide) {
            // Clamped, since a painter cannot take the coordinates of a far end when zoomed in.
            bar(i++, std::max(view.x(span.start), view.left - 8),
                std::min(view.x(span.end), view.right() + 8));
            continue;
        }
        const double x =
            span.start < edge ? nextColumn : std::max(nextColumn, std::floor(view.x(span.start)));
        if (x >= view.right())
            return;
        const Nanos start = x == nextColumn && edge > view.range.start && wide >= narrowestBar
                                ? edge
                                : view.timeAt(x);
        auto [end, next] = ends.at(x, i);
        if (end <= start)
            next = spans.firstEndingAfter(end = start + 1, i);
        const Nanos before =
            start == edge ? busyAtEdge : spans.busyBefore(start, spans.firstEndingAfter(start, i));
        edge = end;
        busyAtEdge = spans.busyBefore(end, next);

        // Multiples of the golden ratio spread evenly, so a row's colours mix as its time does.
        const double chance = x * std::numbers::phi -
                              static_cast<double>(static_cast<std::int64_t>(x * std::numbers::phi));
        column(spans.sample(i, next, chance), x,
               static_cast<double>(busyAtEdge - before) / static_cast<double>(end - start));
        nextColumn = x + 1;
        i = std::max(i, next);
    }
}

} // namespace core
