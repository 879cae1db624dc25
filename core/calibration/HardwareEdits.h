#pragma once
// What if the GPU were another? The knobs are parameters, like a workload's.

#include "core/engine/Profile.h"
#include "core/workload/Parameter.h"

namespace core {

const std::vector<Parameter>& hardwareParameters();
/// Throws an Error that lists the keys if there is no such knob.
const Parameter& hardwareParameter(std::string_view key);
Settings hardwareSettings(const Profile& profile);

/// The profile with these knobs set. If that changes any, it is an estimate from then on.
Profile withHardware(Profile profile, const Settings& changes);

/// Sets the speed of a long upload, in bytes per nanosecond, and all else on the link in
/// proportion. A copy's fixed cost and the CPU's staging stay.
void setLinkSpeed(Profile& profile, double speed);

} // namespace core
