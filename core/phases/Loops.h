#pragma once
// The second step toward phases: joins stretches that are turns of one loop, whatever pauses lie
// between them.

#include "core/phases/Stretches.h"

namespace core {

/// Stretches that belong together.
struct Block : Stretch {
    bool isLoop = false; ///< the host waits or pauses in each of three or more turns
    // Of the boundaries within it.
    Nanos once = 0;
    Nanos longestPause = 0; ///< less what came only once
    Index timers = 0;

    /// Takes in the work that follows it.
    void absorb(const Block& next);
};

std::vector<Block> joinLoops(const std::vector<Stretch>& stretches);

} // namespace core
