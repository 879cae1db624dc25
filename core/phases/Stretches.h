#pragma once
// The first step toward phases: cuts the GPU's work at every place where a phase could end.

#include "core/phases/Landmarks.h"

namespace core {

/// A shorter time with no GPU work is never what parts two phases.
inline constexpr Nanos shortestPause = 1'000'000;

/// What lies between two operations, where the GPU has finished all that came before.
struct Boundary {
    Nanos pause = 0;   ///< how long the GPU idled
    Nanos loading = 0; ///< of that, in calls that loaded kernels or that would not end a phase
    /// Of the pause, what a second run of this work would not have: all of it before a kernel that
    /// is new or loaded there, and else what went to allocating memory that is kept.
    Nanos once = 0;
    bool isJoin : 1 = false;          ///< the host waited for the GPU
    bool hasTimer : 1 = false;        ///< it read the time between two events
    bool isNamed : 1 = false;         ///< a named part starts or ends here
    bool isContext : 1 = false;       ///< it made a context
    bool isInStep : 1 = false;        ///< amid the profiler's steps
    bool switchesStreams : 1 = false; ///< from the default stream to others, or back

    Nanos ownPause() const { return pause - loading; }
};

using Signature = std::uint64_t;

/// The work from one boundary to the next.
struct Stretch {
    Indices operations{};
    Boundary boundary{}; ///< before it
    Span span{};
    double busy = 0; ///< the sum of its operations' times
    /// Equal for stretches with the same kinds and names of work, however often each comes, that do
    /// it in the same way: streams, order, memory, graphs and block sizes.
    Signature signature = 0;
    Signature kernels = 0;  ///< the same of the kernels' names alone; 0 if it has none
    bool downloads = false; ///< by the program's own call, and no migration
    bool usesGraphs = false;
    bool usesPageable = false;
    bool isDepthFirst = false; ///< on several streams, a kernel was issued before the last upload

    bool onlyPrepares() const { return kernels == 0 && !downloads; }
};

/// Numbers each kind of copy and each name of a kernel, from 0 to `tokenCount`.
inline Index tokenOf(const Operation& op)
{
    return op.name == none ? static_cast<Index>(op.kind)
                           : static_cast<Index>(operationNames.names.size()) + op.name;
}

inline std::size_t tokenCount(const Trace& trace)
{
    return operationNames.names.size() + trace.names.size();
}

/// The trace must have operations.
std::vector<Stretch> findStretches(const Trace& trace, const Submitted& submitted,
                                   const std::vector<NamedPart>& named);

} // namespace core
