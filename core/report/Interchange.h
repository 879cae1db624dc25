#pragma once
// A trace in the forms that other programs read.

#include "core/formats/TraceWriter.h"

namespace core {

/// One line for each GPU operation. Text that a spreadsheet would take for a formula gets an
/// apostrophe in front.
void writeCsv(const Trace& trace, const Sink& sink);

/// Chrome trace JSON as PyTorch's profiler writes it, which Perfetto opens.
void writeChromeTrace(const Trace& trace, const std::vector<Marker>& markers, const Sink& sink);

std::string csvText(std::string_view text);

} // namespace core
