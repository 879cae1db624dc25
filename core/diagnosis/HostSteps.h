#pragma once

#include "core/diagnosis/CallType.h"
#include "core/diagnosis/Cause.h"
#include "core/diagnosis/Submissions.h"
#include "core/diagnosis/Tolerances.h"

namespace core {

/// What a submitting call takes when nothing holds it up, under a tracer.
inline constexpr Nanos briskCall = 5'000;

/// What a host call did, and what it waited for.
struct HostStep {
    Index previous = none; ///< the call that led to it
    Index work = none;     ///< the first operation that it submitted
    Index awaited = none;  ///< the operation that had to end before it could return
    CallType type = CallType::Other;
    std::optional<Cause> cause{}; ///< the finding that it belongs to, if it turns out to cost time
    bool awaitsAll : 1 = false;   ///< it waits for all work on the GPU of `awaited`
    bool throttled : 1 = false;   ///< it was slow only because the GPU's queue was full
};

/// One for each call. Those that returned before `from` get no cause.
std::vector<HostStep> readHostSteps(const Trace& trace, const Submissions& submissions, Nanos from);

bool isPageable(const Operation& op);

} // namespace core
