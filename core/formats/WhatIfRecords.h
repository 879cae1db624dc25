#pragma once
// A list of edits and what came of it, as JSON: in a trace's file, and in the report.

#include "core/records/Json.h"
#include "core/whatif/Worth.h"

namespace core {

class Fields;

Json toJson(const Change& change);
/// Throws an Error if this release does not know the edit.
Change changeFrom(const Fields& fields);

Json toJson(const WhatIfInfo& info);
WhatIfInfo whatIfFrom(const Fields& fields);
/// Empty if there is no edit.
std::string whatIfText(const WhatIfInfo& info);

Json toJson(const std::vector<Worth>& ranking);
std::string worthText(const std::vector<Worth>& ranking);

} // namespace core
