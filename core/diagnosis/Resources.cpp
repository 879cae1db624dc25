#include "core/diagnosis/Resources.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <queue>

namespace core {
namespace {

double volume(const std::array<std::uint32_t, 3>& sizes)
{
    return std::max(1.0, static_cast<double>(sizes[0]) * sizes[1] * sizes[2]);
}

double sharedBytesPerSm(const std::string& capability)
{
    const bool large = capability.starts_with("9.") || capability.starts_with("10.");
    return (large ? 228 : capability == "8.0" ? 164 : 100) * static_cast<double>(KiB);
}

/// Deals a resource's time equally among the operations that run on it at once.
class FairShares {
public:
    void start(Index index, const Operation& op, std::vector<float>& shares)
    {
        advance(op.start, shares);
        if (op.end > op.start)
            m_running.push({op.end, op.start, m_dealt, index});
    }

    void advance(Nanos to, std::vector<float>& shares)
    {
        while (!m_running.empty()) {
            const Running next = m_running.top();
            const Nanos until = std::min(to, next.end);
            m_dealt += static_cast<double>(until - m_now) / static_cast<double>(m_running.size());
            m_now = until;
            if (next.end > to)
                return;
            shares[next.index] = static_cast<float>((m_dealt - next.dealtBefore) /
                                                    static_cast<double>(next.end - next.start));
            m_running.pop();
        }
        m_now = to;
        m_dealt = 0;
    }

private:
    struct Running {
        Nanos end;
        Nanos start;
        double dealtBefore;
        Index index;

        bool operator<(const Running& other) const { return end > other.end; }
    };
    std::priority_queue<Running> m_running;
    Nanos m_now = 0;
    double m_dealt = 0; ///< to an operation that ran all along
};

} // namespace

Resources::Resources(const Trace& trace) : m_trace(trace), m_demands(trace.operations.size(), 1)
{
    std::map<std::uint32_t, Index> known;
    for (const Stream& stream : trace.streams) {
        const auto [found, isNew] = known.try_emplace(stream.key.device, m_devices.size());
        if (isNew)
            m_devices.push_back(trace.device(stream.key.device));
        m_deviceOf.push_back(found->second);
    }

    std::vector<FairShares> shares(count());
    for (Index i = 0; i < m_demands.size(); ++i)
        shares[of(trace.operations[i])].start(i, trace.operations[i], m_demands);
    for (FairShares& resource : shares)
        resource.advance(std::numeric_limits<Nanos>::max(), m_demands);
    for (Index i = 0; i < m_demands.size(); ++i) {
        const Operation& op = trace.operations[i];
        const auto sms = static_cast<float>(device(of(op)).multiprocessors.value_or(0));
        if (op.shape != none && sms > 0)
            m_demands[i] = std::min(m_demands[i],
                                    static_cast<float>(volume(trace.shapes[op.shape].grid)) / sms);
    }
}

Index Resources::of(const Operation& op) const
{
    using enum Engine;
    constexpr std::array engines{Compute, Uploads, Downloads, Other, Other};
    const Index gpu = m_deviceOf[op.stream];
    const bool oneEngine = op.kind == OperationKind::Download && m_devices[gpu].copyEngines == 1;
    return gpu * enginesPerGpu +
           static_cast<Index>(oneEngine ? Uploads : engines[static_cast<std::size_t>(op.kind)]);
}

double Resources::room(const Operation& kernel) const
{
    constexpr double registersPerSm = 65'536;
    constexpr double mostBlocksPerSm = 32;
    constexpr double threadsThatFillAnyGpu = 400'000;
    if (kernel.shape == none)
        return 0;
    const LaunchShape& shape = m_trace.shapes[kernel.shape];
    const Device& gpu = device(of(kernel));
    const double threads = volume(shape.block);
    const auto sms = static_cast<double>(gpu.multiprocessors.value_or(0));
    if (sms <= 0)
        return volume(shape.grid) * threads >= threadsThatFillAnyGpu ? 1 : 0;
    const double perSm =
        std::min({mostBlocksPerSm,
                  static_cast<double>(gpu.threadsPerMultiprocessor.value_or(2048)) / threads,
                  registersPerSm / (std::max(1U, shape.registers) * threads),
                  sharedBytesPerSm(gpu.computeCapability) / std::max(1U, shape.sharedBytes)});
    return volume(shape.grid) / (sms * std::max(1.0, std::floor(perSm)));
}

} // namespace core
