#pragma once

#include "core/trace/SpanSet.h"
#include "core/trace/Trace.h"

#include <span>

namespace core {

enum class RowKind { Heading, Host, Engine, Kernel, Overlap, Stream, Baseline, Prediction };

/// Records that never overlap, so that they can share one line of the chart.
struct Lane {
    SpanSet spans;
    std::vector<Index> records; ///< rising
};

/// What is drawn past this many records at once in a row is left out, with a warning.
inline constexpr std::size_t mostLanes = 128;
/// Compute opens into this many rows at most; the last takes all further kernels.
inline constexpr std::size_t mostKernelRows = 256;

struct Row {
    RowKind kind = RowKind::Heading;
    std::string label{};
    std::string key{}; ///< the same for the same row of another trace: "compute", "stream-2"
    std::vector<std::string> aliases{}; ///< the keys of the rows that it stands in for
    Index parent = none;
    Index activity = none; ///< for the rows of one GPU
    Source source = Source::Operation;
    std::optional<OperationKind> only{}; ///< set if all its records are of this kind
    std::string note{};                  ///< a kernel's share
    bool hasChildren = false;
    bool startsClosed = false; ///< for a heading; an engine always does
    bool namesKernels = false; ///< for an engine: its bars tell the kernel, and not the stream
    std::vector<Lane> lanes{};
    SpanSet merged{};         ///< kept only for an engine with several lanes
    std::int64_t leftOut = 0; ///< records that found no lane

    std::vector<float> outline{}; ///< an engine's busy share in equal parts of the whole trace

    bool answersTo(const std::string& name) const
    {
        return key == name || std::ranges::count(aliases, name) > 0;
    }

    /// When an engine is busy.
    const SpanSet& busy() const { return lanes.size() == 1 ? lanes.front().spans : merged; }
};

} // namespace core
