#pragma once
// What a detector gets and gives. A detector looks for one cause. It says what it saw, in which
// words to tell of it, and which edits would cure it. It does not estimate the gain: the
// engine does, by simulating the Program with and without the cure.

#include "core/diagnosis/Cause.h"
#include "core/diagnosis/CriticalPath.h"
#include "core/diagnosis/Evidence.h"
#include "core/lift/Lift.h"
#include "core/program/Edit.h"

namespace core {

/// Less than 5% of the span is not worth a finding.
constexpr bool matters(Nanos time, Nanos span)
{
    return time > 0 && time >= span / 20;
}

struct Wording {
    const char* title;
    /// What happened. From the evidence, it may use {calls} or {operations} for the count, {time}
    /// for the total, {worst} for the worst case's time and {name} for its name.
    const char* summary;
    const char* advice;
    const char* code = "";
    const char* inPyTorch = ""; ///< completes "In PyTorch, …"
};

inline constexpr const char* assumesIndependence =
    "This assumes that the work is independent, which a trace cannot show.";

struct Suspect {
    Cause cause;
    Wording wording;
    Evidence evidence; ///< of at least one case
    /// They name the trace's calls as steps and its operations as tasks. A limit has none.
    std::vector<Edit> cure{};
    std::vector<std::string> caveats{}; ///< what the estimate assumes or leaves out
    std::optional<Record> named{};      ///< for {name}, if that is not the worst case itself
    /// Idle time that the simulation cannot reproduce. As much of it as the simulation falls short
    /// of the trace by is added to the gain.
    Nanos unmodelled = 0;
    /// For a limit: how long the critical path waited for it.
    Nanos CriticalPath::* pathWait = nullptr;
};

/// The trace under study. Only the time after the program's start-up is judged.
class Subject {
public:
    Subject(const Schedule& judged, const Lifted& model);

    /// Passes `visit` the index and the facts of each call that could have delayed the GPU, and
    /// that no earlier detector has taken as its evidence. So no pause is counted twice.
    template <typename Visit>
    void forEachCall(const Visit& visit) const
    {
        for (Index call = 0; call < m_callsEnd; ++call) {
            if (m_isUnclaimed[call])
                visit(call, schedule.calls[call]);
        }
    }
    bool isUnclaimed(Index call) const { return call < m_callsEnd && m_isUnclaimed[call]; }
    /// Passes `visit` the index, the record and the wait of each operation.
    template <typename Visit>
    void forEachOperation(const Visit& visit) const
    {
        for (Index op = schedule.first; op < trace.operations.size(); ++op)
            visit(op, trace.operations[op], schedule.waits[op]);
    }

    Nanos lengthOf(Index call) const { return trace.calls[call].end - trace.calls[call].start; }
    /// Evidence of calls that held the host. It also highlights the work that each submitted or
    /// delayed.
    Evidence ofCalls(const std::vector<Index>& calls) const;
    /// Evidence of operations that were ready and waited for one of these reasons, with what held
    /// them.
    Evidence ofHolds(std::initializer_list<Hold> holds) const;
    /// The stream that a stray operation on the default stream seems meant for; else its own.
    Index homeOf(Index op) const;

    /// Keeps the suspect's calls from the detectors that follow.
    void claim(const Suspect& suspect);

    const Schedule& schedule;
    const Trace& trace;
    const Lifted& lifted;

private:
    Index m_callsEnd;                ///< after the last submission, nothing can delay the GPU
    std::vector<bool> m_isUnclaimed; ///< by call
    std::vector<Index> m_homes;      ///< by operation; empty if all are at home
};

/// Empty if the trace shows no sign of the cause. It must be linear in the trace.
using Detector = std::optional<Suspect> (*)(const Subject& subject);

} // namespace core
