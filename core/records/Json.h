#pragma once

// The JSON form of the small records that traces, reports and the worker's messages share.

#include "core/trace/Device.h"
#include "core/trace/RunInfo.h"

#include <nlohmann/json_fwd.hpp>

namespace core {

class Fields;
using Json = nlohmann::ordered_json;

Json toJson(const Device& device);
Json toJson(const Settings& settings);
Json toJson(const RunInfo& run);

Device deviceFrom(const Fields& fields);
Settings settingsFrom(const Fields& fields);
RunInfo runFrom(const Fields& fields);

/// One line with its line break: "type", then the fields.
std::string recordLine(std::string_view type, const Json& fields);
/// Bytes that are not UTF-8 become U+FFFD. An indent of -1 gives one line.
std::string jsonText(const Json& value, int indent = -1);

} // namespace core
