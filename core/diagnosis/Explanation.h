#pragma once

// Waits in plain sentences.

#include "core/lift/Wait.h"

namespace core {

/// For an operation that the host held: the call that took longest while the GPU could have had
/// it. `none` if the host spent more time in its own code.
Index delayingCall(const Trace& trace, Index op, const Wait& wait);

/// Why the operation did not start sooner.
std::string explainWait(const Trace& trace, Index op, const Wait& wait);
/// Why it had not started at `time`.
std::string explainIdle(const Trace& trace, Index op, const Wait& wait, Nanos time);

} // namespace core
