#pragma once
// The program's pinned allocations in a rerun. One that a kernel was given is a result of its own,
// since the host reads it with no download.

#include "core/rerun/Plan.h"
#include "kernels/injection/CallNotes.h"
#include "kernels/shim/Guard.h"

#include <mutex>
#include <optional>

namespace kernels {

/// Any thread may use it.
class PinnedMemory {
public:
    struct Block {
        guard::Range bytes{};
        /// Those that may be protected. Registered memory can share its first and its last with the
        /// heap, and so with the shim.
        guard::Range pages{};
        std::uint32_t buffer = 0;      ///< as the trace numbers it
        core::rerun::Name givenTo = 0; ///< the first launch that had a pointer into it
    };

    /// With `sparesEnds`, pages that it does not fill get no guard.
    void add(std::uint64_t address, std::uint64_t bytes, bool sparesEnds);
    /// The block that holds the address.
    std::optional<Block> find(std::uint64_t address);
    /// Those that the launch in hand has pointers into.
    std::vector<Block> give(const CUpti_CallbackData& launch, core::rerun::Name name);
    /// Forgets the one that starts here, or with 0 all, and returns them.
    std::vector<Block> remove(std::uint64_t address);

private:
    std::mutex m_mutex;
    std::map<std::uint64_t, Block> m_blocks;         ///< by start
    std::map<std::uint32_t, std::uint64_t> m_starts; ///< by buffer
};

} // namespace kernels
