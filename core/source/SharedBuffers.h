#pragma once

#include "core/source/Script.h"

namespace core {

/// As kernels/device/Hold.cuh defines it.
inline constexpr ElementType tallyType{"Tally", 16};

/// Gives a scenario's calls their memory. What a copy moves does not matter, so all of one kind
/// share their buffers, and move zeros. A kernel gets a tally, and a word that it clears as it
/// ends. So in whatever order the calls run, every byte of the results must be zero afterwards.
void addSharedBuffers(Script& script);

} // namespace core
