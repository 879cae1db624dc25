#pragma once
// Turns any trace back into the Program that made it. What the program chose stays: the order of
// its calls, sizes, dependencies and the host's own time. What came of that goes: no start time and
// no wait is kept, and each task gets the time that it takes with the hardware to itself.

#include "core/lift/LinkRates.h"

namespace core {

struct Lifted {
    /// Its first tasks are the trace's operations and its first steps are the trace's calls, with
    /// the same indices. Its first streams are the trace's too.
    Program program;
    /// By GPU. Simulated on these, the Program gives the trace back.
    std::vector<Profile> gpus;
    std::vector<LinkKnowledge> links; ///< by GPU
};

/// Linear in the trace, times the number of operations that run at once.
Lifted lift(const Schedule& schedule, const Progress& progress = {});
/// The same in two stages, so that the first, which needs no Schedule, can be made beside that.
Program draftProgram(const Trace& trace);
Lifted lift(const Schedule& schedule, Program draft, const Progress& progress);

/// The edit that cuts this stream's work, with what it needs to know of the stream's GPU.
edit::Split splitOf(Index stream, Index chunks, Index streams, const Lifted& lifted);

} // namespace core
