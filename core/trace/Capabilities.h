#pragma once

// A GPU's facts in words, for the device panel and the `device` command alike.

#include "core/trace/Device.h"

namespace core {

struct Capability {
    std::string pair;   ///< "Copy and kernel"
    std::string answer; ///< "yes"
    std::string reason;
};

/// What can run at the same time on this GPU, going by what it reports.
std::vector<Capability> whatCanOverlap(const Device& device);

/// "Compute 9.0 · 132 SMs · PCIe 5 ×16", without the parts that are unknown.
std::string deviceOutline(const Device& device);

/// Every reported attribute, those that bear on overlap first.
std::vector<Attribute> allAttributes(const Device& device);

/// All of the above as plain text.
std::string describeDevice(const Device& device);

} // namespace core
