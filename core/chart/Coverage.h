#pragma once

#include "core/chart/Viewport.h"

#include <algorithm>
#include <cmath>

namespace core {

inline constexpr double narrowestBar = 3; ///< pixels

/// Walks the visible part of `spans` at a cost set by the width in pixels, not by their number.
/// Wide spans go to `bar(index, left, right)`. Each pixel column that holds narrower ones goes to
/// `column(index, x, coverage)`, with its exact busy share and a span typical of it.
template <typename Bar, typename Column>
void walkSpans(const SpanSet& spans, const Viewport& view, const Bar& bar, const Column& column)
{
    double nextColumn = view.left;
    std::size_t i = spans.firstEndingAfter(view.range.start - 1);
    while (i < spans.size() && spans[i].start < view.range.end) {
        const double left = view.x(spans[i].start);
        const double right = view.x(spans[i].end);
        if (right - left >= narrowestBar) {
            // Clamped, since a painter cannot take the coordinates of a far end when zoomed in.
            bar(i++, std::max(left, view.left - 8), std::min(right, view.right() + 8));
            continue;
        }
        const double x = std::max(nextColumn, std::floor(left));
        if (x >= view.right())
            return;
        const Nanos start = view.timeAt(x);
        const Span time{start, std::max(view.timeAt(x + 1), start + 1)};
        const Nanos busy = spans.busyWithin(time);
        column(busy > 0 ? spans.typicalWithin(time) : i, x,
               static_cast<double>(busy) / static_cast<double>(time.length()));
        nextColumn = x + 1;
        i = std::max(i, spans.firstEndingAfter(time.end));
    }
}

} // namespace core
