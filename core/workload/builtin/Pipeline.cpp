// Upload, compute, download, over chunks: the pattern that streams exist for.

#include "core/workload/Arithmetic.h"
#include "core/workload/builtin/Common.h"
#include "core/workload/builtin/Table.h"

#include <algorithm>
#include <cmath>

namespace core {
namespace {

constexpr std::int64_t mostWork = 1'000'000;

/// The steps per element that take as long as copying the element one way, to two digits.
std::int64_t balancedWork(const Rates& rates)
{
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

Plan plan(const Settings& settings)
{
    PlanBuilder plan;
    const std::int64_t elements = settings.number("size") / wordType.bytes;
    const Expr n = plan.constant("n", elements);
    const Expr streams = plan.streams(settings.number("streams"));
    const Expr chunks = plan.constant("chunks", settings.number("chunks"));
    const Expr steps = plan.constant("steps", settings.number("work"));
    const Location host = hostLocation(settings);
    const Pointer in = plan.buffer({"in", wordType, host, elements, fillSeeds});
    const Pointer out = plan.buffer({"out", wordType, host, elements, nullptr, true});
    const Pointer data = plan.buffer({"data", wordType, Location::Device, elements});

    const Stage upload = [&](const Chunk& chunk) {
        plan.copyAsync(data + chunk.first, in + chunk.first, chunk.count, chunk.stream);
    };
    const Stage compute = [&](const Chunk& chunk) {
        plan.launch({"transform",
                     blocksFor(chunk.count),
                     blockThreads,
                     chunk.stream,
                     {data + chunk.first},
                     {chunk.count, steps},
                     steps});
    };
    const Stage download = [&](const Chunk& chunk) {
        plan.copyAsync(out + chunk.first, data + chunk.first, chunk.count, chunk.stream);
    };
    issueChunks(plan, n, chunks, streams, settings.is("order", "breadth"),
                {upload, compute, download});
    plan.syncDevice();
    return std::move(plan).finish();
}

Verdict check(const Settings& settings, const Results& results)
{
    const auto out = results.as<std::uint32_t>(0);
    const std::int64_t steps = settings.number("work");
    return checkSample(std::ssize(out), steps,
                       [&](std::int64_t i) { return out[i] == mix(seed(i), steps); });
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
             memoryParameter(),
             orderParameter()},
        .resolve = resolve,
        .plan = plan,
        .baselineName = "1 stream",
        .baseline = onOneStream,
        .check = check};
}

} // namespace core
