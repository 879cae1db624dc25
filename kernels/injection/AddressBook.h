#pragma once
// Turns addresses into offsets in numbered buffers, so that a trace holds no address.

#include "core/trace/Trace.h"

namespace kernels {

/// A search takes logarithmic time, and an allocation linear. It has no lock of its own.
class AddressBook {
public:
    struct Piece {
        std::uint32_t buffer = 0;
        std::int64_t offset = 0;
        std::int64_t bytes = 0;
    };

    /// Returns the new buffer's number.
    std::uint32_t allocate(std::uint64_t address, std::uint64_t bytes);
    /// Returns the number that it had, or 0.
    std::uint32_t release(std::uint64_t address);

    /// The rest of the allocation that holds the address. Any word may be asked about.
    std::optional<Piece> find(std::uint64_t address) const;
    /// Memory that no call allocated is numbered as copies come to it, so a range can span several
    /// buffers. Empty if it spans too many.
    std::vector<Piece> cover(std::uint64_t address, std::uint64_t bytes);

private:
    struct Block {
        std::uint64_t end = 0;
        std::uint32_t buffer = 0;
    };
    using Blocks = std::map<std::uint64_t, Block>; ///< by start

    /// By start. Each word of each launch is looked up, and a list is searched faster than a tree.
    std::vector<std::pair<std::uint64_t, Block>> m_allocated;
    Blocks m_others;
    std::uint32_t m_count = 0;
};

} // namespace kernels
