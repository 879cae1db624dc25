#pragma once

#include "core/diagnosis/Submissions.h"

namespace core {

/// A cudaEventRecord or a cudaStreamWaitEvent.
struct EventUse {
    Index call = none;
    Index stream = none;
    Index event = none; ///< numbered from 0; `none` if the trace does not name it
    bool records = false;
    bool isFence =
        false; ///< by the timing, it was on the default stream of the context of `stream`
};

/// What ties a trace's streams to each other.
struct StreamRules {
    StreamRules(const Trace& trace, const Submissions& submissions);

    std::vector<Index> contexts; ///< by stream, numbered from 0
    /// By stream. One of unknown kind counts as blocking unless it was seen to pass the fence.
    std::vector<StreamKind> kinds;
    std::vector<EventUse> eventUses; ///< by call
    Index eventCount = 0;
};

/// By operation, the stream that it would be in had the program named one. A default-stream
/// operation between other streams' work joins its neighbours; all others stay.
std::vector<Index> homeStreams(const Trace& trace, const Submissions& submissions);

} // namespace core
