#pragma once
// A trace in the forms that other programs read.

#include "core/chart/model/Chart.h"
#include "core/formats/TraceWriter.h"

namespace core {

/// One line for each GPU operation. Text that a spreadsheet would take for a formula gets an
/// apostrophe in front.
void writeCsv(const Chart& chart, const Sink& sink);
/// One line for each call of the host. Its phase is the last that had begun.
void writeCallsCsv(const Chart& chart, const Sink& sink);

/// Chrome trace JSON as PyTorch's profiler writes it, which Perfetto opens.
void writeChromeTrace(const Trace& trace, const std::vector<Marker>& markers, const Sink& sink);

std::string csvText(std::string_view text);

} // namespace core
