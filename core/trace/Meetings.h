#pragma once
// A collective is a rendezvous. Each rank's kernel waits until the last one has started, and then
// they end together. No trace says which kernels belong together, so that is read from their ends.

#include "core/trace/Trace.h"

namespace core {

/// The operations of one collective, on two or more ranks, by start.
using Meeting = std::vector<Index>;

/// By end. The ranks' clocks must agree. O(n log n) in the collectives.
std::vector<Meeting> findMeetings(const Trace& trace);

/// The ends of a rank's collectives on its own clock, by the kernel's name.
using CollectiveEnds = std::map<std::string, std::vector<Nanos>>;
CollectiveEnds collectiveEnds(const Trace& rank);

/// What to add to the clock of `rank`, for its collectives to end with those of `first`. It is 0 if
/// they do so already, or if no offset makes them.
Nanos clockOffset(const CollectiveEnds& first, const CollectiveEnds& rank);

/// "rank 3", or "GPU 3" where the trace has no ranks.
std::string rankName(const Trace& trace, const Operation& op);

} // namespace core
