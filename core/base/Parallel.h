#pragma once

#include <algorithm>
#include <cstdint>
#include <future>
#include <thread>
#include <vector>

namespace core {

/// For std::async: a thread of its own for work on this many records, if that is enough to repay
/// one.
inline std::launch policyFor(std::size_t records)
{
    return records >= 1U << 15U ? std::launch::async : std::launch::deferred;
}

/// Calls `part(first, last)` on slices of [0, count), on several threads when there is enough to
/// share, and adds up what the calls return.
template <typename Part>
std::int64_t sumOverSlices(std::int64_t count, const Part& part)
{
    constexpr std::int64_t leastPerThread = 1 << 18;
    const std::int64_t cores = std::clamp(std::thread::hardware_concurrency(), 1U, 8U);
    const std::int64_t slices = std::clamp<std::int64_t>(count / leastPerThread, 1, cores);
    std::vector<std::future<std::int64_t>> others;
    for (std::int64_t i = 1; i < slices; ++i) {
        others.push_back(
            std::async(std::launch::async, part, count * i / slices, count * (i + 1) / slices));
    }
    std::int64_t sum = part(0, count / slices);
    for (auto& other : others)
        sum += other.get();
    return sum;
}

} // namespace core
