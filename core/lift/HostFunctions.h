#pragma once

#include "core/lift/StreamRules.h"

namespace core {

/// A function that ran on the CPU in stream order, as with cudaLaunchHostFunc.
struct HostFunction {
    Index call = none;
    Index stream = none;
    Nanos start = 0;
    Nanos end = 0;
};

/// A trace gives a function's time as a range with its call's correlation id, or not at all. The
/// function is then taken to fill the pause before its stream's next operation, and its stream to
/// be that of the thread's last operation. Linear.
std::vector<HostFunction> findHostFunctions(const Trace& trace, const Submissions& submissions,
                                            const std::vector<CallType>& types,
                                            const StreamRules& rules);

} // namespace core
