#pragma once
// Reads a .streams text. docs/scenarios.md is the reference of the language.

#include "core/source/HostCode.h"

namespace core::scenario {

inline constexpr std::size_t mostTextBytes = 1U << 20U;
inline constexpr std::size_t mostLines = 10'000;
inline constexpr std::size_t mostLineBytes = 1000;
inline constexpr std::size_t mostNesting = 16; ///< of blocks, and of brackets

/// Throws a TextError. Linear in the text.
HostCode parse(std::string_view text);

} // namespace core::scenario
