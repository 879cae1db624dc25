#pragma once

#include "core/diagnosis/StreamRules.h"

namespace core {

/// Many traces do not say on which stream an event was recorded. This finds the records that must
/// have been on the default stream, because the work after them waited for all the work before.
/// `rules` holds the events that the trace does name. Linear.
std::vector<EventUse> inferEventFences(const Trace& trace, const Submissions& submissions,
                                       const StreamRules& rules);

} // namespace core
