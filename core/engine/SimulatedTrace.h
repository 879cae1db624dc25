#pragma once

#include "core/engine/Simulator.h"

namespace core {

/// The trace that a tracer would have recorded, marked as predicted. It keeps the profiles, so that
/// its findings come from the model that made it. A host function shows as a range. A call's
/// correlation id is its step's index plus 1. `tasks`, if given, gets each operation's task.
Trace traceOf(const Program& program, const Timeline& timeline, std::span<const Profile> gpus,
              std::vector<Index>* tasks = nullptr);

} // namespace core
