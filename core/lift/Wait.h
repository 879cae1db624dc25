#pragma once

#include "core/trace/Trace.h"

#include <algorithm>

namespace core {

/// What keeps an operation from starting.
enum class Hold : std::uint8_t {
    Host,          ///< it is not submitted yet
    Stream,        ///< earlier work in its stream
    Event,         ///< work that its stream was told to wait for
    DefaultStream, ///< the fence between the default stream and blocking streams
    CopyEngine,
    FullGpu,
    SharedQueue, ///< another stream's operation, itself waiting, in the same hardware queue
    IssueOrder,  ///< at an in-order engine: an earlier copy that waits, or a later kernel
    Unknown,
};

/// An operation is submitted, then becomes ready, then starts.
struct Wait {
    Index after = none; ///< the dependency that ended last
    Index rival = none; ///< what had the hardware; with no host call, the work before it
    /// What an event that the trace does not name most likely marked, be it the last to end or not.
    Index event = none;
    Hold dependency = Hold::Stream; ///< why it depends on `after`
    Hold hold = Hold::Unknown;      ///< the last thing that held it
    bool inBlockingCall : 1 = false;
    bool followsFunction : 1 = false; ///< a host function came between `after` and it
    bool inferred : 1 = false;        ///< `after` comes from the timing, as no event is named
    bool hasEdges : 1 = false;        ///< it is a graph's node, and the trace has its edges
    bool followsBacklog : 1 = false;  ///< work from before the trace was still in its stream

    /// The operation whose end, or start, let it go.
    Index blocker() const { return rival != none ? rival : hold == Hold::Host ? none : after; }
};

inline bool crossesLink(const Operation& op)
{
    return op.kind == OperationKind::Upload || op.kind == OperationKind::Download;
}

/// 0 for an upload, and 1 for a download.
inline std::size_t directionOf(const Operation& copy)
{
    return copy.kind == OperationKind::Download ? 1 : 0;
}

inline bool isMigration(const Trace& trace, const Operation& op)
{
    return trace.streams[op.stream].kind == StreamKind::Migrations;
}

/// When the GPU had it; empty if the trace lacks the call. A call that waits for its own operation
/// submits it on entry, and others on return.
inline std::optional<Nanos> submittedAt(const Trace& trace, const Operation& op, const Wait& wait)
{
    if (op.call == none)
        return std::nullopt;
    const HostCall& call = trace.calls[op.call];
    return std::min(wait.inBlockingCall ? call.start : call.end, op.start);
}

/// When its own work began. A kernel that is launched early, and a copy from host to host, are
/// recorded from before the end of what they wait for.
inline Nanos workStart(const Trace& trace, const Operation& op, const Wait& wait)
{
    if (wait.after == none || wait.inferred)
        return op.start;
    const Operation& before = trace.operations[wait.after];
    const bool isEarly = op.kind == OperationKind::Kernel && before.kind == OperationKind::Kernel &&
                         (before.stream == op.stream || (op.node != 0 && before.call == op.call));
    return (isEarly || isHostToHost(op)) && before.end >= op.start + trace.resolution
               ? std::min(before.end, op.end)
               : op.start;
}

/// When it was submitted and its dependencies had ended; 0 if neither is known.
inline Nanos readyAt(const Trace& trace, const Operation& op, const Wait& wait)
{
    const Nanos free = wait.after == none ? 0 : trace.operations[wait.after].end;
    return std::max(submittedAt(trace, op, wait).value_or(0), std::min(free, op.start));
}

} // namespace core
