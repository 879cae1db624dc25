#include "core/phases/Landmarks.h"

#include "core/trace/CallType.h"

#include <set>

namespace core {

std::vector<Index> contextCreations(const Trace& trace)
{
    constexpr Nanos quickestCreation = 20'000'000;
    constexpr Index searched = 1000;
    std::vector<Index> creations;
    std::vector<bool> isUsed(trace.streams.size());
    std::set<StreamKey> contexts;
    for (const Operation& op : trace.operations) {
        if (isUsed[op.stream] || op.call == none)
            continue;
        isUsed[op.stream] = true;
        const StreamKey& key = trace.streams[op.stream].key;
        if (!contexts.insert({key.process, key.device, key.context}).second || contexts.size() == 1)
            continue;
        Index longest = none;
        Nanos longestTime = quickestCreation;
        for (Index call = op.call - std::min(op.call, searched); call <= op.call; ++call) {
            const HostCall& made = trace.calls[call];
            const Nanos time = std::min(made.end, op.start) - made.start;
            if (time < longestTime || trace.threads[made.thread].process != key.process ||
                std::ranges::count(creations, call) > 0)
                continue;
            const CallType type = callType(trace.names[made.name]);
            if (call == op.call || type == CallType::Other || type == CallType::Allocation ||
                type == CallType::Free) {
                longest = call;
                longestTime = time;
            }
        }
        if (longest != none)
            creations.push_back(longest);
    }
    std::ranges::sort(creations);
    return creations;
}

std::vector<Index> rangeFamilies(const Trace& trace)
{
    std::vector<Index> families(trace.names.size(), none);
    std::vector<bool> isKnown(trace.names.size());
    std::map<std::string, Index> numbers;
    for (const HostCall& range : trace.ranges) {
        // One with a correlation id is a host function.
        if (isKnown[range.name] || range.correlation != 0)
            continue;
        isKnown[range.name] = true;
        std::string name = trace.names[range.name];
        const bool isLibrarys = std::ranges::any_of(
            std::array{"cub::", "thrust::", "aten::", "nccl", "cublas", "cudnn", "MPI_"},
            [&](const char* start) { return name.starts_with(start); });
        std::erase_if(name, [](char letter) { return letter >= '0' && letter <= '9'; });
        if (!isLibrarys)
            families[range.name] = numbers.try_emplace(name, numbers.size()).first->second;
    }
    return families;
}

bool isProfilerStep(std::string_view rangeName)
{
    return rangeName.starts_with("ProfilerStep");
}

Submitted::Submitted(const Trace& trace)
    : m_trace(trace),
      m_firstCallFrom(trace.operations.size() + 1, static_cast<Index>(trace.calls.size())),
      m_callsBefore(trace.operations.size() + 1)
{
    const std::vector<Operation>& ops = trace.operations;
    for (std::size_t i = 0; i < ops.size(); ++i)
        m_callsBefore[i + 1] =
            std::max(m_callsBefore[i], ops[i].call == none ? 0 : ops[i].call + 1);
    for (std::size_t i = ops.size(); i-- > 0;)
        m_firstCallFrom[i] = std::min(m_firstCallFrom[i + 1], ops[i].call);
}

Indices Submitted::within(Span span) const
{
    const Indices calls = startingIn(m_trace.calls, span);
    // Both lists rise, so each end is a bisection.
    const auto first = std::ranges::upper_bound(m_callsBefore, calls.first) - m_callsBefore.begin();
    const auto last =
        std::ranges::lower_bound(m_firstCallFrom, calls.last) - m_firstCallFrom.begin();
    return first > last ? Indices()
                        : Indices{static_cast<Index>(first - 1), static_cast<Index>(last)};
}

bool Submitted::divides(Index op) const
{
    return m_callsBefore[op] <= m_firstCallFrom[op];
}

std::vector<NamedPart> namedParts(const Trace& trace, const Submitted& submitted,
                                  const std::vector<Index>& families)
{
    std::vector<Index> uses(trace.names.size());
    for (const HostCall& range : trace.ranges) {
        if (families[range.name] != none)
            ++uses[families[range.name]];
    }
    std::vector<NamedPart> parts;
    Nanos coveredUntil = 0;
    for (const HostCall& range : trace.ranges) {
        if (families[range.name] == none || range.start < coveredUntil)
            continue;
        const Indices operations = submitted.within({range.start, range.end});
        if (operations.empty() || operations.size() == trace.operations.size())
            continue;
        coveredUntil = range.end;
        // XLA's own ranges have their details after ":#".
        if (uses[families[range.name]] <= 2 && !isProfilerStep(trace.names[range.name]) &&
            trace.names[range.name].find(":#") == std::string::npos)
            parts.push_back({operations, range.name});
    }
    return parts;
}

} // namespace core
