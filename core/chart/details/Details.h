#pragma once
// All that is known of a chosen record or range, in plain text.

#include "core/chart/model/Chart.h"

namespace core {

struct Details {
    std::string title;
    std::vector<Attribute> facts;
    std::string explanation{}; ///< why it waited
};

Details recordDetails(const Chart& chart, Record record);
/// Its duration, and for each GPU how busy its engines were and how much overlapped.
Details rangeDetails(const Chart& chart, Span range);
/// "1.20 ms · compute 45% · overlap 40%".
std::string rangeCaption(const Chart& chart, Span range);

/// From the start of its host call to its own start; empty if the trace lacks the call.
std::optional<Nanos> queueDelay(const Trace& trace, const Operation& op);
/// Bytes per nanosecond; empty where that has no meaning.
std::optional<double> bandwidth(const Operation& op);
/// "Upload".
std::string_view kindTitle(OperationKind kind);
/// "256 threads", "16×16×1 threads".
std::string shapeText(const std::array<std::uint32_t, 3>& sizes, std::string_view noun);

} // namespace core
