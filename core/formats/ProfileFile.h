#pragma once
// A device profile as one JSON object. docs/formats.md lists its keys.

#include "core/engine/Profile.h"
#include "core/records/Json.h"

namespace core {

inline constexpr std::int64_t largestProfileFile = MiB;

Json toJson(const Profile& profile);
/// Throws an Error that names the key at fault. What it returns is safe to simulate.
Profile profileFrom(const Fields& fields);
/// The same for the profile in a predicted trace. If that was inferred from another trace, it lacks
/// the rates that the built-in workloads need.
Profile modelFrom(const Fields& fields);

std::string profileText(const Profile& profile);
Profile parseProfile(std::string_view text);

} // namespace core
