#include "core/chart/Viewport.h"

#include <algorithm>
#include <cmath>

namespace core {
namespace {

Nanos scaled(Nanos length, double factor)
{
    constexpr double most = 4.7e18; // the longest trace, and far from overflow
    return std::llround(std::clamp(static_cast<double>(length) * factor, -most, most));
}

Span placed(Nanos start, Nanos length, Span bounds)
{
    start = std::max(bounds.start, std::min(start, bounds.end - length));
    return {start, start + length};
}

} // namespace

double Viewport::x(Nanos time) const
{
    return left +
           static_cast<double>(time - range.start) * width / static_cast<double>(range.length());
}

Nanos Viewport::timeAt(double x) const
{
    return range.start + scaled(range.length(), (x - left) / width);
}

Span Viewport::zoomed(double anchorX, double factor, Span bounds) const
{
    const Nanos length =
        std::max(shortestRange, std::min(scaled(range.length(), 1 / factor), bounds.length()));
    return placed(timeAt(anchorX) - scaled(length, (anchorX - left) / width), length, bounds);
}

Span Viewport::panned(double pixels, Span bounds) const
{
    return placed(timeAt(left - pixels), range.length(), bounds);
}

Nanos Viewport::roundStep(double pixels) const
{
    const Nanos least = scaled(range.length(), std::min(pixels / width, 1.0));
    for (Nanos power = 1;; power *= 10) {
        for (const Nanos step : {power, 2 * power, 5 * power}) {
            if (step >= least)
                return step;
        }
    }
}

Span rangeAround(Span span, Span bounds)
{
    const Nanos length =
        std::max(Viewport::shortestRange, std::min(span.length(), bounds.length()));
    return placed(span.start - (length - span.length()) / 2, length, bounds);
}

} // namespace core
