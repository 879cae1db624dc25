#include "kernels/shim/PinnedMemory.h"

#include "kernels/injection/DataNotes.h"

#include <unistd.h>

namespace kernels {

void PinnedMemory::add(std::uint64_t address, std::uint64_t bytes, bool sparesEnds)
{
    const auto page = static_cast<std::uint64_t>(sysconf(_SC_PAGESIZE));
    const std::uint64_t inward = sparesEnds ? page - 1 : 0;
    Block block{
        {address, address + bytes},
        {(address + inward) / page * page, (address + bytes + page - 1 - inward) / page * page}};
    Journal::get()->write([&](auto&, auto) {
        block.buffer = addressBook().find(address).value_or(AddressBook::Piece()).buffer;
    });
    const std::lock_guard lock(m_mutex);
    m_blocks[address] = block;
    m_starts[block.buffer] = address;
}

std::optional<PinnedMemory::Block> PinnedMemory::find(std::uint64_t address)
{
    const std::lock_guard lock(m_mutex);
    const auto next = m_blocks.upper_bound(address);
    return next != m_blocks.begin() && address < std::prev(next)->second.bytes.end
               ? std::optional(std::prev(next)->second)
               : std::nullopt;
}

std::vector<PinnedMemory::Block> PinnedMemory::give(const CUpti_CallbackData& launch,
                                                    core::rerun::Name name)
{
    std::vector<Block> given;
    const std::lock_guard lock(m_mutex);
    for (const std::uint32_t buffer : buffersGivenTo(launch)) {
        const auto start = m_starts.find(buffer);
        if (start == m_starts.end() || std::ranges::count(given, buffer, &Block::buffer) > 0)
            continue;
        Block& block = m_blocks[start->second];
        block.givenTo =
            block.givenTo != 0 ? block.givenTo : core::rerun::combined(name, given.size());
        given.push_back(block);
    }
    return given;
}

std::vector<PinnedMemory::Block> PinnedMemory::remove(std::uint64_t address)
{
    const std::lock_guard lock(m_mutex);
    std::vector<Block> removed;
    auto [next, end] =
        address == 0 ? std::pair(m_blocks.begin(), m_blocks.end()) : m_blocks.equal_range(address);
    for (; next != end; next = m_blocks.erase(next)) {
        removed.push_back(next->second);
        m_starts.erase(next->second.buffer);
    }
    return removed;
}

} // namespace kernels
