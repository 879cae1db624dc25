#pragma once

#include "core/trace/Trace.h"

namespace core {

/// One trace of processes that ran at the same time and were recorded each by itself, such as the
/// ranks of a job. Their collectives, if they have any, align their clocks. There must be at least
/// one.
Trace mergeTraces(std::vector<Trace> parts);

} // namespace core
