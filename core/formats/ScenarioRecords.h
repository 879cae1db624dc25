#pragma once
// Races, and what ties a trace to its scenario, as JSON. Both name bars by their places in the
// trace's lists.

#include "core/input/Fields.h"
#include "core/records/Json.h"
#include "core/trace/Reruns.h"
#include "core/trace/Trace.h"

namespace core {

Json toJson(Record bar);
Record barFrom(const Fields& fields);
Json toJson(const Race& race);
Race raceFrom(const Fields& fields);
Json toJson(const Reruns& reruns);
/// An array.
Json toJson(const std::vector<Tried>& cures);
std::vector<Tried> curesFrom(const Fields& record);
Reruns rerunsFrom(const Fields& fields);
Json toJson(const ScenarioMap& map);
ScenarioMap scenarioMapFrom(const Fields& fields);

/// Drops what refers to bars that the trace lacks, as one that was cut short does.
void dropDangling(Trace& trace);

} // namespace core
