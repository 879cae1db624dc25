#pragma once
// What a call costs the host when the Program does not say: the profile's fixed costs, put
// together.

#include "core/engine/Profile.h"
#include "core/program/Program.h"

namespace core {

/// What the driver's state adds to a call's cost.
struct CallCircumstances {
    Index streams = 0;      ///< those that the program made
    Index earlierCalls = 0; ///< by this thread
    Index tasks = 0;        ///< that the call submits
    Index fenced = 0;       ///< streams that the default stream's rule ties its tasks to
    bool inlined = false;
    bool firstLaunch = false; ///< of its thread
    bool firstInStream = false;
    Index routeChanges = 0; ///< tasks that take another route than the one before in their stream
};

double callCost(const Step& step, const Program& program, const CallCircumstances& given,
                const Costs& costs);

} // namespace core
