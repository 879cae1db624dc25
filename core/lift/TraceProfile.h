#pragma once
// The Profile of the GPU and host that a trace was recorded on, as far as the trace shows it. These
// are a few figures for each GPU, such as its usual hand-over, and never one operation's own wait.

#include "core/lift/Schedule.h"

namespace core {

/// By GPU: a prediction's own profile, or else the device and its hardware, with nothing else.
std::vector<Profile> readHardware(const Trace& trace, const std::vector<Index>& gpuOf);

/// What is known of a GPU's link, and not merely assumed.
struct LinkKnowledge {
    bool pinnedRates = true; ///< if not, the profile has the fastest copy's rate
    bool sharing = true;     ///< if not, the directions do not slow each other in the profile
};

/// Fills in the profile's link from the GPU's copies, or else from the rates that it came with.
LinkKnowledge readLink(const Schedule& schedule, Index gpu, Profile& profile);

/// The usual cost of each kind of call and hand-over in the trace, and typical ones for the rest.
/// `tasks` are by operation, and tell which uploads were inlined.
Costs readCosts(const Schedule& schedule, const std::vector<Task>& tasks);

} // namespace core
