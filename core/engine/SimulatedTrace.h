#pragma once

#include "core/engine/Simulator.h"
#include "core/engine/TracedFlow.h"

namespace core {

/// The trace that a tracer would have recorded, marked as predicted. It keeps the profiles, so that
/// its findings come from the model that made it. Host functions and named host work show as
/// ranges. A call's correlation id is its step's index plus 1. `bars`, if given, is filled in.
Trace traceOf(const Program& program, const Timeline& timeline, std::span<const Profile> gpus,
              Bars* bars = nullptr);

} // namespace core
