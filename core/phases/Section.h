#pragma once
// A run of a trace's operations, with an account of its work. The rules for phases read only this.

#include "core/phases/Loops.h"

#include <set>

namespace core {

/// Work is negligible beside other work that is this many times as long: 2% is within the spread of
/// a program's timings.
inline constexpr double negligibleFactor = 50;
/// A warm-up is at most one in this many parts of the work that it is for. Two runs that are closer
/// in size are more likely two measurements.
inline constexpr int warmUpFactor = 2;
/// Smaller copies carry parameters and scalars, which tell nothing of the size of the work.
inline constexpr double leastDataBytes = 64 * KiB;

struct Section : Block {
    Section(const Trace& trace, const Block& block);

    void absorb(const Section& next);
    /// Of its kernels' names, the share that `other` has too; 0 if it has none.
    double shareOfKernelsIn(const Section& other) const;
    std::size_t launchCount() const;
    /// The same kernel comes three times or more.
    bool repeats() const;
    /// It uploads far more pieces than it runs kernels, and fetches no data.
    bool loadsData() const;
    /// What it would take if it ran again: with no compiling, loading or first allocation, and with
    /// its data on the GPU already. Phases are weighed by this.
    double steadyTime() const;

    std::map<Index, Index> launches; ///< by name
    std::set<Index> streams;
    std::set<Index> threads; ///< that submitted its work
    double kernelTime = 0;
    // Of all its kernels together.
    double gridBlocks = 0;
    double gridThreads = 0;
    std::array<double, 2> bytes{}; ///< up and down
    std::size_t uploads = 0;
    bool endsWithTimer = false;
    bool isColdStart = false; ///< the slow first turns of the loop that follows
    bool isTuning = false;
};

} // namespace core
