#pragma once

#include "core/Progress.h"
#include "core/analysis/Summary.h"

namespace core {

enum class RowKind { Heading, Host, Overhead, Engine, Overlap, Stream, Baseline };

/// Records that never overlap, so that they can share one line of the chart.
struct Lane {
    SpanSet spans;
    std::vector<Index> records; ///< calls, overheads or operations, as the row's kind says
};

struct Row {
    RowKind kind = RowKind::Heading;
    std::string label{};
    std::vector<Lane> lanes{};
    Index activity = none; ///< for the rows of one GPU
};

/// What is drawn past this many records at once in a row is left out, with a warning.
inline constexpr std::size_t mostLanes = 128;

/// A trace with all that drawing it needs, whatever the zoom. Linear to build; then immutable.
struct Chart {
    std::shared_ptr<const Trace> trace;
    std::vector<Activity> activities;
    Summary summary;
    std::vector<Row> rows;
    Nanos baselineShift = 0; ///< starts the baseline's GPU work where the trace's starts
    Span work;               ///< the view to open on
    Span extent;             ///< everything
};

std::shared_ptr<const Chart> makeChart(std::shared_ptr<const Trace> trace,
                                       const Progress& progress = {});

} // namespace core
