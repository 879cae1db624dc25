#pragma once

#include "core/base/Progress.h"
#include "core/diagnosis/HostSteps.h"
#include "core/diagnosis/Resources.h"
#include "core/diagnosis/StreamRules.h"
#include "core/diagnosis/Wait.h"
#include "core/trace/SpanSet.h"

namespace core {

/// A trace as a graph: who waited for whom. It refers to the trace, which must have operations.
struct Schedule {
    Schedule(const Trace& source, const Progress& progress);

    /// In a trace with no host calls: it started only when another stream's work had ended,
    /// although its engine was free.
    bool tookTurns(Index op) const;

    const Trace& trace;
    Index first; ///< the first operation after the program's start-up
    Span work;   ///< from its start to the last end
    Submissions submissions;
    Resources resources;
    StreamRules rules;
    std::vector<HostStep> steps; ///< by call
    std::vector<Wait> waits;     ///< by operation
    bool hasUnknownEvents = false;
};

} // namespace core
