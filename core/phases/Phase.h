#pragma once
// A whole program sets up, warms up, tries versions and loops. These are those parts, found from
// its trace alone. docs/findings.md outlines the rules.

#include "core/trace/Part.h"

namespace core {

enum class PhaseKind { SetUp, WarmUp, Work };
inline constexpr EnumNames<PhaseKind, 3> phaseKindNames{{"set-up", "warm-up", "work"}};

/// The turns of a loop. A step lasts from the start of its GPU work to the start of the next one's,
/// so the last has no such time and is left out of the figures.
struct Steps {
    Index count = 0; ///< 0 if nothing repeats
    Nanos median = 0;
    Nanos ninetieth = 0; ///< percentile
    Nanos shortest = 0;
    Span typical{};
    Span slowest{};
    std::vector<Index> starts{}; ///< the first operation of each
};

struct Phase {
    PhaseKind kind = PhaseKind::Work;
    std::string name{};
    /// A set-up can have no operations. Its span is then that of its calls.
    Part part{};
    Steps steps{};
    Index streams = 0;
    /// The first phase that does the same work, if that is an earlier one.
    Index sameWorkAs = none;
    double speedUp = 1;           ///< over that one, for the same amount of work
    bool hasProgramsName = false; ///< a range's or a kernel's, whose capitals must stay
};

/// In order of time. Each operation is in exactly one.
struct Phases {
    std::vector<Phase> all{};
    Index main = none;     ///< `none` only if the trace has no operations
    Index runnerUp = none; ///< other work that was nearly chosen in its place

    /// Whether more than one has GPU work.
    bool areSeveral() const;
    /// From the first phase that is judged to the end.
    Indices judged() const;
};

inline constexpr std::size_t mostPhases = 24;

/// Linear in the trace. A built-in run is one phase, and a what-if has its original's.
Phases findPhases(const Trace& trace);

/// "Serial part 11.9 ms; streamed part 6.40 ms, 1.86 times as fast." Empty if no two phases do the
/// same work.
std::string comparePhases(const Phases& phases);
/// "20 steps: median 30.1 ms, 90th percentile 31.0 ms, slowest 44.2 ms".
std::string describeSteps(const Steps& steps);

} // namespace core
