#pragma once

// Arithmetic that the kernels and their CPU references share. Both sides get the same bits.

#include <cstdint>

namespace core {

/// Each step permutes the 32-bit values, so distinct inputs stay distinct and a skipped or repeated
/// step shows. The steps depend on each other and no compiler can fold them.
constexpr std::uint32_t mix(std::uint32_t value, std::int64_t steps)
{
    for (unsigned step = 0; step < static_cast<unsigned>(steps); ++step)
        value = (value ^ (value >> 15U)) * 0x9E3779B1U;
    return value;
}

/// The input at `index`. It is never 0, which `mix` would leave unchanged.
constexpr std::uint32_t seed(std::int64_t index)
{
    return mix(static_cast<std::uint32_t>(index % 0xFFFFFFFF + 1), 2);
}

/// An input from -1 to 1. Each of the series 0 and 1 is different.
constexpr float fraction(std::int64_t index, int series)
{
    return static_cast<float>(seed(2 * index + series) >> 8U) / (1 << 23) - 1;
}

/// Floating-point additions cannot be folded into a product, and round alike on both sides.
constexpr float addedRepeatedly(float sum, float term, std::int64_t repeats)
{
    for (int repeat = 0; repeat < static_cast<int>(repeats); ++repeat)
        sum += term;
    return sum;
}

} // namespace core
