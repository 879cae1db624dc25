#include "core/chart/model/Packing.h"

#include "core/base/Parallel.h"
#include "core/trace/Names.h"
#include "core/trace/Part.h"

namespace core {
namespace {

/// Calls `put(record, index)` for each.
template <typename Item, typename Put>
void forEach(const std::vector<Item>& records, const Progress& progress, const Put& put)
{
    for (Index i = 0; i < records.size(); ++i) {
        if (i % (1U << 18U) == 0)
            progress.throwIfCancelled();
        put(records[i], i);
    }
}

/// Growing would copy a lane several times, and most rows have only one.
void expect(Row& row, std::size_t records)
{
    if (records == 0)
        return;
    Lane& lane = row.lanes.emplace_back();
    lane.spans.reserve(records);
    lane.records.reserve(records);
}

void trim(Row& row)
{
    for (Lane& lane : row.lanes) {
        lane.spans.shrink();
        lane.records.shrink_to_fit();
    }
}

/// `rowOf` gives a record's place among `count` rows.
template <typename Item, typename RowOf>
std::vector<Row> packBy(const std::vector<Item>& records, Source source, std::size_t count,
                        const RowOf& rowOf, const Progress& progress)
{
    std::vector<std::size_t> sizes(count);
    for (const Item& record : records)
        ++sizes[std::invoke(rowOf, record)];
    std::vector<Row> rows(count, Row{.source = source});
    for (std::size_t row = 0; row < count; ++row)
        expect(rows[row], sizes[row]);
    forEach(records, progress, [&](const Item& record, Index index) {
        place(rows[std::invoke(rowOf, record)], {record.start, record.end}, index);
    });
    std::ranges::for_each(rows, trim);
    return rows;
}

} // namespace

EngineRows::EngineRows(const Trace& trace, std::uint32_t device)
    : sharesOne(trace.device(device).copyEngines == 1)
{
}

EngineRows::EngineRows(const Trace& trace)
    : sharesOne(!trace.devices.empty() && std::ranges::all_of(trace.devices, [](const Device& gpu) {
          return gpu.copyEngines == 1;
      }))
{
}

void place(Row& row, Span span, Index index)
{
    // The first free lane gives the fewest lanes.
    auto lane = row.lanes.begin();
    while (lane != row.lanes.end() && lane->spans.end() > span.start)
        ++lane;
    if (lane == row.lanes.end()) {
        if (row.lanes.size() == mostLanes) {
            ++row.leftOut;
            return;
        }
        lane = row.lanes.emplace(lane);
    }
    lane->spans.append(span);
    lane->records.push_back(index);
}

Packed pack(const Trace& trace, const std::vector<HostCall>& sampled, const Progress& progress)
{
    Packed packed;
    std::vector<PackedGpu*> gpuOf; // by stream
    std::vector<EngineRows> enginesOf;
    gpuOf.reserve(trace.streams.size());
    enginesOf.reserve(trace.streams.size());
    for (const Stream& stream : trace.streams) {
        gpuOf.push_back(&packed.gpus[stream.key.device]);
        enginesOf.emplace_back(trace, stream.key.device);
    }
    const Collectives collectives(trace);
    const auto engineOf = [&](const Operation& op) -> Row& {
        PackedGpu& gpu = *gpuOf[op.stream];
        return collectives.has(op) ? gpu.communication
                                   : gpu.engines[enginesOf[op.stream].of(op.kind)];
    };

    const auto packHost = [&] {
        const auto byThread = [&](const std::vector<HostCall>& records, Source source) {
            return packBy(records, source, trace.threads.size(), &HostCall::thread, progress);
        };
        packed.threads = {byThread(sampled, Source::Sampled), byThread(trace.ranges, Source::Range),
                          byThread(trace.operators, Source::Operator),
                          byThread(trace.calls, Source::HostCall)};
    };
    const auto packStreams = [&] {
        packed.streams = packBy(trace.operations, Source::Operation, trace.streams.size(),
                                &Operation::stream, progress);
    };
    const auto packEngines = [&] {
        std::map<Row*, std::size_t> sizes;
        for (const Operation& op : trace.operations)
            ++sizes[&engineOf(op)];
        for (const auto& [row, size] : sizes)
            expect(*row, size);
        forEach(trace.operations, progress, [&](const Operation& op, Index index) {
            Row& row = engineOf(op);
            const Span span{op.start, op.end};
            // Until two records overlap, the one lane says when the engine is busy.
            const bool hadOneLane = row.lanes.size() == 1;
            place(row, span, index);
            for (std::size_t i = 0;
                 hadOneLane && row.lanes.size() > 1 && i < row.lanes[0].spans.size(); ++i)
                row.merged.merge(row.lanes[0].spans[i]);
            if (row.lanes.size() > 1)
                row.merged.merge(span);
        });
        for (auto& [device, gpu] : packed.gpus) {
            std::ranges::for_each(gpu.engines, trim);
            trim(gpu.communication);
        }
    };
    const auto packKernels = [&] {
        packed.totals = NameTotals(trace, wholeOf(trace));
        for (auto& [device, gpu] : packed.gpus)
            gpu.kernels.resize(mostKernelRows, Row{.only = OperationKind::Kernel});
        forEach(trace.operations, progress, [&](const Operation& op, Index index) {
            if (op.kind != OperationKind::Kernel || collectives.has(op))
                return;
            const auto rank = std::min<std::size_t>(packed.totals.indexOf(op), mostKernelRows - 1);
            place(gpuOf[op.stream]->kernels[rank], {op.start, op.end}, index);
        });
        for (auto& [device, gpu] : packed.gpus)
            std::ranges::for_each(gpu.kernels, trim);
    };
    sideBySide(trace.operations.size(), packKernels, packEngines, packStreams, packHost);
    return packed;
}

} // namespace core
