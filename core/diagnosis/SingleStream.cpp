#include "core/diagnosis/SingleStream.h"

#include "core/diagnosis/SharedLink.h"

#include <cmath>
#include <numeric>

namespace core {
namespace {

constexpr std::int64_t usualChunks = 4;

bool madeIdleStreams(const Trace& trace, const std::vector<double>& busy)
{
    std::int64_t idle = 0;
    for (std::size_t i = 0; i < busy.size(); ++i)
        idle += busy[i] == 0 && trace.streams[i].kind == StreamKind::Blocking ? 1 : 0;
    const auto name = std::ranges::find(trace.names, "cudaStreamCreate") - trace.names.begin();
    return idle > 1 || std::ranges::count(trace.calls, name, &HostCall::name) > 1;
}

/// `stages` are the times of the kernels, the uploads and the downloads.
double pipelineGain(const std::array<double, 3>& stages, double chunks, double slowdown)
{
    const double longest = std::ranges::max(stages);
    const double hidden = (std::reduce(stages.begin(), stages.end()) - longest) * (1 - 1 / chunks);
    // The first download starts two chunks after the first upload.
    const auto [shorter, longer] = std::minmax(stages[1], stages[2]);
    const double link = longer + shorter * (1 - 2 / chunks) * (slowdown - 1);
    return hidden - std::max(0.0, link - longest);
}

} // namespace

std::optional<SingleStream> findSingleStream(const Schedule& schedule)
{
    const Trace& trace = schedule.trace;
    const auto work = std::span(trace.operations).subspan(schedule.first);
    const Index gpu =
        schedule.resources.of(std::ranges::max(work, {}, &Operation::end)) / enginesPerGpu;
    std::vector<double> busy(trace.streams.size());
    for (const Operation& op : work) {
        if (schedule.resources.of(op) / enginesPerGpu == gpu && !isMigration(trace, op))
            busy[op.stream] += static_cast<double>(op.end - op.start);
    }
    const auto stream = static_cast<Index>(std::ranges::max_element(busy) - busy.begin());
    if (busy[stream] <= 0.95 * std::reduce(busy.begin(), busy.end()))
        return std::nullopt;

    SingleStream found{.evidence = {Spotlight(trace)}};
    std::array<double, 3> stages{};
    bool uploading = false;
    for (Index i = schedule.first; i < trace.operations.size(); ++i) {
        const Operation& op = trace.operations[i];
        const Engine engine = Resources::engine(schedule.resources.of(op));
        // Each piece of a shorter one would cost as much to issue as it hid.
        const bool tiny = engine != Engine::Compute && op.end - op.start < handOver;
        if (op.stream != stream || engine == Engine::Other || tiny)
            continue;
        stages[static_cast<std::size_t>(engine)] += static_cast<double>(op.end - op.start);
        found.evidence.note({Source::Operation, i}, op.end - op.start);
        found.blocks |= schedule.waits[i].inBlockingCall || isPageable(op);
        found.chunks += op.kind == OperationKind::Upload && !uploading ? 1 : 0;
        uploading = op.kind == OperationKind::Upload;
    }
    found.chunks = std::max(found.chunks, usualChunks);
    const double gain = pipelineGain(stages, static_cast<double>(found.chunks),
                                     linkSlowdown(schedule.resources.device(gpu * enginesPerGpu)));
    found.gain = std::llround(std::clamp(gain, 0.0, static_cast<double>(schedule.work.length())));
    found.byOversight =
        trace.streams[stream].kind == StreamKind::Default && madeIdleStreams(trace, busy);
    return found;
}

} // namespace core
