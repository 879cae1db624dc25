#include "core/workload/ResultCheck.h"

#include "core/base/Parallel.h"

#include <fmt/format.h>

#include <cmath>
#include <cstring>

namespace core {
namespace {

constexpr std::int64_t wordBytes = 4;

std::int64_t differingWords(std::span<const std::byte> a, std::span<const std::byte> b,
                            float tolerance)
{
    if (a.size() != b.size())
        throw std::logic_error("a run and its baseline have results of different sizes");
    return sumOverSlices(std::ssize(a) / wordBytes, [&](std::int64_t first, std::int64_t last) {
        const auto differ = [&](std::int64_t from, std::int64_t words) {
            return std::memcmp(a.data() + from * wordBytes, b.data() + from * wordBytes,
                               static_cast<std::size_t>(words * wordBytes)) != 0;
        };
        const auto tooFar = [&](std::int64_t i) {
            const float distance = reinterpret_cast<const float*>(a.data())[i] -
                                   reinterpret_cast<const float*>(b.data())[i];
            return tolerance == 0 ? differ(i, 1) : !(std::abs(distance) <= tolerance);
        };
        std::int64_t count = 0;
        if (differ(first, last - first)) {
            for (std::int64_t i = first; i < last; ++i)
                count += tooFar(i) ? 1 : 0;
        }
        return count;
    });
}

} // namespace

void ResultCheck::begin(const Workload& workload, const Settings& settings, const Results& baseline)
{
    m_baselineName = workload.baseline.name;
    m_tolerance = workload.tolerance;
    m_againstCpu = workload.check(settings, baseline);
    m_inspected = 0;
    m_differing = 0;
    m_expected.resize(baseline.buffers.size());
    for (std::size_t i = 0; i < m_expected.size(); ++i) {
        if (m_expected[i].size() != baseline.buffers[i].size())
            m_expected[i] = std::vector<std::byte>();
        m_expected[i].assign(baseline.buffers[i].begin(), baseline.buffers[i].end());
    }
}

void ResultCheck::inspect(const Results& results)
{
    std::int64_t differing = 0;
    for (std::size_t i = 0; i < m_expected.size(); ++i)
        differing += differingWords(m_expected[i], results.buffers.at(i), m_tolerance);
    m_differing = std::max(m_differing, differing);
    ++m_inspected;
}

Verdict ResultCheck::verdict() const
{
    if (m_inspected == 0)
        return {false, "No repetition was checked."};
    if (!m_againstCpu.correct)
        return m_againstCpu;
    const std::string all = formatCount(heldBytes() / wordBytes);
    if (m_differing > 0) {
        return {false, fmt::format("{} of {} values differ from the baseline's ({}).",
                                   formatCount(m_differing), all, m_baselineName)};
    }
    return {true, fmt::format("All {} values equal the baseline's{}. {}", all,
                              m_tolerance > 0 ? fmt::format(" within {}", m_tolerance) : "",
                              m_againstCpu.detail)};
}

std::int64_t ResultCheck::heldBytes() const
{
    std::int64_t bytes = 0;
    for (const auto& buffer : m_expected)
        bytes += std::ssize(buffer);
    return bytes;
}

} // namespace core
