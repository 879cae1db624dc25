// Upload, compute, download, over chunks: the pattern that streams exist for.

#include "core/workload/builtin/Common.h"
#include "core/workload/builtin/Table.h"

#include <algorithm>
#include <cmath>

namespace core {
namespace {

constexpr std::int64_t mostWork = 1'000'000;
constexpr std::int64_t typicalWork = 600;

/// The steps per element that take as long as copying the element one way, to two digits.
std::int64_t balancedWork(const Rates& rates)
{
    if (!rates.measured())
        return typicalWork;
    const double copyTime = wordType.bytes * (1 / rates.upload + 1 / rates.download) / 2;
    const double steps = std::clamp<double>(copyTime * rates.gpuSteps, 1, mostWork);
    const double place = std::pow(10, std::max(0.0, std::floor(std::log10(steps)) - 1));
    return std::llround(std::round(steps / place) * place);
}

Settings resolve(const Settings& settings, const Device& device)
{
    return settings.withAutomatic("chunks", settings.number("streams"))
        .withAutomatic("work", balancedWork(device.rates));
}

/// Adds the mistakes that are an extra call in every turn of the loop.
void addMistake(CodeBuilder& code, const Settings& settings, Chunking& chunking)
{
    if (settings.is("mistake", "device-sync")) {
        chunking.afterEachTurn = [&](const Chunk&) { code.sync(); };
    } else if (settings.is("mistake", "malloc-in-loop")) {
        chunking.beforeEachTurn = [&](const Chunk& chunk) {
            code.allocate(chunk.count * wordType.bytes);
        };
        chunking.afterEachTurn = [&](const Chunk&) { code.free(); };
    } else if (settings.is("mistake", "memset")) {
        const Pointer counters =
            code.buffer({"counters", wordType, Location::Device, blockThreads});
        chunking.beforeEachTurn = [&code, counters](const Chunk&) {
            code.memset(counters, blockThreads);
        };
    }
}

HostCode write(const Settings& settings)
{
    CodeBuilder code;
    const std::int64_t elements = elementsOf(settings);
    const Formula n = code.constant("n", elements);
    const Formula streams =
        code.streams(settings.number("streams"), settings.is("stream-kind", "non-blocking")
                                                     ? StreamKind::NonBlocking
                                                     : StreamKind::Blocking);
    const Formula chunks = code.constant("chunks", settings.number("chunks"));
    const Formula steps = code.constant("steps", settings.number("work"));
    const Pointer in = code.buffer({"in", wordType, inputLocation(settings), elements, fillSeeds});
    const Pointer out =
        code.buffer({"out", wordType, outputLocation(settings), elements, nullptr, true});
    const Pointer data = code.buffer({"data", wordType, Location::Device, elements});

    Stage upload = copyStage(code, {{data, in}});
    if (settings.is("mistake", "blocking-copy"))
        upload = [&](const Chunk& chunk) {
            code.copy(data + chunk.first, in + chunk.first, chunk.count);
        };
    const Stage compute = [&](const Chunk& chunk) {
        const StreamRef stream =
            settings.is("mistake", "default-stream") ? StreamRef() : StreamRef(chunk.stream);
        code.launch({"transform",
                     blocksFor(chunk.count),
                     blockThreads,
                     stream,
                     {data + chunk.first},
                     {chunk.count, steps},
                     {chunk.count, steps}});
    };
    Chunking chunking{n, chunks, streams, settings.is("order", "breadth")};
    addMistake(code, settings, chunking);
    issueChunks(code, chunking, {upload, compute, copyStage(code, {{out, data}})});
    HostCode written = std::move(code).finish();
    written.coldKernel = settings.is("mistake", "cold-start");
    return written;
}

Parameter mistakeParameter()
{
    return choiceParameter("mistake", "Mistake",
                           "Common ways to lose the overlap without any error. The CUDA code under "
                           "the chart shows the line at fault.",
                           {{"none", "None"},
                            {"default-stream", "Kernel on the default stream"},
                            {"blocking-copy", "cudaMemcpy in the loop"},
                            {"device-sync", "Device sync in the loop"},
                            {"malloc-in-loop", "cudaMalloc in the loop"},
                            {"memset", "cudaMemset in the loop"},
                            {"cold-start", "No warm-up"}});
}

std::vector<Example> examples()
{
    std::vector<Example> all{{"", "4 streams", {}}};
    for (const int streams : {1, 2, 8, 16, 32})
        all.push_back({"streams-" + std::to_string(streams),
                       formatCount(streams, "stream"),
                       {{{"streams", streams}}}});
    all.push_back({"small", "Too little data for 32 streams", {{{"streams", 32}, {"size", MiB}}}});
    all.push_back({"small-streams-2",
                   "The same little data in 2 streams",
                   {{{"streams", 2}, {"size", MiB}}}});
    all.push_back({"breadth", "Breadth-first", {{{"order", "breadth"}}}});
    all.push_back({"pageable", "Pageable memory", {{{"memory", "pageable"}}}});
    for (const Choice& mistake : mistakeParameter().choices) {
        if (mistake.id != "none")
            all.push_back({mistake.id, mistake.label, {{{"mistake", mistake.id}}}});
    }
    all.push_back({"cold-start-breadth",
                   "No warm-up, breadth-first",
                   {{{"mistake", "cold-start"}, {"order", "breadth"}}}});
    all.push_back({"non-blocking",
                   "cudaMemset beside non-blocking streams",
                   {{{"mistake", "memset"}, {"stream-kind", "non-blocking"}}}});
    return all;
}

} // namespace

Workload pipelineWorkload()
{
    return {
        .id = "pipeline",
        .title = "Upload, compute, download",
        .question = "How much faster is it to split the work over streams?",
        .parameters =
            {streamsParameter(4, "Work in one stream runs in order. Work in different streams "
                                 "may run at the same time."),
             {.key = "chunks",
              .label = "Chunks",
              .help =
                  "The pieces that the data is cut into. They are dealt to the streams in turn.",
              .initial = automatic,
              .maximum = 1024,
              .automaticMeaning = "one per stream"},
             sizeParameter("Data", 64 * MiB, "The total that goes to the GPU and back."),
             {.key = "work",
              .label = "Kernel work",
              .help = "Steps of arithmetic on each value. Left automatic, it is scaled to the GPU "
                      "so that the kernel takes about as long as each copy.",
              .initial = automatic,
              .maximum = mostWork,
              .unit = "step",
              .automaticMeaning = "balanced"},
             memoryParameter(false),
             orderParameter(),
             mistakeParameter(),
             choiceParameter(
                 "stream-kind", "Stream kind",
                 "Blocking streams and the default stream wait for each other. Non-blocking "
                 "streams do not, so a kernel left on the default stream then races its copies.",
                 {{"blocking", "Blocking"}, {"non-blocking", "Non-blocking"}})},
        .resolve = resolve,
        .code = write,
        .baseline = {"1 stream",
                     [](const Settings& settings) {
                         return onOneStream(settings).with("mistake", "none");
                     }},
        .check =
            [](const Settings& settings, const Results& results) {
                return checkMixed(results, settings.number("work"));
            },

        .remedies = {{Cause::PageableMemory, "memory", "pinned"},
                     {Cause::DefaultStream, "mistake", "none"},
                     {Cause::BlockingCopy, "mistake", "none"},
                     {Cause::HostSync, "mistake", "none"},
                     {Cause::Race, "mistake", "none"},
                     {Cause::Allocation, "mistake", "none"},
                     {Cause::LazyLoading, "mistake", "none"},
                     {Cause::SingleStream, "streams", 4},
                     {Cause::FewChunks, "streams", 8},
                     {Cause::FewChunks, "chunks", automatic},
                     {Cause::LaunchBound, "chunks", 2},
                     {Cause::IssueOrder, "order", "breadth"},
                     {Cause::QueueSharing, "order", "breadth"}},
        .examples = examples()};
}

} // namespace core
