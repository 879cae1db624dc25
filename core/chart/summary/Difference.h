#pragma once
// Why two runs took different times. A run's time is that of its operations, less what of them ran
// side by side, plus the time in which the GPU idled. So the changes in those add up.

#include "core/trace/Trace.h"

namespace core {

struct Contribution {
    std::string title; ///< "Kernel scale: 4.00 ms → 2.00 ms"
    Nanos gain = 0;
};

/// The largest first, be it a gain or a loss. Linear in both parts.
std::vector<Contribution> explainDifference(const Trace& before, Indices theirs, const Trace& after,
                                            Indices ours);
/// "1.20 ms faster", "300 µs slower".
std::string describeGain(Nanos gain);

/// Whether two traces seem to be of one program, or of one built-in workload.
bool areRelated(const Trace& one, const Trace& other);

} // namespace core
