#pragma once

#include <algorithm>
#include <vector>

namespace core {

/// Speed against size. Between two points time is linear in size; past the last the speed stays,
/// and under the first the time does.
struct Curve {
    struct Point {
        double bytes = 0;
        double nanos = 0;

        double speed() const { return bytes / nanos; }
        bool operator==(const Point&) const = default;
    };
    std::vector<Point> points{}; ///< at least one, by rising size

    double timeFor(double bytes) const
    {
        const auto above = std::ranges::lower_bound(points, bytes, {}, &Point::bytes);
        if (above == points.begin())
            return above->nanos;
        const Point& below = above[-1];
        if (above == points.end())
            return bytes / below.speed();
        return below.nanos +
               (above->nanos - below.nanos) * (bytes - below.bytes) / (above->bytes - below.bytes);
    }

    /// In bytes per nanosecond, for a long copy.
    double topSpeed() const { return points.back().speed(); }
    /// The best at any size, which a mid-sized copy can have.
    double peakSpeed() const { return std::ranges::max(points, {}, &Point::speed).speed(); }
    bool operator==(const Curve&) const = default;
};

} // namespace core
