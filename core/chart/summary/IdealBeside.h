#pragma once
// The same program on the blackboard's version of its GPU, and where the real one loses time to it.

#include "core/base/Progress.h"
#include "core/trace/Trace.h"

namespace core {

struct IdealAccount {
    std::shared_ptr<const Trace> trace;
    Nanos span = 0;
    Nanos baseline = 0; ///< on the ideal GPU too; 0 if there is none

    // Each is what the model gains once that is taken away as well, in this order. With `span` they
    // add up to the real span. One can be negative, as when a real kernel starts in another's tail.
    Nanos link = 0;
    Nanos calls = 0;
    Nanos tails = 0;
    Nanos unexplained = 0;

    /// Two sentences. `baselineName` is "1 stream".
    std::string describe(const std::string& baselineName) const;
};

/// Whether the trace has GPU work, and is not of an ideal GPU already.
bool hasIdealAccount(const Trace& trace);

/// It costs a lift and four simulations, and for a baseline a lift and one more.
IdealAccount idealAccount(const Trace& trace, const Progress& progress = {});

} // namespace core
