#pragma once

// Arithmetic that the kernels and their CPU references share. Integers make both sides exact.

#include <cstdint>

namespace core {

/// Each step permutes the 32-bit values, so distinct inputs stay distinct and a skipped or repeated
/// step shows. The steps depend on each other and no compiler can fold them.
constexpr std::uint32_t mix(std::uint32_t value, std::int64_t steps)
{
    for (int step = 0; step < static_cast<int>(steps); ++step)
        value = (value ^ (value >> 15U)) * 0x9E3779B1U;
    return value;
}

/// The input at `index`. It is never 0, which `mix` would leave unchanged.
constexpr std::uint32_t seed(std::int64_t index)
{
    return mix(static_cast<std::uint32_t>(index % 0xFFFFFFFF + 1), 2);
}

} // namespace core
