#pragma once
// Whether parts of two traces do the same work, so that their times can be compared.

#include "core/trace/Trace.h"

namespace core {

/// How the baseline's part differs: "it uploads 8 MiB, against 2 MiB". Empty if it does not. Work
/// may be cut, moved and reordered, and its kernels may be tuned.
std::string otherWorkOf(const Trace& baseline, Indices theirs, const Trace& trace, Indices ours);

} // namespace core
