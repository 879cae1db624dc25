#pragma once
// The GPU's side of lifting. Each operation becomes the task with the same index.

#include "core/lift/Schedule.h"

namespace core {

/// Gives a draft's tasks their queues and inferred dependencies, and adds the host functions.
void liftTasks(const Schedule& schedule, Program& program);

/// Replaces each task's measured time by the time that it would have taken alone. At each instant,
/// a task did as much of its work as the engine's model of sharing gives it among those running.
void removeSharing(const Schedule& schedule, const std::vector<Profile>& gpus,
                   const std::vector<Grid>& grids, std::span<Task> tasks);

} // namespace core
