#pragma once
// The Profile of the GPU and host that a trace was recorded on, as far as the trace shows it. These
// are a few figures for each GPU, such as its usual hand-over, and never one operation's own wait.

#include "core/lift/Schedule.h"

namespace core {

/// By GPU: a prediction's own profile, or else the device and its hardware, with nothing else.
std::vector<Profile> readHardware(const Trace& trace, const std::vector<Index>& gpuOf);

/// The usual cost of each kind of call and hand-over in the trace, and typical ones for the rest.
/// `tasks` are by operation, and tell which uploads were inlined.
Costs readCosts(const Schedule& schedule, const std::vector<Task>& tasks);

} // namespace core
