#pragma once
// What came of running a recorded program again. The races that this showed are the trace's own.

#include <string>
#include <vector>

namespace core {

struct Reruns {
    int count = 0;    ///< all runs, with the recorded one
    int exitCode = 0; ///< the program's, in the recorded run
    bool couldCheck = true;
    bool endedUndisturbed = true; ///< so the program's output files are those of a plain run
    // Whole sentences.
    std::vector<std::string> tried{};
    std::vector<std::string> unchecked{};

    bool operator==(const Reruns&) const = default;
};

struct Trace;
/// The outcome, what was tried and what could not be checked. The trace must have reruns.
std::string describeReruns(const Trace& trace);

} // namespace core
