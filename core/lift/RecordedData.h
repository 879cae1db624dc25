#pragma once
// From the places in buffers that a tracer noted to a Program's accesses.

#include "core/lift/Schedule.h"

namespace core {

/// Gives the trace its DataMap and its races. It does nothing to one that notes no allocation, has
/// lost records, or is too large.
void inferData(Trace& trace);

/// The Program must have its steps and tasks. The accesses' ids count in the order of the calls.
void liftData(const Schedule& schedule, const DataMap& data, Program& program);

} // namespace core
