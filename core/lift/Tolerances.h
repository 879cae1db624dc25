#pragma once
// What counts as long or short when reading a measured trace.

#include "core/base/Units.h"

namespace core {

/// Up to this long passes between one operation's end and the start of one that waited for it.
inline constexpr Nanos longestHandOver = 25'000;
/// How far the GPU's clock and the host's may disagree.
inline constexpr Nanos clockError = 3'000;
/// What a submitting call takes when nothing holds it up, under a tracer.
inline constexpr Nanos usualCall = 5'000;
/// A call that takes longer than this has waited, or has done something out of the ordinary.
inline constexpr Nanos slowCall = 60'000;
/// Longer than any host takes to get from one launch to the next, even through Python.
inline constexpr Nanos hostPause = 500'000;

} // namespace core
