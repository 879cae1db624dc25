#pragma once
// What orders streams: their events, the values that they write and wait for, and their syncs. A
// call on a stream that is being captured into a graph does nothing yet.

#include "kernels/injection/CallNotes.h"

namespace kernels {

/// By the call's plain name. Null for any other call.
CallHandler streamHandlerOf(std::string_view name);

/// For a call whose own record does not name its stream.
void noteStreamOf(const CUpti_CallbackData& call, CUstream stream);
bool isCapturing(const CUpti_CallbackData& call, CUstream stream);

// Call these two only inside `Journal::write`.
bool isAnyCaptured();
/// A number that ties a signal to its waits.
std::int64_t newEvent();

} // namespace kernels
