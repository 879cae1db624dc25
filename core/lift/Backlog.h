#pragma once
// The work that a trace's host has submitted up to some call, with the times at which it ended.

#include "core/engine/Ordering.h"
#include "core/lift/Schedule.h"

namespace core {

/// The engine's ordering rules, on measured times.
struct Endings {
    struct Point {
        Nanos time = std::numeric_limits<Nanos>::min() / 4;
        Index op = none; ///< what ended then; for a host function, the operation before it
        Tie tie = Tie::Stream;
    };

    static Point join(Point own, Point other, Tie why)
    {
        return other.time > own.time ? Point{other.time, other.op, why} : own;
    }
};
using Ending = Endings::Point;

class Backlog {
public:
    explicit Backlog(const Schedule& schedule);

    /// Adds an operation with its graph's edges, and returns what it had to wait for.
    Ending add(Index index, std::span<const Index> edges);
    Ordering<Endings>& ordering() { return m_ordering; }

    /// The last to end of all that this thread's process has submitted, or `none`.
    Index endsLast(Index thread) const { return m_endsLast[m_processOfThread[thread]]; }
    /// The same, of what had ended when the call returned. Many files do not say which stream or
    /// event a sync is for, but this does.
    Index lastEndedBy(Index call) const;
    /// If the stream's queue was full when the call was made, the operation whose end made room.
    Index madeRoom(Index stream, const HostCall& call);

private:
    struct Pending {
        std::vector<Index> ops{};
        std::size_t ended = 0; ///< by the last call that asked
    };

    const Trace& m_trace;
    Nanos m_skew;
    Endings m_endings;
    Ordering<Endings> m_ordering;
    std::vector<Index> m_processOfThread;
    std::vector<Index> m_processOfStream;
    std::vector<Index> m_endsLast;  ///< by process
    std::vector<Pending> m_pending; ///< by stream
};

} // namespace core
