#include "kernels/injection/AddressBook.h"

#include <utility>

namespace kernels {
namespace {

constexpr auto startOf = [](const auto& block) { return block.first; };

AddressBook::Piece pieceOf(const auto& block, std::uint64_t from, std::uint64_t to)
{
    return {block.second.buffer, static_cast<std::int64_t>(from - block.first),
            static_cast<std::int64_t>(std::min(to, block.second.end) - from)};
}

} // namespace

std::uint32_t AddressBook::allocate(std::uint64_t address, std::uint64_t bytes)
{
    // A context's end frees its memory with no call of its own.
    const auto first = std::ranges::upper_bound(m_allocated, address, {},
                                                [](const auto& one) { return one.second.end; });
    const auto last = std::ranges::lower_bound(m_allocated, address + bytes, {}, startOf);
    m_allocated.emplace(m_allocated.erase(first, last), address, Block{address + bytes, ++m_count});
    return m_count;
}

std::uint32_t AddressBook::release(std::uint64_t address)
{
    const auto block = std::ranges::lower_bound(m_allocated, address, {}, startOf);
    if (block == m_allocated.end() || block->first != address)
        return 0;
    const std::uint32_t buffer = block->second.buffer;
    m_allocated.erase(block);
    return buffer;
}

std::optional<AddressBook::Piece> AddressBook::find(std::uint64_t address) const
{
    if (m_allocated.empty() || address < m_allocated.front().first)
        return std::nullopt;
    const auto& block = std::ranges::upper_bound(m_allocated, address, {}, startOf)[-1];
    return address < block.second.end ? std::optional(pieceOf(block, address, UINT64_MAX))
                                      : std::nullopt;
}

std::vector<AddressBook::Piece> AddressBook::cover(std::uint64_t address, std::uint64_t bytes)
{
    constexpr std::size_t mostPieces = 16;
    constexpr std::size_t mostBlocks = 1'000'000;
    if (const std::optional<Piece> rest = find(address);
        rest && std::cmp_less_equal(bytes, rest->bytes))
        return {{rest->buffer, rest->offset, static_cast<std::int64_t>(bytes)}};
    std::vector<Piece> pieces;
    for (const std::uint64_t end = address + bytes; address < end;) {
        if (pieces.size() == mostPieces || m_others.size() == mostBlocks)
            return {};
        const auto next = m_others.upper_bound(address);
        auto block = next == m_others.begin() ? next : std::prev(next);
        if (block == next || block->second.end < address)
            block = m_others.emplace_hint(next, address, Block{address, ++m_count});
        block->second.end =
            std::max(block->second.end, next == m_others.end() ? end : std::min(end, next->first));
        pieces.push_back(pieceOf(*block, address, end));
        address = std::min(end, block->second.end);
    }
    return pieces;
}

} // namespace kernels
