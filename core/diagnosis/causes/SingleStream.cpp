// Copies and kernels take turns because they all sit in one stream.

#include "core/diagnosis/Descriptor.h"

#include <numeric>
#include <set>

namespace core::causes {
namespace {

/// The stream that has 95% of the work of the GPU that finished last, or `none`.
Index findOnlyStream(const Subject& subject)
{
    std::vector<double> busy(subject.trace.streams.size());
    const Schedule& schedule = subject.schedule;
    const auto work = subject.part.operations.of(subject.trace.operations);
    const Index gpu = schedule.gpuOf[std::ranges::max(work, {}, &Operation::end).stream];
    for (const Operation& op : work) {
        if (schedule.gpuOf[op.stream] == gpu && !isMigration(subject.trace, op))
            busy[op.stream] += static_cast<double>(op.end - op.start);
    }
    const auto stream = static_cast<Index>(std::ranges::max_element(busy) - busy.begin());
    return busy[stream] > 0.95 * std::reduce(busy.begin(), busy.end()) ? stream : none;
}

/// The driver makes streams of its own with each context, and frameworks make pools of non-blocking
/// ones. So only blocking streams count, and only as many as calls made.
bool madeIdleStreams(const Trace& trace)
{
    std::vector<bool> isUsed(trace.streams.size());
    for (const Operation& op : trace.operations)
        isUsed[op.stream] = true;
    const auto callsNamed = [&](std::string_view name) {
        return std::ranges::count(trace.calls,
                                  std::ranges::find(trace.names, name) - trace.names.begin(),
                                  &HostCall::name);
    };
    std::int64_t idle = 0;
    std::int64_t used = 0;
    std::int64_t made = callsNamed("cudaStreamCreateWithFlags") + callsNamed("cuStreamCreate");
    for (const Index i : indicesOf(trace.streams).all()) {
        const Stream& stream = trace.streams[i];
        idle += !isUsed[i] && stream.kind == StreamKind::Blocking ? 1 : 0;
        used += isUsed[i] && stream.kind != StreamKind::Default ? 1 : 0;
        made += stream.number != 0 ? 1 : 0;
    }
    return std::max(std::min(idle, made - used), callsNamed("cudaStreamCreate") - used) > 1;
}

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
        .idiom = Idiom::UseStreams};
    constexpr Wording allOnDefault{
        .title = "All the work is on the default stream",
        .summary = "The program made streams, yet all {operations} went to the default stream and "
                   "took turns there.",
        .advice = "Pass the stream to every copy and launch, and to libraries.",
        .code = "cudaMemcpyAsync(target, source, bytes, kind, stream);\n"
                "cufftSetStream(plan, stream);  // or cublasSetStream",
        .idiom = Idiom::PassTheStream};

    constexpr Wording sharedByThreads{
        .title = "All threads share the default stream",
        .summary = "Several host threads gave work to the one default stream, so their "
                   "{operations} took turns there.",
        .advice = "Give each thread a stream of its own, and wait only for that.",
        .code = "nvcc --default-stream per-thread ...  // or pass cudaStreamPerThread",
        .idiom = Idiom::UseStreams};

    const Trace& trace = subject.trace;
    const Index stream = findOnlyStream(subject);
    if (stream == none)
        return std::nullopt;

    Evidence evidence(trace);
    std::array<double, 3> stages{}; // kernels, uploads, downloads
    bool holdsHost = false;
    bool isUnpinned = false;
    std::set<Index> copiers; // threads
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
        if (op.kind != OperationKind::Kernel && op.call != none)
            copiers.insert(trace.calls[op.call].thread);
    });
    // At best, the shorter stages hide behind the longest.
    if (!matters(static_cast<Nanos>(evidence.total - std::ranges::max(stages)),
                 subject.part.span.length()))
        return std::nullopt;

    const bool isDefault = trace.streams[stream].kind == StreamKind::Default;
    const bool byOversight = isDefault && madeIdleStreams(trace);
    if (isDefault && !byOversight && copiers.size() > 1)
        return Suspect{Cause::SingleStream,
                       sharedByThreads,
                       std::move(evidence),
                       {edit::StreamPerThread{stream, subject.within()}},
                       changesStream};
    edit::Split split = splitOf(stream, chunks, chunks, subject.lifted);
    split.within = subject.within();
    Suspect suspect{byOversight ? Cause::DefaultStream : Cause::SingleStream,
                    byOversight ? allOnDefault : oneStream,
                    std::move(evidence),
                    {split},
                    cutsData,
                    {"It is for a pipeline of at least 4 chunks on 4 streams."}};
    // An engine that serves in issue order, and both directions, would idle at each download.
    if (const Hardware& hardware = subject.lifted.gpus[subject.schedule.gpuOf[stream]].hardware;
        hardware.queueing == Queueing::InOrder) {
        const bool byStage = hardware.copyEngines == 1;
        suspect.cure.emplace_back(
            edit::Reorder{byStage ? edit::IssueOrder::StageByStage : edit::IssueOrder::ChunkByChunk,
                          split.within});
        if (byStage && !byOversight) {
            suspect.wording.advice =
                "Cut the data into chunks, and give each a stream. This GPU's one copy engine "
                "serves in issue order, so issue breadth-first: all uploads, then all kernels, "
                "then all downloads.";
            suspect.wording.code = "for (c...) upload(c, stream[c]);\nfor (c...) launch(c, "
                                   "stream[c]);\nfor (c...) download(c, stream[c]);";
        }
    }
    if (suspect.wording.advice == oneStream.advice)
        suspect.uncutAdvice =
            "Give each turn's copies and kernels a stream, in rotation. Each turn stays whole.";
    suspect.buildsOn = Cause::PageableMemory;
    if (holdsHost)
        suspect.caveats.emplace_back("The copies become asynchronous and from pinned memory.");
    if (const Index gpu = subject.schedule.gpuOf[stream]; isUnpinned)
        suspect.caveats.push_back(
            describeRates(subject.lifted.links[gpu], subject.lifted.gpus[gpu].link));
    return suspect;
}

} // namespace

Descriptor describeSingleStream()
{
    return {.name = "single-stream",
            .label = "work in one stream",
            .detect = singleStream,
            .isPlanned = false,
            .holdup = Holdup::OneStream};
}

} // namespace core::causes
