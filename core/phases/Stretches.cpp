#include "core/phases/Stretches.h"

#include "core/trace/CallType.h"

#include <utility>

namespace core {
namespace {

Signature mixed(Signature value)
{
    value = (value + 1) * 0x9E3779B97F4A7C15;
    return (value ^ (value >> 29U)) * 0xBF58476D1CE4E5B9;
}

class StretchFinder {
public:
    StretchFinder(const Trace& trace, const Submitted& submitted,
                  const std::vector<NamedPart>& named)
        : m_trace(trace),
          m_submitted(submitted),
          m_types(callTypes(trace)),
          m_creations(contextCreations(trace)),
          m_tokenSeenIn(2 * tokenCount(trace), none),
          m_kernelSeenIn(tokenCount(trace), none),
          m_streamSeenIn(trace.streams.size(), none)
    {
        for (const std::string& name : trace.names)
            m_isTimer.push_back(name.find("EventElapsedTime") != name.npos);
        for (const NamedPart& part : named)
            m_namedEdges.insert(m_namedEdges.end(), {part.operations.first, part.operations.last});
        std::ranges::sort(m_namedEdges);
        for (const HostCall& range : trace.ranges) {
            if (isProfilerStep(trace.names[range.name]))
                m_steps = {m_steps.end == 0 ? range.start : m_steps.start, range.end};
        }
        m_profiled = submitted.within(m_steps);
    }

    std::vector<Stretch> find() &&
    {
        // Pages that stay untouched cost nothing, and growing would copy them all.
        m_stretches.reserve(m_trace.operations.size());
        for (const Index index : indicesOf(m_trace.operations).all()) {
            const Operation& op = m_trace.operations[index];
            const std::optional<Boundary> boundary =
                index == 0 ? Boundary() : boundaryBefore(index);
            if (boundary) {
                finishStretch();
                m_stretches.push_back({{index, index}, *boundary, {op.start, op.end}});
            }
            add(op);
        }
        finishStretch();
        return std::move(m_stretches);
    }

private:
    bool isOnDefault(const Operation& op) const
    {
        return m_trace.streams[op.stream].kind == StreamKind::Default;
    }

    std::optional<Boundary> boundaryBefore(Index index) const
    {
        const Operation& op = m_trace.operations[index];
        const Nanos drained = m_stretches.back().span.end;
        if (op.start + m_trace.resolution <= drained || !m_submitted.divides(index))
            return std::nullopt;
        Boundary boundary{.pause = std::max<Nanos>(0, op.start - drained)};
        boundary.switchesStreams = isOnDefault(op) != isOnDefault(m_trace.operations[index - 1]);
        boundary.isNamed = std::ranges::binary_search(m_namedEdges, index);
        boundary.isInStep = index > m_profiled.first && index < m_profiled.last;
        if (op.call != none && m_lastCall != none)
            readCalls({m_lastCall, m_submitted.firstCallFrom(index) + 1}, {drained, op.start},
                      boundary);
        const bool isBoundary = boundary.isJoin || boundary.isContext || boundary.switchesStreams ||
                                boundary.isNamed || boundary.pause >= shortestPause;
        return isBoundary ? std::optional(boundary) : std::nullopt;
    }

    /// The first of the calls submitted the work before the boundary, and the last the work after
    /// it.
    void readCalls(Indices calls, Span idle, Boundary& boundary) const
    {
        using enum CallType;
        // The GPU's clock only approximates the host's, and a pageable upload returns early.
        constexpr Nanos tolerance = 200'000;
        Nanos allocating = 0;
        bool frees = false;
        bool loads = false;
        for (const Index index : calls.all()) {
            const HostCall& call = m_trace.calls[index];
            const CallType type = m_types[call.name];
            const Nanos whileIdle =
                std::max<Nanos>(0, std::min(call.end, idle.end) - std::max(call.start, idle.start));
            const bool waits =
                type == Sync || type == DeviceSync || (type == BlockingCopy && m_lastReachesHost);
            boundary.isJoin |= waits && index + 1 < calls.last &&
                               call.end + tolerance >= idle.start && call.start <= idle.end;
            boundary.hasTimer |= m_isTimer[call.name];
            boundary.isContext |=
                whileIdle > shortestPause && std::ranges::binary_search(m_creations, index);
            boundary.loading += type == Load || type == Launch ? whileIdle : 0;
            allocating += type == Allocation || type == Free ? whileIdle : 0;
            frees |= type == Free;
            loads |= type == Load;
        }
        boundary.once = loads ? boundary.pause : frees ? 0 : std::min(boundary.pause, allocating);
        boundary.isJoin |= boundary.hasTimer;
        // Amid work that the host did not wait for, an allocation is a fault and no new beginning.
        boundary.loading =
            std::min(boundary.pause, boundary.loading + (boundary.isJoin ? 0 : allocating));
    }

