#include "kernels/executor/BufferPool.h"

#include "core/base/Parallel.h"
#include "kernels/runtime/Cuda.h"

#include <cstring>
#include <fstream>

namespace kernels {
namespace {

using core::Buffer;
using core::Location;

/// Room for the driver, the tracer and the rest of the system.
constexpr std::int64_t reserve = 256 * core::MiB;

/// Linux grants more memory than it has and kills the process later, so ask before allocating.
std::int64_t availableHostMemory()
{
    std::int64_t bytes = std::numeric_limits<std::int64_t>::max() / 2;
    std::ifstream info("/proc/meminfo");
    for (std::string word; info >> word;) {
        if (std::int64_t kibibytes = 0; word == "MemAvailable:" && info >> kibibytes)
            bytes = kibibytes * core::KiB;
    }
    return bytes;
}

std::int64_t containerMemoryLimit()
{
    std::int64_t limit = 0;
    std::ifstream("/sys/fs/cgroup/memory.max") >> limit; // reads "max" where there is none
    return limit > 0 ? limit : std::numeric_limits<std::int64_t>::max();
}

std::size_t sizeOf(const Buffer& buffer)
{
    return static_cast<std::size_t>(buffer.bytes());
}

void fillOnHost(const Buffer& buffer, void* data)
{
    core::sumOverSlices(buffer.count, [&](std::int64_t first, std::int64_t last) {
        buffer.fill(data, first, last);
        return last - first;
    });
}

} // namespace

core::FreeMemory BufferPool::available() const
{
    std::size_t free = 0;
    std::size_t total = 0;
    CUDA_CHECK(cudaMemGetInfo(&free, &total));
    core::FreeMemory memory{static_cast<std::int64_t>(free), availableHostMemory()};
    for (const Entry& entry : m_entries)
        (entry.buffer.location == Location::Device ? memory.gpu : memory.host) +=
            entry.buffer.bytes();
    return {std::max<std::int64_t>(memory.gpu - reserve, 0),
            std::max<std::int64_t>(std::min(memory.host, containerMemoryLimit()) - reserve, 0)};
}

void BufferPool::keepOnly(const std::vector<Buffer>& wanted)
{
    m_fetched.clear();
    std::erase_if(m_entries, [&](const Entry& entry) {
        return std::ranges::find(wanted, entry.buffer) == wanted.end();
    });
}

BufferPool::Memory BufferPool::allocate(const Buffer& buffer)
{
    void* data = nullptr;
    switch (buffer.location) {
    case Location::Device:
        CUDA_CHECK(cudaMalloc(&data, sizeOf(buffer)));
        return {data, [](void* memory) { cudaFree(memory); }};
    case Location::Pageable:
        return {::operator new(sizeOf(buffer)), [](void* memory) { ::operator delete(memory); }};
    case Location::Pinned:
    case Location::WriteCombined: break;
    }
    CUDA_CHECK(cudaHostAlloc(
        &data, sizeOf(buffer),
        cudaHostAllocMapped |
            (buffer.location == Location::WriteCombined ? cudaHostAllocWriteCombined : 0)));
    return {data, [](void* memory) { cudaFreeHost(memory); }};
}

std::byte* BufferPool::address(const Buffer& buffer)
{
    const auto held = std::ranges::find(m_entries, buffer, &Entry::buffer);
    if (held != m_entries.end())
        return static_cast<std::byte*>(held->memory.get());
    Memory memory = allocate(buffer);
    if (buffer.fill != nullptr && buffer.location == Location::Device) {
        std::vector<std::byte> values(sizeOf(buffer));
        fillOnHost(buffer, values.data());
        CUDA_CHECK(cudaMemcpy(memory.get(), values.data(), values.size(), cudaMemcpyDefault));
    } else if (buffer.fill != nullptr) {
        fillOnHost(buffer, memory.get());
    }
    m_entries.push_back({buffer, std::move(memory)});
    return static_cast<std::byte*>(m_entries.back().memory.get());
}

void BufferPool::poison(const std::vector<Buffer>& buffers)
{
    for (const Buffer& buffer : buffers) {
        if (buffer.fill != nullptr)
            continue;
        const int value = buffer.isZeroed ? 0 : 0xFF;
        // The GPU does pinned memory too: lines left dirty in the CPU's cache would slow a copy.
        if (buffer.location == Location::Pageable)
            std::memset(address(buffer), value, sizeOf(buffer));
        else
            CUDA_CHECK(cudaMemset(address(buffer), value, sizeOf(buffer)));
    }
    CUDA_CHECK(cudaDeviceSynchronize());
}

core::Results BufferPool::results(const std::vector<Buffer>& buffers)
{
    m_fetched.clear();
    core::Results results;
    for (const Buffer& buffer : buffers) {
        if (!buffer.isResult)
            continue;
        const std::byte* data = address(buffer) + buffer.uncheckedBytes;
        const auto size = static_cast<std::size_t>(buffer.resultBytes());
        if (buffer.location == Location::Device) {
            std::byte* copy = m_fetched.emplace_back(size).data();
            CUDA_CHECK(cudaMemcpy(copy, data, size, cudaMemcpyDefault));
            data = copy;
        }
        results.buffers.emplace_back(data, size);
    }
    return results;
}

} // namespace kernels
