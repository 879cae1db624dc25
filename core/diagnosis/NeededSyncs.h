#pragma once

#include "core/diagnosis/HostSteps.h"

namespace core {

/// Takes the cause from syncs that the work around them seems to need: those where one stream
/// forks into several or several join, and those between rounds that overlap within themselves.
/// A trace does not show data flow, so replaying without these would promise false gains.
void excuseNeededSyncs(const Trace& trace, const Submissions& submissions,
                       std::vector<HostStep>& steps);

} // namespace core
