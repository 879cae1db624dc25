#pragma once
// What an operation's data has to do with that of the others. All of it is empty where the chart
// does not know the data.

#include "core/chart/model/Chart.h"

namespace core {

/// Its buffers: "Reads", "4 MB at 8 MB of GPU buffer 3 (32 MB, from solver.cu:40)".
std::vector<Attribute> dataFacts(const Chart& chart, Index op);

/// The first few others in the span that use the same bytes. Linear in the operations.
std::vector<Index> sharersOf(const Chart& chart, Index op, Span within);

enum class Need : std::uint8_t { Unknown, Needed, OnlyAsked };
/// Of the order between an operation and what it waited for by its stream or an event.
Need needOfWait(const Chart& chart, Index op);

} // namespace core
