#pragma once

// Why a run took as long as it did, from its trace alone.

#include "core/diagnosis/CriticalPath.h"

namespace core {

struct Finding {
    Cause cause = Cause::Unexplained;
    /// For a problem, what its fix is estimated to gain. For a limit, how long the critical path
    /// waited for the hardware.
    Nanos lost = 0;
    std::string title{};
    std::string summary{}; ///< what happened
    std::string advice{};
    std::string code{};
    std::vector<std::string> caveats{}; ///< what the estimate assumes or leaves out
    Spotlight evidence{};
    Record example{}; ///< the worst case of it

    const char* kindLabel() const { return isLimit(cause) ? "Limit" : "Problem"; }
};

struct Diagnosis {
    std::vector<Wait> waits; ///< by operation
    CriticalPath path;
    Nanos span = 0;      ///< first start to last end
    Nanos floor = 0;     ///< the time that the busiest resource needs
    std::string busiest; ///< "uploads"
    std::string verdict;
    std::string floorLine;          ///< the floor, and how close the run came
    std::vector<Finding> findings;  ///< problems, then limits; each by time lost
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

/// Linear in the trace.
Diagnosis diagnose(const Trace& trace, const Progress& progress = {});

} // namespace core
