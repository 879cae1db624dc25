#pragma once

#include "core/lift/StreamRules.h"

namespace core {

/// Many traces do not say on which stream an event was recorded. This finds the records that must
/// have been on the default stream, because the work after them waited for all the work before.
/// Each result names a stream that was fenced. `rules` holds what the trace does name. Linear.
std::vector<SyncUse> inferEventFences(const Trace& trace, const Submissions& submissions,
                                      const std::vector<CallType>& types, const StreamRules& rules);

} // namespace core
