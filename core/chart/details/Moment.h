#pragma once
// One instant of a run, for playback: what the host, each engine and each stream are doing.

#include "core/chart/model/Chart.h"

namespace core {

struct Moment {
    std::string host;
    Index line = none; ///< of the trace's code
    std::vector<Attribute> engines{};
    std::vector<Attribute> streams{};
};

/// Its cost depends on the number of rows, not on the trace's length.
Moment momentAt(const Chart& chart, Nanos time);

/// The last instant inside the next or the previous host call. Empty past either end.
std::optional<Nanos> stepByCall(const Trace& trace, Nanos from, bool backwards);
/// When an operation next starts, or else when the last one ends.
std::optional<Nanos> stepByOperation(const Trace& trace, Nanos from);

} // namespace core