    void add(const Operation& op)
    {
        Stretch& stretch = m_stretches.back();
        const auto number = static_cast<Index>(m_stretches.size());
        const auto isNew = [number](Index& seenIn) {
            return std::exchange(seenIn, number) != number;
        };
        ++stretch.operations.last;
        stretch.span.end = std::max(stretch.span.end, op.end);
        stretch.busy += static_cast<double>(op.end - op.start);
        // Pages move by themselves, in any number of pieces, so they say nothing of the program.
        if (m_trace.streams[op.stream].kind == StreamKind::Migrations)
            return;
        stretch.downloads |= op.kind == OperationKind::Download;
        if (op.kind == OperationKind::Kernel && m_kernelSeenIn[tokenOf(op)] == none)
            stretch.boundary.once = stretch.boundary.pause;
        const Index token = 2 * tokenOf(op) + (isOnDefault(op) ? 1 : 0);
        if (isNew(m_tokenSeenIn[token])) {
            const double block = op.shape == none ? 0 : m_trace.shapes[op.shape].threads();
            stretch.signature += mixed(mixed(token) + std::hash<double>()(block));
        }
        stretch.usesPageable |= op.bytes >= 64 * KiB && isPageable(op);
        if (op.kind == OperationKind::Kernel && isNew(m_kernelSeenIn[tokenOf(op)]))
            stretch.kernels += mixed(tokenOf(op));
        m_streams += isNew(m_streamSeenIn[op.stream]) ? 1U : 0U;
        if (op.call == none)
            return;
        if (m_lastCall == none || op.call > m_lastCall) {
            m_lastCall = op.call;
            stretch.usesGraphs |= m_types[m_trace.calls[op.call].name] == CallType::GraphLaunch;
            m_lastReachesHost =
                op.kind == OperationKind::Upload || op.kind == OperationKind::Download;
        }
        if (op.kind == OperationKind::Upload)
            m_lastUpload = std::max(m_lastUpload, op.call);
        else if (op.kind == OperationKind::Kernel)
            m_firstKernel = std::min(m_firstKernel, op.call);
    }

    void finishStretch()
    {
        if (!m_stretches.empty()) {
            Stretch& stretch = m_stretches.back();
            stretch.isDepthFirst = m_streams > 1 && m_firstKernel < m_lastUpload;
            Signature way = m_streams;
            for (const bool trait :
                 {stretch.isDepthFirst, stretch.usesGraphs, stretch.usesPageable})
                way = 2 * way + (trait ? 1 : 0);
            stretch.signature = m_streams == 0 ? 0 : mixed(stretch.signature + way);
        }
        m_streams = m_lastUpload = 0;
        m_firstKernel = none;
    }

    const Trace& m_trace;
    const Submitted& m_submitted;
    std::vector<CallType> m_types; ///< by name
    std::vector<bool> m_isTimer;   ///< by name
    std::vector<Index> m_creations;
    std::vector<Index> m_namedEdges; ///< operations
    Span m_steps;
    Indices m_profiled; ///< the operations of the profiler's steps
    std::vector<Stretch> m_stretches;
    Index m_lastCall = none;        ///< that submitted any operation so far
    bool m_lastReachesHost = false; ///< else even `cudaMemcpy` returns without waiting
    // Each holds the number of the last stretch that had it.
    std::vector<Index> m_tokenSeenIn;
    std::vector<Index> m_kernelSeenIn;
    std::vector<Index> m_streamSeenIn;
    // Of the stretch under way.
    Index m_streams = 0;
    Index m_lastUpload = 0;     ///< a call
    Index m_firstKernel = none; ///< a call
};

} // namespace

std::vector<Stretch> findStretches(const Trace& trace, const Submitted& submitted,
                                   const std::vector<NamedPart>& named)
{
    return StretchFinder(trace, submitted, named).find();
}

} // namespace core
