#pragma once
// Who waited for whom in a trace, judged by the engine's ordering rules. Where the trace does not
// say, as for an event that it does not name, the timing decides.

#include "core/base/Progress.h"
#include "core/engine/Sharing.h"
#include "core/lift/HostFunctions.h"
#include "core/lift/Tolerances.h"
#include "core/lift/Wait.h"
#include "core/trace/Meetings.h"
#include "core/trace/SpanSet.h"

namespace core {

/// What a host call did, and what it waited for.
struct CallFacts {
    /// The call that led to it: the one before in its thread, or another thread's that woke it.
    Index previous = none;
    Index submitted = none; ///< the first operation that it submitted
    Index signal = none;    ///< the start or the end of a thread that it is sure to follow
    Index awaited = none;   ///< the last to end of the operations that it had to wait for
    // The next five are those of the Step that it lifts to.
    Index stream = none;
    Index waitsFor = none;
    Await awaits = Await::Nothing;
    WaitKind waitKind = WaitKind::Promised;
    bool awaitsFirst : 1 = false;
    CallType type = CallType::Other;
    bool isNested : 1 = false;      ///< a driver call inside a runtime call
    bool isThrottled : 1 = false;   ///< slow, while the GPU was too far behind to start its work
    bool isSpinning : 1 = false;    ///< one of many queries in a row, which make a wait
    bool mayHaveWaited : 1 = false; ///< a lone query that found its work done
};

/// It refers to the trace, which must have operations. Linear to build.
struct Schedule {
    Schedule(const Trace& source, const Progress& progress);

    const Hardware& hardwareOf(const Operation& op) const
    {
        return gpus[gpuOf[op.stream]].hardware;
    }
    /// Numbers the units of all GPUs: `unitsPerGpu` for the first GPU, then those of the next.
    Index unitOf(const Operation& op) const
    {
        return gpuOf[op.stream] * unitsPerGpu +
               static_cast<Index>(core::unitOf(taskKindOf(op.kind), hardwareOf(op)));
    }

    /// For a collective, the last of its ranks' kernels to start; else the operation itself.
    Index lastToMeet(Index op) const
    {
        return meetingOf.empty() || meetingOf[op] == none ? op : meetings[meetingOf[op]].back();
    }

    /// The tasks of the host functions follow those of the operations.
    Index taskOfFunction(Index index) const
    {
        return static_cast<Index>(trace.operations.size()) + index;
    }

    /// How far an operation may seem to end after a call that waited for it. `usual` is for a
    /// measured trace. A prediction has only one clock.
    Nanos skew(Nanos usual = clockError) const
    {
        return trace.origin == Origin::Predicted ? 0 : usual + trace.resolution;
    }

    const Trace& trace;

    Submissions submissions;
    std::vector<CallType> types; ///< by name
    StreamRules rules;
    std::vector<Index> gpuOf; ///< by stream
    /// A prediction's own profiles. For other traces, only their devices and hardware are filled
    /// in.
    std::vector<Profile> gpus;
    std::vector<Grid> grids;                 ///< by shape
    std::vector<HostFunction> hostFunctions; ///< by call
    std::vector<CallFacts> calls;
    /// By call, for those whose wait ended with a host function and not with an operation: when.
    std::map<Index, Nanos> functionsAwaited;
    std::vector<Wait> waits; ///< by operation
    /// The operations whose graph has recorded edges, each with the list of those that it awaits.
    std::vector<std::pair<Index, Index>> nodes;
    Lists<Index> nodeEdges;
    std::vector<Meeting> meetings;
    std::vector<Index> meetingOf; ///< by operation; empty if there are no meetings
    bool hasUnknownEvents = false;
};

} // namespace core
