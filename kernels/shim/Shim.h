#pragma once
// The part of the tracer that `check` and `try` use. It obeys a plan: it alters calls, holds the
// program's work behind gates, guards its pinned memory, and logs what ran and digests of what the
// host got.

#include "kernels/shim/Calls.h"

namespace kernels {

/// Reads the plan, and starts the shim's thread. False outside a rerun. Signals must be blocked.
bool startShim();
/// Whether the calling thread is in a call that the shim itself makes.
bool isShimsOwnCall();
/// As a call returns, before the tracer makes its notes.
void finishAlteration(const CUpti_CallbackData& call);
/// After the tracer has made its notes of the call.
void passToShim(const CUpti_CallbackData& call, const ShimCall& kind);
/// As the process ends. It lets all work go.
void finishShim();

} // namespace kernels
