#include "kernels/tracer/Buffers.h"

#include "core/base/Units.h"

#include <algorithm>
#include <chrono>
#include <cstring>
#include <deque>
#include <map>
#include <mutex>
#include <utility>
#include <vector>

namespace kernels {
namespace {

using Clock = std::chrono::steady_clock;
using namespace std::chrono_literals;

constexpr std::size_t smallestBuffer = 4 * core::KiB;
constexpr std::size_t largestBuffer = core::MiB;

struct Filled {
    std::uint8_t* data;
    std::size_t size;
    std::size_t validBytes;
};

/// Buffers are reused, which keeps page faults out of the calls being timed.
struct Buffers {
    std::mutex mutex;
    std::map<std::size_t, std::vector<std::uint8_t*>> spare; ///< by size
    std::deque<Filled> filled;
    bool byDemand = false;
    std::size_t size = largestBuffer;
    Clock::time_point lastLent;
};

/// Never destroyed, since CUPTI may call back while the process exits.
Buffers& buffers()
{
    static auto* const all = new Buffers;
    return *all;
}

} // namespace

void sizeBuffersByDemand()
{
    const std::lock_guard lock(buffers().mutex);
    buffers().byDemand = true;
    buffers().size = smallestBuffer;
}

void reserveBuffers()
{
    // What 300,000 launches a second fill between two flushes.
    constexpr int count = 16;
    for (int i = 0; i < count; ++i) {
        void* const memory = std::malloc(largestBuffer);
        if (memory == nullptr)
            return;
        // A memset would be folded into a calloc, which touches no page.
        explicit_bzero(memory, largestBuffer);
        const std::lock_guard lock(buffers().mutex);
        buffers().spare[largestBuffer].push_back(static_cast<std::uint8_t*>(memory));
    }
}

void CUPTIAPI lendBuffer(std::uint8_t** buffer, std::size_t* size, std::size_t* mostRecords)
{
    Buffers& all = buffers();
    const std::lock_guard lock(all.mutex);
    if (all.byDemand) {
        const auto lasted = Clock::now() - std::exchange(all.lastLent, Clock::now());
        all.size = std::clamp(lasted < 10ms    ? all.size * 2
                              : lasted > 100ms ? all.size / 8
                                               : all.size,
                              smallestBuffer, largestBuffer);
    }
    std::vector<std::uint8_t*>& spare = all.spare[all.size];
    if (spare.empty())
        spare.push_back(static_cast<std::uint8_t*>(std::calloc(all.size, 1)));
    *buffer = spare.back();
    spare.pop_back();
    *size = *buffer != nullptr ? all.size : 0;
    *mostRecords = 0;
}

void CUPTIAPI takeBuffer(CUcontext, std::uint32_t, std::uint8_t* buffer, std::size_t size,
                         std::size_t validBytes)
{
    const std::lock_guard lock(buffers().mutex);
    buffers().filled.push_back({buffer, size, validBytes});
}

bool drainBuffers(std::size_t mostBytes,
                  const std::function<void(std::span<const CUpti_Activity* const>)>& use)
{
    Buffers& all = buffers();
    std::vector<Filled> taken;
    std::unique_lock lock(all.mutex);
    for (std::size_t bytes = 0; bytes < mostBytes && !all.filled.empty(); all.filled.pop_front())
        bytes += taken.emplace_back(all.filled.front()).validBytes;
    const bool more = !all.filled.empty();
    lock.unlock();

    std::vector<const CUpti_Activity*> records;
    for (const Filled& buffer : taken) {
        CUpti_Activity* record = nullptr;
        while (cuptiActivityGetNextRecord(buffer.data, buffer.validBytes, &record) == CUPTI_SUCCESS)
            records.push_back(record);
    }
    use(records);
    // Zeroed here, or CUPTI would do it on a thread that is being timed.
    for (const Filled& buffer : taken)
        std::memset(buffer.data, 0, buffer.size);

    lock.lock();
    for (const Filled& buffer : taken)
        all.spare[buffer.size].push_back(buffer.data);
    return more;
}

} // namespace kernels
