#pragma once
// Finds the recorded run's main phase again in a rerun, and times it.

#include "core/rerun/Check.h"
#include "core/trial/Altering.h"

namespace core::rerun {

/// The calls that submitted this part's work, with that work. It must have some.
Trace excerptOf(const Trace& trace, Indices operations);

class Stopwatch {
public:
    Stopwatch() = default;
    Stopwatch(const Trace& recorded, const Part& part, const NamedCalls& calls);

    /// Takes the time of one more run, unless that did not come by the phase's two ends. Where the
    /// shim did what a fix by hand does before the work, the GPU's idle time is cut out.
    void add(Run run);
    bool hasEndsOf(const Stopwatch& other) const { return m_ends == other.m_ends; }

    /// Empty unless each run was timed.
    std::optional<Times> times() const;
    /// The phase in the run of the median time, and what was cut out of that. It must have times.
    const Trace& typical() const { return middle().trace; }
    const Run& typicalRun() const { return middle().run; }
    Nanos setUp() const { return middle().setUp; }

private:
    struct Timed {
        Nanos time = 0;
        Nanos setUp = 0;
        Trace trace{};
        Run run{};
    };

    const Timed& middle() const { return m_runs[m_runs.size() / 2]; }

    std::array<Name, 2> m_ends{}; ///< its first and its last submission
    std::vector<Timed> m_runs;    ///< by time
    bool m_hasMissed = false;
};

} // namespace core::rerun
