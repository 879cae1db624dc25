#pragma once

#include "core/engine/Profile.h"

namespace core {

/// An estimated profile for each GPU in what NVIDIA's deviceQuery sample printed, from CUDA 4 on.
/// Its `assumed` lists what the text did not say. Throws an Error if the text describes no GPU.
std::vector<Profile> profilesFromDeviceQuery(std::string_view text);

} // namespace core
