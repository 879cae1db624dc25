#pragma once
// The pointers among a launch's arguments. Each aligned word of them is looked up among the live
// allocations, so those in structs and in packed buffers are found too.

#include "kernels/injection/CallNotes.h"

namespace kernels {

/// By CUPTI's name. Null for any other call.
CallHandler launchHandlerOf(std::string_view name);

} // namespace kernels
