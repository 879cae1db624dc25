#pragma once

#include "core/lift/StreamRules.h"

namespace core {

/// A function that ran on the CPU in stream order, as with cudaLaunchHostFunc.
struct HostFunction {
    Index call = none;
    Index stream = none;
    Nanos start = 0;
    Nanos end = 0;
    Index range = none;
    bool isNode = false;   ///< of a graph; `call` and `stream` are then the launch's
    bool overlaps = false; ///< with one that ended earlier, so they did not share a thread
};

/// A trace gives a function's time as a range with its call's correlation id, or not at all. The
/// function is then taken to fill the pause before its stream's next operation, and its stream to
/// be that of the thread's last operation. Only a DataFlow tells of those in a graph. Linear.
std::vector<HostFunction> findHostFunctions(const Trace& trace, const Submissions& submissions,
                                            const std::vector<CallType>& types,
                                            const StreamRules& rules);

} // namespace core
