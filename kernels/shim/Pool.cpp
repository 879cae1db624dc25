#include "kernels/shim/Pool.h"

#include "core/base/Units.h"

namespace kernels {

Pool::Request Pool::requestOf(const CUpti_CallbackData& allocation)
{
    const std::string_view name = allocation.functionName;
    const bool isManaged = name == "cuMemAllocManaged";
    const bool hasFlags = isManaged || name == "cuMemHostAlloc";
    return {allocation.context,
            isManaged                        ? 'm'
            : name.find("Host") != name.npos ? 'h'
                                             : 'g',
            hasFlags ? static_cast<unsigned>(wordOf(allocation, 2)) : 0, wordOf(allocation, 1)};
}

void Pool::add(std::uint64_t address, const Request& request)
{
    const std::lock_guard lock(m_mutex);
    m_blocks[address] = request;
}

bool Pool::keep(std::uint64_t address)
{
    // A program whose sizes keep growing must not run out of memory.
    constexpr std::uint64_t mostKeptBytes = 4 * core::GiB;
    const std::lock_guard lock(m_mutex);
    const auto block = m_blocks.find(address);
    if (block == m_blocks.end() || m_keptBytes > mostKeptBytes)
        return false;
    m_kept.emplace(block->second, address);
    m_keptBytes += block->second.bytes;
    return true;
}

std::uint64_t Pool::take(const Request& request)
{
    const std::lock_guard lock(m_mutex);
    const auto fit = m_kept.lower_bound(request);
    Request largest = request;
    largest.bytes *= 2;
    if (fit == m_kept.end() || fit->first > largest)
        return 0;
    m_keptBytes -= fit->first.bytes;
    return m_kept.extract(fit).mapped();
}

void Pool::forget(std::uint64_t address)
{
    const std::lock_guard lock(m_mutex);
    m_blocks.erase(address);
    if (address == 0) {
        m_blocks.clear();
        m_kept.clear();
        m_keptBytes = 0;
    }
}

} // namespace kernels
