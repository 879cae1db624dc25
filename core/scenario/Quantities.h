#pragma once
// Writes sizes, times and numbers as a scenario does.

#include "core/source/Formula.h"

namespace core::scenario {

/// The shortest text that reads back as exactly this: "120MB", "2.5ms", "4".
std::string exactText(Quantity quantity);
/// With so many significant digits, unless a size is round as it is.
std::string roundedText(Quantity quantity, int digits = 3);

} // namespace core::scenario
