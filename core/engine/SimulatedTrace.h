#pragma once

#include "core/engine/Simulator.h"

namespace core {

/// The trace that a tracer would have recorded, marked as predicted. It keeps the profiles, so that
/// its findings come from the model that made it. A host function shows as a range.
Trace traceOf(const Program& program, const Timeline& timeline, std::span<const Profile> gpus);

} // namespace core
