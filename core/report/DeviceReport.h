#pragma once
// What `device` prints. Scripts rely on the JSON fields: add to them, and never change one.

#include "core/engine/Profile.h"
#include "core/trace/Readiness.h"

namespace core {

struct DeviceReport {
    Device device;
    std::shared_ptr<const Profile> profile{};
    std::vector<Check> checks{};
};

std::string devicesText(const std::vector<DeviceReport>& reports);
std::string devicesJson(const std::vector<DeviceReport>& reports);

} // namespace core
