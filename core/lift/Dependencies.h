#pragma once

#include "core/lift/Schedule.h"

namespace core {

/// Goes through the calls in order, and fills in the schedule's facts of calls and each operation's
/// dependency. Returns, by operation, whether its stream may have waited for an event that the
/// trace does not name. Linear.
std::vector<bool> findDependencies(Schedule& schedule);

} // namespace core
