#pragma once

// What the commands print. Scripts rely on the JSON fields: add to them, and never change one.

#include "core/analysis/Summary.h"

namespace core {

std::string reportText(const Trace& trace, const std::vector<Activity>& activities,
                       const Summary& summary);
std::string reportJson(const Trace& trace, const std::vector<Activity>& activities,
                       const Summary& summary, const Comparison& with);

std::string workloadsText();
std::string workloadsJson();
std::string devicesJson(const std::vector<Device>& devices);

} // namespace core
