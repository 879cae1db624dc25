#pragma once

#include "core/diagnosis/Schedule.h"

namespace core {

/// Runs a trace's calls and operations again on paper, with their own durations and dependencies,
/// but without some causes. It refers to the schedule.
class Replay {
public:
    explicit Replay(const Schedule& schedule);

    /// How long the work would take. Linear in the trace.
    Nanos without(Causes cured) const;

    /// Bytes per nanosecond for pinned memory in this direction; 0 if the trace does not show it.
    double pinnedRate(const Operation& copy) const;
    /// Whether the operation is on the default stream amid other streams' work.
    bool isStray(Index op) const { return m_homes[op] != m_schedule.trace.operations[op].stream; }

private:
    class Pass;

    const Schedule& m_schedule;
    std::vector<Index> m_homes;
    std::vector<Nanos> m_losses;                ///< on the shared link, as it ran
    std::vector<std::array<double, 2>> m_rates; ///< by GPU: up, down
};

} // namespace core
