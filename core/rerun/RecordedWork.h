#pragma once
// Ties the names in the logs of reruns to the recorded run's trace, and tells of them in words.

#include "core/rerun/Plan.h"
#include "core/trace/Trace.h"

#include <unordered_map>

namespace core::rerun {

/// It refers to the trace.
class RecordedWork {
public:
    /// With the log of the run that the trace is of.
    RecordedWork(const Trace& trace, const Log& log);

    /// By label, for a plan.
    const std::map<Name, Nanos>& times() const { return m_times; }
    /// For a plan: work after which a library loads its code, and then gives another stream work.
    const std::vector<Name>& beforeLoads() const { return m_beforeLoads; }
    /// 0 for a bar that has none.
    Name nameOf(Record bar) const;
    /// Whether their pointers suggest that one writes what the other uses.
    bool isSuspect(Name one, Name other) const;
    /// Whether both are kernels that can write at one place.
    bool mayBothWrite(Name one, Name other) const;

    /// "the kernel scale in Stream 14 (solver.cu:88)".
    std::string describe(Name name) const;
    /// The result changed when `second` ran before `first`, or at once with it.
    Race raceOf(Name first, Name second, bool atOnce = false) const;
    /// `place` is null where the line is not known.
    Race raceOf(const Touch& touch, const Place* place) const;

private:
    /// An operation, or the call of a free or a host function.
    Record barOf(Name name) const;
    std::span<const Access> accessesOf(Name name) const;
    std::string bytesOf(const Access& access) const;
    void findLoads(const std::map<Index, const Work*>& byCall);

    const Trace& m_trace;
    std::unordered_map<Name, Record> m_bars;
    std::map<Name, Nanos> m_times;
    std::vector<Name> m_beforeLoads;
};

} // namespace core::rerun
