#pragma once

// Why a run took as long as it did, from its trace alone.

#include "core/diagnosis/Cause.h"
#include "core/diagnosis/CriticalPath.h"
#include "core/diagnosis/Safety.h"
#include "core/lift/Lift.h"
#include "core/phases/Focus.h"

namespace core {

struct Finding {
    Cause cause = Cause::Unexplained;
    /// For a problem, what its fix is estimated to gain. For a limit, how long the run waited
    /// for the hardware or the data.
    Nanos lost = 0;
    /// For a problem, the whole trace's span once `fixes` are cured.
    Nanos spanAfter = 0;
    /// Its own cause, and any that must be cured first for its gain to show.
    Causes fixes{};
    std::string title{};
    std::string summary{}; ///< what happened
    std::string advice{};
    std::string code{};
    std::string cost{}; ///< for a fault, what stands in the estimate's place
    SafetyCheck check{Safety::Safe};
    std::optional<edit::IssueOrder> issueOrder{}; ///< if its cure needs one
    std::vector<std::string> caveats{};           ///< what the estimate assumes or leaves out
    std::vector<Place> sources{}; ///< the lines that cause most of it, where the trace has lines
    Spotlight evidence{};
    Record example{}; ///< the worst case of it
    Nanos setUp = 0;  ///< what its fix costs the host once, before the work and outside the span
    bool canBeTried = false; ///< on the program itself

    const char* kindLabel() const { return isLimit(cause) ? "Limit" : "Problem"; }
};

/// Of one part of a trace.
struct Diagnosis {
    std::vector<Wait> waits; ///< by operation of the whole trace; only `diagnose` fills them in
    CriticalPath path;
    Nanos span = 0;      ///< first start to last end
    Nanos outside = 0;   ///< how much longer the whole trace's span is
    Nanos floor = 0;     ///< the time that the busiest resource needs
    std::string busiest; ///< "uploads"
    std::string verdict;
    std::string floorLine;          ///< the floor, and how close the run came
    std::vector<Finding> findings;  ///< by their kinds, and then by time lost
    std::vector<std::string> notes; ///< what cannot be known, and what was too small to matter

    std::int64_t problemCount() const;
    /// Of the span.
    double shareOf(Nanos time) const
    {
        return static_cast<double>(time) / static_cast<double>(std::max<Nanos>(span, 1));
    }
    /// "1.20 ms (35%)".
    std::string timeAndShare(Nanos time) const;
    /// "Estimated gain 1.20 ms (35%), from 3.40 ms to 2.20 ms."
    std::string describeCost(const Finding& finding) const;
};

/// Reads a trace once, and then judges any parts of it. It refers to its arguments.
class Diagnoser {
public:
    /// Linear in the trace.
    Diagnoser(const Trace& trace, const Phases& phases, const Progress& progress);

    /// Set-up and warm-up get no findings. The main phase also gets the faults of all others.
    Diagnosis diagnose(const Focus& focus) const;
    /// The critical path and the floor of all the phases together, with no findings.
    Diagnosis survey() const;
    /// By operation: the copies that lost 2% or more to what ran beside them, with their times
    /// alone.
    std::vector<std::pair<Index, Nanos>> slowedCopies() const;
    /// Null if the trace knows nothing of its data.
    std::shared_ptr<const DataMap> data() const;
    std::vector<Wait> takeWaits() &&;

private:
    struct Model {
        Schedule schedule;
        Lifted lifted;
    };

    const Trace& m_trace;
    const Phases& m_phases;
    const Progress& m_progress;
    Nanos m_span;
    std::optional<Model> m_model; ///< empty if the trace has no operations
};

/// The main phase's, with the waits.
Diagnosis diagnose(const Trace& trace, const Progress& progress = {});

} // namespace core
