#pragma once
// A profile in words, for the device panel and the `device` command alike.

#include "core/engine/Profile.h"
#include "core/trace/Capabilities.h"

namespace core {

/// Which pairs of operations overlap, with how much faster a pair is than its two in turn.
std::vector<Capability> pairGains(const Profile& profile);
/// The link's speeds and the fixed costs, with tracing off.
std::vector<Attribute> profileFigures(const Profile& profile);
std::string describeProfile(const Profile& profile);

} // namespace core
