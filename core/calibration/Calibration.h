#pragma once

#include "core/engine/Profile.h"
#include "core/trace/Trace.h"

namespace core {

/// Makes a profile from the measured runs of `calibrationProbes`, each titled with its `pair`.
/// The link's curves are read off the copies. The kernels' rates are fitted to the kernels that ran
/// alone, and to zero-copy runs that kept the link busy. The fixed costs are then fitted, traced
/// and untraced apart, so that the simulator gives the probes' own times.
Profile fitProfile(const Device& device, const std::vector<Trace>& probes);

} // namespace core
