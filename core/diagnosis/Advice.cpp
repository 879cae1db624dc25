#include "core/diagnosis/Advice.h"

#include "core/diagnosis/SharedLink.h"
#include "core/trace/Names.h"

#include <fmt/format.h>

#include <cmath>

namespace core {
namespace {

/// A summary may use {calls}, {operations}, {time}, {name} and {worst}.
struct Wording {
    const char* title;
    const char* summary;
    const char* advice;
    const char* code;
    const char* inPyTorch;
    bool assumesIndependence;
};

// In the order of the causes.
constexpr std::array<Wording, causeNames.names.size()> wordings{{
    {"Pageable memory holds up the host",
     "Copies of pageable memory go through the driver's staging buffer, and the host can issue "
     "nothing else meanwhile. That took {time} in {calls}.",
     "Pin the host buffers.", "cudaMallocHost(&host, bytes);  // not malloc or new",
     "use pin_memory=True, and copy with non_blocking=True", true},
    {"The default stream fences the others",
     "Work on the default stream waits for all other streams, and they wait for it. That happened "
     "at {operations}, such as {name}.",
     "Give every launch, copy and memset a stream.",
     "kernel<<<grid, block, 0, stream>>>(...);\ncudaMemsetAsync(data, 0, bytes, stream);", "",
     true},
    {"All the work is in one stream",
     "A stream runs its work in order, so its {operations} took turns although copies and kernels "
     "use different engines.",
     "Cut the data into chunks, and give each chunk's copies and kernel a stream.",
     "cudaMemcpyAsync(gpu + at, host + at, bytes, cudaMemcpyHostToDevice, stream[c]);\n"
     "kernel<<<grid, block, 0, stream[c]>>>(gpu + at);",
     "copy the next batch under torch.cuda.stream(side)", true},
    {"Blocking copies hold up the host",
     "{name} returns only when its copy is done, so the host issued nothing for {time} in {calls}.",
     "Copy asynchronously in the stream that uses the data, or keep the data on the GPU.",
     "cudaMemcpyAsync(target, source, bytes, kind, stream);", "", true},
    {"The host waits before it issues more",
     "The host spent {time} in {calls}, such as {name}, while it had more work to issue.",
     "Issue everything, then wait once. Where one stream needs another's result, use "
     "cudaStreamWaitEvent.",
     "for (c...) issue(stream[c]);\ncudaDeviceSynchronize();  // once, after the loop",
     "item(), cpu() and printing a tensor all wait, so call them less often", true},
    {"Memory is allocated amid the work",
     "Allocating and freeing held the host for {time} in {calls}, {worst} of it in one {name}. "
     "Such a call may wait for the whole GPU.",
     "Allocate once before the work and free after it, or do both in stream order.",
     "cudaMallocAsync(&data, bytes, stream);\ncudaFreeAsync(data, stream);",
     "warm up so that the allocator's cache is full, and avoid empty_cache()", false},
    {"A kernel's first launch loads it",
     "CUDA loads a kernel when it is first used, and may wait for the GPU to do so. That held the "
     "host for {time} in {calls}, {worst} of it for {name}.",
     "Launch each kernel once before the work, or load them all at the start with "
     "CUDA_MODULE_LOADING=EAGER.",
     "cudaFuncAttributes loaded;\ncudaFuncGetAttributes(&loaded, kernel);  // before the work",
     "run a step or two before the ones that you time", false},
    {"The GPU outruns the host's launches",
     "{operations} found the GPU waiting for them: the work ends sooner than the host can issue "
     "more. They ran for only {time} in all.",
     "Do more in each launch, or capture the launches in a graph and launch that.",
     "cudaStreamBeginCapture(stream, mode);  /* launches */  cudaStreamEndCapture(stream, "
     "&graph);\n"
     "cudaGraphInstantiate(&exec, graph);  cudaGraphLaunch(exec, stream);",
     "use larger batches, torch.compile or torch.cuda.graph", false},
    {"Streams share a hardware queue",
     "{operations} were ready and had room, yet stood behind another stream's waiting work in the "
     "same hardware queue, for up to {worst}.",
     "Ask for more queues before CUDA starts, or issue each stream's first operation before any "
     "stream's second.",
     R"(setenv("CUDA_DEVICE_MAX_CONNECTIONS", "32", 1);)", "", false},
    {"The issue order blocks the copy engine",
     "This copy engine serves in issue order. It stood idle for a copy that was not ready, while "
     "{operations} behind it were, for up to {worst}.",
     "Issue stage by stage: all uploads, then all kernels, then all downloads.",
     "for (c...) upload(c);  for (c...) launch(c);  for (c...) download(c);", "", false},
    {"The GPU idles, and the trace does not say why", "",
     "Mark the host's work with NVTX ranges or use a CPU profiler to see what it does then. Do "
     "that while the GPU has work queued.",
     "nvtxRangePush(\"load batch\");  /* host work */  nvtxRangePop();",
     "look at the data loader first", false},
    {"Kernels fill the GPU",
     "{operations} were ready, but other kernels' blocks filled the SMs. Such kernels overlap only "
     "at their tails.",
     "More streams cannot shorten the kernels. Make each one faster.", "", "", false},
    {"Copies take turns on the link",
     "{operations} were ready, but another copy had the engine. Copies in one direction never "
     "gain by running together.",
     "More streams cannot shorten the copies. Move less data, or keep it on the GPU.", "", "",
     false},
}};

constexpr Wording launchesBlock{
    "Launches wait for their kernels",
    "Launches returned only when their kernels had ended. The host waited {time} in {calls}.",
    "Run without CUDA_LAUNCH_BLOCKING, and without a tool that runs kernels one at a time.",
    "unset CUDA_LAUNCH_BLOCKING",
    "",
    true};
constexpr Wording allOnDefault{"All the work is on the default stream",
                               "The program made streams, yet all {operations} went to the default "
                               "stream and took turns there.",
                               "Pass the stream to every copy and launch, and to libraries.",
                               "cudaMemcpyAsync(target, source, bytes, kind, stream);\n"
                               "cufftSetStream(plan, stream);  // or cublasSetStream",
                               "",
                               true};
constexpr Wording eventsOnDefault{
    "Events on the default stream fence the others",
    "An event on the default stream waits for all other streams, and they wait for it. That held "
    "up {operations}, such as {name}.",
    "Record each event in the stream whose work it marks.",
    "cudaEventRecord(event, stream);  // not cudaEventRecord(event)",
    "",
    true};
constexpr Wording streamsTakeTurns{
    "Streams take turns, and the trace does not say why",
    "In the longest, {name} started only when another stream's work had ended, although its engine "
    "was free. A sync, a blocking copy, an event and the default stream all look like this.",
    "Record the program with its host calls.",
    "streamscope record -- ./program",
    "",
    true};
constexpr Wording pagesMigrate{
    "The GPU idles between page migrations",
    "The longest, {worst}, ended in a migration of unified memory, so the host was most likely "
    "touching it page by page.",
    "Move the memory in one piece before it is used.",
    "cudaMemPrefetchAsync(data, bytes, location, 0, stream);",
    "",
    false};

constexpr Wording copiesTooSmall{
    "The copies are too small",
    "Issuing and starting a copy costs more than moving so few bytes. The {operations} ran for "
    "only {time} in all.",
    "Gather the data in one buffer, and copy that.",
    "cudaMemcpyAsync(gpu, host, count * bytes, kind, stream);  // not one for each piece",
    "stack small tensors before moving them",
    false};
constexpr const char* sharingLeftOut =
    "It leaves out that uploads and downloads slow each other when they overlap.";

std::string nameOf(const Schedule& schedule, Cause cause, Record record)
{
    const Trace& trace = schedule.trace;
    if (record.source == Source::Operation)
        return operationName(trace, trace.operations[record.index]);
    const Index work = schedule.steps[record.index].work;
    if (cause == Cause::LazyLoading && work != none)
        return operationName(trace, trace.operations[work]);
    return printable(trace.names[trace.calls[record.index].name], 80);
}

const char* longestPause(const Schedule& schedule, const Evidence& evidence)
{
    const Record worst = evidence.worst;
    const char* longest = "The longest, {worst}, came before {name}, which was ready by then.";
    if (worst.source == Source::HostCall) {
        const HostCall& call = schedule.trace.calls[worst.index];
        longest = call.end - call.start == evidence.worstTime
                      ? "In the longest, {worst}, the host was in {name}."
                      : "In the longest, {worst} before {name}, the host was in its own code.";
    } else if (schedule.trace.operations[worst.index].call == none) {
        longest = "The longest, {worst}, came before {name}, whose host call the trace lacks.";
    }
    return longest;
}

Finding word(const Schedule& schedule, Cause cause, Evidence evidence, const Wording& wording)
{
    const Nanos time = std::llround(std::min(evidence.time, 1e18));
    Finding finding{
        .cause = cause,
        .title = wording.title,
        .summary = fmt::format(fmt::runtime(wording.summary),
                               fmt::arg("calls", formatCount(evidence.count, "call")),
                               fmt::arg("operations", formatCount(evidence.count, "operation")),
                               fmt::arg("time", formatDuration(time)),
                               fmt::arg("worst", formatDuration(evidence.worstTime)),
                               fmt::arg("name", nameOf(schedule, cause, evidence.worst))),
        .advice = wording.advice,
        .code = wording.code,
        .evidence = std::move(evidence.records),
        .example = evidence.worst};
    if (*wording.inPyTorch != '\0' &&
        std::ranges::any_of(schedule.trace.names, [](const std::string& name) {
            return name.find("at::native::") != std::string::npos;
        }))
        finding.advice += fmt::format(" In PyTorch, {}.", wording.inPyTorch);
    if (wording.assumesIndependence)
        finding.caveats.emplace_back(
            "This assumes that the work is independent, which a trace cannot show.");
    return finding;
}

std::string caveatFor(const Schedule& schedule, const Replay& replay, const Finding& finding)
{
    const Record example = finding.example;
    const Index op =
        example.source == Source::Operation ? example.index : schedule.steps[example.index].work;
    switch (finding.cause) {
    case Cause::PageableMemory:
        if (const double rate = replay.pinnedRate(schedule.trace.operations[op]); rate > 0)
            return fmt::format(
                "It takes pinned copies to run at {}, as {} this GPU.", formatBandwidth(rate),
                schedule.trace.origin == Origin::Predicted ? "modelled for" : "measured on");
        return "It leaves out that pinning also speeds up the copies themselves, often several "
               "times over, so the real gain is larger.";
    case Cause::BlockingCopy:
        return isPageable(schedule.trace.operations[op])
                   ? "The memory must be pinned as well. It leaves out that this also speeds up "
                     "the copies."
                   : "It keeps every copy. Leaving data on the GPU gains more.";
    case Cause::LaunchBound:
        if (isAllTinyCopies(schedule))
            return "It keeps each copy's own time. One large copy is quicker still.";
        return "It assumes a graph that is built once and launched many times, and leaves out the "
               "launch of that graph. Tracing slows launches, so the gain without it is smaller.";
    case Cause::Unexplained: return "It is the most that removing these pauses could gain.";
    default: return {};
    }
}

} // namespace

Finding advise(const Schedule& schedule, const Replay& replay, Cause cause, Evidence evidence)
{
    const Trace& trace = schedule.trace;
    const Record worst = evidence.worst;
    Wording wording = wordings[static_cast<std::size_t>(cause)];
    if (cause == Cause::HostSync && schedule.steps[worst.index].type == CallType::Launch)
        wording = launchesBlock;
    else if (cause == Cause::LaunchBound && isAllTinyCopies(schedule))
        wording = copiesTooSmall;
    else if (cause == Cause::DefaultStream &&
             schedule.rules.kinds[trace.operations[worst.index].stream] != StreamKind::Default)
        wording = eventsOnDefault;
    else if (cause == Cause::Unexplained && worst.source == Source::Operation &&
             isMigration(trace, trace.operations[worst.index]))
        wording = pagesMigrate;
    else if (cause == Cause::Unexplained && worst.source == Source::Operation &&
             schedule.tookTurns(worst.index))
        wording = streamsTakeTurns;
    else if (cause == Cause::IssueOrder &&
             trace.operations[schedule.waits[worst.index].rival].kind == OperationKind::Kernel)
        wording = {"The issue order holds the copies back",
                   "Without Hyper-Q, the copy engines hear of kernels issued back to back only "
                   "when the last has ended. So {operations} waited, for up to {worst}.",
                   "Issue chunk by chunk, so that a copy stands between each kernel and the next.",
                   "for (c...) { upload(c); launch(c); download(c); }",
                   "",
                   false};
    else if (cause == Cause::Unexplained)
        wording.summary = longestPause(schedule, evidence);
    else if (cause == Cause::LinkSaturated &&
             schedule.resources.device(schedule.resources.of(trace.operations[worst.index]))
                     .copyEngines == 1)
        wording.summary = "{operations} were ready, but another copy had the engine. This GPU has "
                          "only one, so even uploads and downloads take turns.";
    Finding finding = word(schedule, cause, std::move(evidence), wording);
    if (cause == Cause::Unexplained)
        finding.summary.insert(0, "No known cause accounts for these pauses. ");
    if (std::string caveat = caveatFor(schedule, replay, finding); !caveat.empty())
        finding.caveats.push_back(std::move(caveat));
    if (!isLimit(cause) && cause != Cause::LaunchBound && hasUnknownSharing(schedule))
        finding.caveats.emplace_back(sharingLeftOut);
    return finding;
}

Finding advise(const Schedule& schedule, SingleStream single)
{
    Finding finding =
        single.byOversight
            ? word(schedule, Cause::DefaultStream, std::move(single.evidence), allOnDefault)
            : word(schedule, Cause::SingleStream, std::move(single.evidence),
                   wordings[static_cast<std::size_t>(Cause::SingleStream)]);
    finding.lost = single.gain;
    finding.caveats.push_back(
        fmt::format("It is for an ideal pipeline of {}.", formatCount(single.chunks, "chunk")));
    if (hasUnknownSharing(schedule))
        finding.caveats.emplace_back(sharingLeftOut);
    if (single.blocks)
        finding.caveats.emplace_back("The copies must also be asynchronous and from pinned memory, "
                                     "which speeds them up further.");
    return finding;
}

} // namespace core
