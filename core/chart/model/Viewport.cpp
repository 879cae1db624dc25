#include "core/chart/model/Viewport.h"

#include <algorithm>
#include <cmath>

namespace core {
namespace {

Nanos scaled(Nanos length, double factor)
{
    constexpr double most = 4.7e18; // the longest trace, and far from overflow
    return std::llround(std::clamp(static_cast<double>(length) * factor, -most, most));
}

/// The same strip of pixels, on the folded clock.
Viewport plain(const Viewport& view)
{
    Span range = view.folds->fold(view.range);
    range.end = std::max(range.end, range.start + 1);
    return {range, view.left, view.width};
}

Span placed(Nanos start, Nanos length, Span bounds)
{
    start = std::max(bounds.start, std::min(start, bounds.end - length));
    return {start, start + length};
}

} // namespace

double Viewport::x(Nanos time) const
{
    if (folds != nullptr)
        return plain(*this).x(folds->fold(time));
    return left +
           static_cast<double>(time - range.start) * width / static_cast<double>(range.length());
}

Nanos Viewport::timeAt(double x) const
{
    if (folds != nullptr)
        return folds->unfold(plain(*this).timeAt(x));
    return range.start + scaled(range.length(), (x - left) / width);
}

Span Viewport::zoomed(double anchorX, double factor, Span bounds) const
{
    if (folds != nullptr)
        return folds->unfold(plain(*this).zoomed(anchorX, factor, folds->fold(bounds)));
    const Nanos length =
        std::max(shortestRange, std::min(scaled(range.length(), 1 / factor), bounds.length()));
    return placed(timeAt(anchorX) - scaled(length, (anchorX - left) / width), length, bounds);
}

Span Viewport::panned(double pixels, Span bounds) const
{
    if (folds != nullptr)
        return folds->unfold(plain(*this).panned(pixels, folds->fold(bounds)));
    return placed(timeAt(left - pixels), range.length(), bounds);
}

Nanos Viewport::roundStep(double pixels) const
{
    const Nanos least = scaled(lengthOf(range), std::min(pixels / width, 1.0));
    for (Nanos power = 1;; power *= 10) {
        for (const Nanos step : {power, 2 * power, 5 * power}) {
            if (step >= least)
                return step;
        }
    }
}

std::vector<Span> Viewport::unfolded() const
{
    std::vector<Span> parts{range};
    for (const Span pause : folds == nullptr ? std::span<const Span>() : folds->pauses()) {
        const Span last = parts.back();
        if (pause.end <= last.start || pause.start >= last.end)
            continue;
        parts.back().end = pause.start;
        parts.push_back({pause.end, last.end});
    }
    std::erase_if(parts, [](Span part) { return part.length() <= 0; });
    return parts;
}

Span rangeAround(Span span, Span bounds)
{
    const Nanos length =
        std::max(Viewport::shortestRange, std::min(span.length(), bounds.length()));
    return placed(span.start - (length - span.length()) / 2, length, bounds);
}

} // namespace core
