#pragma once
// The host's side of lifting.

#include "core/lift/Schedule.h"

namespace core {

/// Makes a step of each call, with the same index. A call keeps its own time, and loses the time
/// for which it waited. The Program must have its tasks, and a blank step for each call.
void liftCalls(const Schedule& schedule, const std::vector<Profile>& gpus, Program& program);

/// Adds steps, on threads of their own, for the operations whose calls the trace lacks. One that
/// started as soon as it could is taken to have been submitted early, and any other just in time.
/// Where the GPU stood idle and the trace has no calls at all, the host is taken to have waited
/// for the GPU and then worked.
void inferSubmissions(const Schedule& schedule, const std::vector<Profile>& gpus, Program& program);

} // namespace core
