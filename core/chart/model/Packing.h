#pragma once
// Puts a trace's records into the lanes of rows that have no names yet. Linear, and the largest
// cost of a chart, so each kind of row has a thread.

#include "core/base/Progress.h"
#include "core/chart/model/Row.h"
#include "core/trace/NameTotals.h"

namespace core {

using Engines = std::array<Row, operationNames.names.size()>;

/// With one copy engine both directions take turns on it, so they share the uploads' row.
struct EngineRows {
    bool sharesOne = false;

    EngineRows(const Trace& trace, std::uint32_t device);
    /// For all its GPUs together.
    explicit EngineRows(const Trace& trace);

    bool isShared(OperationKind kind) const
    {
        return sharesOne && (kind == OperationKind::Upload || kind == OperationKind::Download);
    }
    std::size_t of(OperationKind kind) const
    {
        return static_cast<std::size_t>(isShared(kind) ? OperationKind::Upload : kind);
    }
};

/// Records must come by start. One that finds all `mostLanes` busy is only counted.
void place(Row& row, Span span, Index index);

struct PackedGpu {
    Engines engines{};
    Row communication{.namesKernels = true};
    std::vector<Row> kernels{}; ///< by their rank in time
};

struct Packed {
    std::map<std::uint32_t, PackedGpu> gpus; ///< by device
    std::vector<Row> streams;
    std::array<std::vector<Row>, 4> threads; ///< for samples, ranges, operators and calls
    NameTotals totals;
};

Packed pack(const Trace& trace, const std::vector<HostCall>& sampled, const Progress& progress);

} // namespace core
