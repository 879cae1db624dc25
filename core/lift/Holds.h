#pragma once

#include "core/lift/Schedule.h"

namespace core {

/// Given each operation's dependency, finds what held it last and what had its hardware.
/// `mayAwaitEvent` is by operation: whether its stream may have waited for an event that the trace
/// does not name. Linear.
void findHolds(Schedule& schedule, const std::vector<bool>& mayAwaitEvent);

} // namespace core
