#pragma once

#include "core/trace/TraceBuilder.h"
#include "kernels/tracer/CuptiRecords.h"

#include <span>

namespace kernels {

/// Adds CUPTI's records of one process, given in any order, to a trace. Unknown kinds are skipped.
void decodeRecords(std::span<const CUpti_Activity* const> records, std::uint32_t process,
                   core::TraceBuilder& builder);

} // namespace kernels
