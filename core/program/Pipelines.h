#pragma once
// Finds where a Program has cut its data into chunks and dealt them to streams.

#include "core/program/Edit.h"

namespace core {

/// One thread issues the same copies and kernels for chunk after chunk, over two or more streams.
/// No stream waits for another's event meanwhile, and the host does not wait for them all.
struct Pipeline {
    /// The steps of each, in the order of their first steps. All have the same number.
    std::vector<std::vector<Index>> chunks{};
    std::vector<Index> streams{};
    /// Those that come amid the chunks and wait for only part of them, as before a buffer's reuse.
    std::vector<Index> innerSyncs{};
    Index closingSync = none; ///< the first after the last chunk
    double time = 0;          ///< of its tasks

    bool uses(Index stream) const { return std::ranges::count(streams, stream) > 0; }
};

/// O(n log n) in the steps.
std::vector<Pipeline> findPipelines(const Program& program);
std::vector<Pipeline> findPipelines(const Program& program, Indices steps);

namespace edit {
/// Each leaves the Program as it is, and gives false, if the cut would add more calls than `most`.
bool applyWithin(std::size_t most, const Split& edit, Program& program);
bool applyWithin(std::size_t most, const Rechunk& edit, Program& program);
} // namespace edit

} // namespace core
