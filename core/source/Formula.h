#pragma once

#include "core/source/HostCode.h"

namespace core {

/// `values` are by the line that declares them. A comparison gives 1 or 0. Throws a TextError for
/// units that do not go together, a division by zero, or a result past 10^15.
Quantity evaluate(const Formula& formula, std::span<const Quantity> values, const HostCode& code);

/// Rounds down, but not what is whole apart from rounding, as 0.3 / 0.1 is.
std::int64_t wholeOf(double value);
/// 2.01 times a million is not a whole number in binary, and 2.01ms is one of nanoseconds.
double snapped(double value);

Formula operator+(const Formula& a, const Formula& b);
Formula operator-(const Formula& a, const Formula& b);
Formula operator*(const Formula& a, const Formula& b);
Formula operator/(const Formula& a, const Formula& b);
Formula operator%(const Formula& a, const Formula& b);

} // namespace core
