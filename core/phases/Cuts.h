#pragma once
// The third step toward phases: decides at which of the remaining boundaries one phase ends.

#include "core/phases/Loops.h"

#include <set>

namespace core {

/// Work is negligible beside other work that is this many times as long: 2% is within the spread of
/// a program's timings.
inline constexpr double negligibleFactor = 50;
/// A warm-up is at most one in this many parts of the work that it is for. Two runs that are closer
/// in size are more likely two measurements.
inline constexpr int warmUpFactor = 2;

/// A block with an account of its work.
struct Section : Block {
    Section(const Trace& trace, const Block& block);

    void absorb(const Section& next);
    /// Of its kernels' names, the share that `other` has too; 0 if it has none.
    double shareOfKernelsIn(const Section& other) const;
    std::size_t launchCount() const;
    /// The same kernel comes three times or more.
    bool repeats() const;

    std::map<Index, Index> launches; ///< by name
    std::set<Index> streams;
    std::set<Index> threads; ///< that submitted its work
    double kernelTime = 0;
    std::array<double, 2> bytes{}; ///< up and down
    bool endsWithTimer = false;
    bool isColdStart = false; ///< the slow first turns of the loop that follows
};

/// At most `mostPhases`, less two for what is added later.
std::vector<Section> cutIntoSections(const Trace& trace, const std::vector<Block>& blocks);

} // namespace core
