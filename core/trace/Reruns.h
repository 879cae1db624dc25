#pragma once
// What came of running a recorded program again. The races that this showed are the trace's own.

#include "core/base/Units.h"

#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace core {

struct Trace;

/// Of the main phase, over several runs.
struct Times {
    Nanos median = 0;
    Nanos least = 0; ///< both are 0 if there is only the recorded run's
    Nanos most = 0;

    bool operator==(const Times&) const = default;
};

/// A cure that was applied to the program itself, or was refused.
struct Tried {
    std::string cause{}; ///< several are joined by "+"
    std::string title{};
    bool isApplied = false;
    std::string refusal{};
    std::optional<bool> isSame{}; ///< the result; empty if that cannot be told
    std::string reason{};         ///< for that verdict
    Times before{};
    std::optional<Nanos> predicted{};
    std::optional<Times> after{};
    Nanos setUp = 0; ///< left out of `after`, since a fix by hand does it before the work
    std::vector<std::string> lines{}; ///< to change: "solver.cu:61"
    std::string advice{};
    std::string code{};

    /// By more than the spread.
    bool isFaster() const { return after && after->most < before.least; }
    bool operator==(const Tried&) const = default;
};

struct Reruns {
    int count = 0;    ///< all runs, with the recorded one
    int exitCode = 0; ///< the program's, in the recorded run
    bool couldCheck = true;
    bool endedUndisturbed = true; ///< so the program's output files are those of a plain run
    // Whole sentences.
    std::vector<std::string> tried{};
    std::vector<std::string> unchecked{};
    std::optional<std::vector<Tried>> cures{}; ///< empty unless `try` made the runs
    /// The main phase of the original, and then as predicted and as measured with each cure.
    std::vector<std::shared_ptr<const Trace>> timelines{};

    bool operator==(const Reruns&) const = default;
};

/// The outcome, what was tried and what could not be checked. The trace must have reruns.
std::string describeReruns(const Trace& trace);
/// "12.7 ms -> 7.10 ms measured (7.20 ms predicted), same result".
std::string describeOutcome(const Tried& tried);
/// Whole sentences: the reason for that, the spread, and what to change.
std::string explainOutcome(const Tried& tried);

} // namespace core
