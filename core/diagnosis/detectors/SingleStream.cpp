// Copies and kernels take turns because they all sit in one stream.

#include "core/diagnosis/DetectorTable.h"

#include <numeric>

namespace core::detectors {
namespace {

/// The stream that has 95% of the work of the GPU that finished last, or `none`.
Index findOnlyStream(const Subject& subject, std::vector<double>& busy)
{
    const Schedule& schedule = subject.schedule;
    const auto work = std::span(subject.trace.operations).subspan(schedule.first);
    const Index gpu = schedule.gpuOf[std::ranges::max(work, {}, &Operation::end).stream];
    for (const Operation& op : work) {
        if (schedule.gpuOf[op.stream] == gpu && !isMigration(subject.trace, op))
            busy[op.stream] += static_cast<double>(op.end - op.start);
    }
    const auto stream = static_cast<Index>(std::ranges::max_element(busy) - busy.begin());
    return busy[stream] > 0.95 * std::reduce(busy.begin(), busy.end()) ? stream : none;
}

bool madeIdleStreams(const Trace& trace, const std::vector<double>& busy)
{
    std::int64_t idle = 0;
    for (std::size_t i = 0; i < busy.size(); ++i)
        idle += busy[i] == 0 && trace.streams[i].kind == StreamKind::Blocking ? 1 : 0;
    const auto name = std::ranges::find(trace.names, "cudaStreamCreate") - trace.names.begin();
    return idle > 1 || std::ranges::count(trace.calls, name, &HostCall::name) > 1;
}

} // namespace

std::optional<Suspect> singleStream(const Subject& subject)
{
    // Four chunks give three quarters of what any number can, and cost few calls.
    constexpr Index chunks = 4;
    constexpr Wording oneStream{
        .title = "All the work is in one stream",
        .summary = "A stream runs its work in order, so its {operations} took turns although "
                   "copies and kernels use different engines.",
        .advice = "Cut the data into chunks, and give each chunk's copies and kernel a stream.",
        .code = "cudaMemcpyAsync(gpu + at, host + at, bytes, cudaMemcpyHostToDevice, stream[c]);\n"
                "kernel<<<grid, block, 0, stream[c]>>>(gpu + at);",
        .inPyTorch = "copy the next batch under torch.cuda.stream(side)"};
    constexpr Wording allOnDefault{
        .title = "All the work is on the default stream",
        .summary = "The program made streams, yet all {operations} went to the default stream and "
                   "took turns there.",
        .advice = "Pass the stream to every copy and launch, and to libraries.",
        .code = "cudaMemcpyAsync(target, source, bytes, kind, stream);\n"
                "cufftSetStream(plan, stream);  // or cublasSetStream"};

    const Trace& trace = subject.trace;
    std::vector<double> busy(trace.streams.size());
    const Index stream = findOnlyStream(subject, busy);
    if (stream == none)
        return std::nullopt;

    Evidence evidence(trace);
    std::array<double, 3> stages{}; // kernels, uploads, downloads
    bool holdsHost = false;
    bool isUnpinned = false;
    subject.forEachOperation([&](Index index, const Operation& op, const Wait& wait) {
        const bool isStage =
            op.kind == OperationKind::Kernel ||
            (op.kind <= OperationKind::Download && op.end - op.start >= longestHandOver);
        if (op.stream != stream || !isStage)
            return;
        stages[static_cast<std::size_t>(op.kind)] += static_cast<double>(op.end - op.start);
        evidence.noteOperation(index, op.end - op.start);
        holdsHost |= wait.inBlockingCall || isPageable(op);
        isUnpinned |= isPageable(op);
    });
    // At best, the shorter stages hide behind the longest.
    if (!matters(static_cast<Nanos>(evidence.total - std::ranges::max(stages)),
                 subject.schedule.work.length()))
        return std::nullopt;

    const bool byOversight =
        trace.streams[stream].kind == StreamKind::Default && madeIdleStreams(trace, busy);
    Suspect suspect{
        byOversight ? Cause::DefaultStream : Cause::SingleStream,
        byOversight ? allOnDefault : oneStream,
        std::move(evidence),
        {splitOf(stream, chunks, chunks, subject.lifted)},
        {assumesIndependence, "It is for a pipeline of at least 4 chunks on 4 streams."}};
    if (holdsHost)
        suspect.caveats.emplace_back("The copies become asynchronous and from pinned memory.");
    if (const Index gpu = subject.schedule.gpuOf[stream]; isUnpinned)
        suspect.caveats.push_back(
            describeRates(subject.lifted.links[gpu], subject.lifted.gpus[gpu].link));
    return suspect;
}

} // namespace core::detectors
