#pragma once

#include "core/chart/model/Folds.h"
#include "core/trace/SpanSet.h"

namespace core {

/// Maps a range of time onto a strip of pixels. Times stay integers: only offsets within the
/// range pass through a double, so late instants of a long trace are as exact as early ones.
struct Viewport {
    Span range{0, 1};
    double left = 0;
    double width = 1;
    const Folds* folds = nullptr; ///< null for true time

    static constexpr Nanos shortestRange = 100;

    double x(Nanos time) const;
    Nanos timeAt(double x) const;
    /// How long the span is as drawn.
    Nanos lengthOf(Span span) const
    {
        return folds == nullptr ? span.length() : folds->fold(span).length();
    }
    /// The parts of the range that are in true time, in order.
    std::vector<Span> unfolded() const;
    double right() const { return left + width; }

    /// The range with `factor` times the magnification, keeping the time under `anchorX` there.
    Span zoomed(double anchorX, double factor, Span bounds) const;
    /// The range after the content is dragged right by `pixels`.
    Span panned(double pixels, Span bounds) const;
    /// The least of 1, 2, 5, 10, 20… nanoseconds that takes at least `pixels`.
    Nanos roundStep(double pixels) const;
};

/// A range to view that holds `span` in its middle, as far as `bounds` allow.
Span rangeAround(Span span, Span bounds);

} // namespace core
