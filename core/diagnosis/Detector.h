#pragma once
// What a detector gets and gives. A detector looks for one cause. It says what it saw, in which
// words to tell of it, and which edits would cure it. It does not estimate the gain: the
// engine does, by simulating the Program with and without the cure.

#include "core/diagnosis/Cause.h"
#include "core/diagnosis/CriticalPath.h"
#include "core/diagnosis/Dialect.h"
#include "core/diagnosis/Evidence.h"
#include "core/diagnosis/Safety.h"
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
    /// What happened. From the evidence, it may use {calls} or {operations} for the count, {were}
    /// for its verb, {time} for the total, {worst} for the worst case's time and {name} for its
    /// name. {detail} is the suspect's own.
    const char* summary;
    const char* advice;
    const char* code = "";
    Idiom idiom = Idiom::Any; ///< the advice and the code, for programs in other dialects
};

struct Descriptor;

struct Suspect {
    Cause cause;
    Wording wording;
    Evidence evidence; ///< of at least one case
    /// They name the trace's calls as steps and its operations as tasks. A limit has none.
    std::vector<Edit> cure{};
    Doubt doubt{};                      ///< what the cure assumes of the data
    std::vector<std::string> caveats{}; ///< what else the estimate assumes or leaves out
    std::optional<Record> named{};      ///< for {name}, if that is not the worst case itself
    std::string detail{};
    double leastGain = 0; ///< as a share of the span, where the usual 5% is too little
    Causes hiddenBy{};    ///< for a cause that hides none itself: those that can hide it
    Causes buildsOn{};    ///< its cure includes theirs, so it is credited only with what it adds
    /// It ranks after any finding for which this holds. `canHide` is that cause's in this trace.
    std::function<bool(const Descriptor& other, bool canHide)> yieldsTo{};
    std::string cost{};          ///< for a fault, what stands in the estimate's place
    bool isCuredByWaits = false; ///< by those that the data needs, and by no edit
    bool isPossibility = false;  ///< the trace cannot prove it, so it ranks after those that it can
    bool isNote = false;         ///< it is worth a word, but costs nothing here
    /// Idle time that the simulation cannot reproduce. As much of it as the simulation falls short
    /// of the trace by is added to the gain.
    Nanos unmodelled = 0;
    /// For a recording, in place of the advice, where the cure turns out to cut no kernel's data.
    const char* uncutAdvice = nullptr;
    Nanos setUp = 0; ///< what the cure costs the host once, before the work
    /// What `try` applies in place of the cure, if that needs the source.
    std::vector<Edit> cureFromOutside{};
    /// For a limit: how long the critical path waited for it.
    Nanos CriticalPath::* pathWait = nullptr;
};

/// The part of a trace under study. It refers to its arguments.
class Subject {
public:
    Subject(const Schedule& judged, const Lifted& model, const Part& within);
    /// For another thread, since even the const functions of one are not for two at once.
    Subject(const Subject& other);
    Subject& operator=(const Subject&) = delete;

    /// Passes `visit` the index and the facts of each call that could have delayed the GPU, and
    /// that no earlier detector has taken as its evidence. So no pause is counted twice.
    template <typename Visit>
    void forEachCall(const Visit& visit) const
    {
        wasAskedForClaims = true;
        for (const Index call : calls.all()) {
            if (m_isUnclaimed[call])
                visit(call, schedule.calls[call]);
        }
    }
    bool isUnclaimed(Index call) const
    {
        wasAskedForClaims = true;
        return calls.has(call) && m_isUnclaimed[call];
    }
    /// Passes `visit` the index, the record and the wait of each operation.
    template <typename Visit>
    void forEachOperation(const Visit& visit) const
    {
        for (const Index op : part.operations.all())
            visit(op, trace.operations[op], schedule.waits[op]);
    }

    Nanos lengthOf(Index call) const { return trace.calls[call].end - trace.calls[call].start; }
    const Demand& demandOf(const Operation& op) const;
    const SpanSet& profiling() const { return m_profiling; }
    /// Whether the profiler itself took most of this time of the host's.
    bool isProfilers(Span span) const;
    /// For an edit that could otherwise reach past the part.
    edit::Within within() const;
    /// Evidence of calls that held the host. It also highlights the work that each submitted or
    /// delayed.
    Evidence ofCalls(const std::vector<Index>& holders) const;
    /// Evidence of operations that were ready and waited for one of these reasons, with what held
    /// them.
    Evidence ofHolds(std::initializer_list<Hold> holds) const;
    /// The stream that a stray operation on the default stream seems meant for; else its own.
    Index homeOf(Index op) const;

    /// Keeps the suspect's calls from the detectors that follow.
    void claim(const Suspect& suspect);
    bool hasClaims() const { return m_hasClaims; }

    const Schedule& schedule;
    const Trace& trace;
    const Lifted& lifted;
    const Part part;
    const Indices calls; ///< the part's, up to its last submission: no later one can delay the GPU
    mutable bool wasAskedForClaims = false;

private:
    SpanSet m_profiling;
    mutable std::vector<Occupancy> m_occupancies; ///< by GPU
    std::array<bool, static_cast<std::size_t>(Hold::Unknown) + 1> m_hasHold{};
    bool m_hasClaims = false;
    std::vector<bool> m_isUnclaimed; ///< by call
    std::vector<Index> m_homes;      ///< by operation of the part; empty if all are at home
};

} // namespace core
