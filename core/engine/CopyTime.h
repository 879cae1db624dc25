#pragma once
// How long a copy over the link takes, and how it holds the host.

#include "core/engine/Profile.h"
#include "core/program/Program.h"

namespace core {

/// The driver moves pageable memory through pinned buffers of this size.
inline constexpr double stagingPiece = MiB;

/// Sets the task's time, and what its step stages and awaits, from the task's kind, size and memory
/// and the step's action. `hostBytes` is all of the host's memory that the program copies.
void timeCopy(Task& task, Step& step, const Profile& profile, double hostBytes);

/// Makes the call wait for all of the GPU's work before it does its own.
void drainFirst(Step& step);

/// Smaller allocations share the driver's blocks, and need no new pages while one has room.
inline constexpr std::int64_t smallAllocation = MiB;

} // namespace core
