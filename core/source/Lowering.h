#pragma once
// Turns a Script into a Program, with the times that a profile gives its tasks. The Program holds
// nothing that tracing changes, so it serves both ways of timing.

#include "core/engine/Simulator.h"
#include "core/source/KernelTime.h"

namespace core {

/// It refers to the script. Its first streams are the script's, and its threads are too.
struct Lowered {
    Program program;
    std::vector<const Call*> ofStep{};
    std::vector<const Call*> ofTask{};
    std::vector<const Call*> ofHostWork{};
    std::vector<KernelJob> jobs{}; ///< by grid, where the kernels are real
};

/// Each wait is for the last record above it in the code. The script must have been unrolled for
/// the profile's rates.
Lowered lower(const Script& script, const Profile& profile);

/// Simulates it. As in CUDA, a wait is for the last record that any thread has made by then, so
/// with several threads this ties the waits anew.
Timeline play(Lowered& lowered, const Profile& profile);

} // namespace core
