#pragma once
// Uploads and downloads have engines of their own, but slow each other on the link.

#include "core/diagnosis/Schedule.h"
#include "core/trace/SpanSet.h"

#include <functional>

namespace core {

/// How many times as long a copy takes beside one in the other direction, from 1 to 2. It is 1
/// where that was not measured.
double linkSlowdown(const Device& device);

/// By operation, the time that it loses to the other direction if each runs over `spanOf` it.
/// Empty if no GPU is known to lose any.
std::vector<Nanos> sharingLosses(const Schedule& schedule,
                                 const std::function<Span(Index op)>& spanOf);

/// Whether large copies go both ways on a GPU whose slowdown was not measured.
bool hasUnknownSharing(const Schedule& schedule);

} // namespace core
