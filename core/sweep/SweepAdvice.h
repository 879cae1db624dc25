#pragma once

#include "core/sweep/Sweep.h"

namespace core {

/// Times closer than this count as equal.
inline constexpr double nearEnough = 0.03;

/// Of the finished points in one row, the first that is within 3% of the best. For streams that is
/// the fewest. Null if none has a right result.
const SweepPoint* advisedPoint(const Sweep& sweep, std::size_t row = 0);

/// The size from which on streams pay, and under which they do not.
struct BreakEven {
    std::int64_t size = 0;  ///< 0 if they pay at none of the sizes tried
    std::int64_t below = 0; ///< the next smaller size tried; 0 if they pay at all
    Nanos timeBelow = 0;    ///< of one stream there
    Origin origin = Origin::Predicted;
};

/// From the sweep's own points if it varies the size, and else from the model. Empty for a workload
/// that does not split a size over streams.
std::optional<BreakEven> breakEven(const Sweep& sweep, const Profile& profile);

/// What to do and why, in a few sentences.
std::vector<std::string> sweepAdvice(const Sweep& sweep, const Profile& profile);

} // namespace core
