// Two uploads, a long add and a download per stream: the kernels, not the copies, set the pace.

#include "core/workload/Arithmetic.h"
#include "core/workload/builtin/Common.h"
#include "core/workload/builtin/Table.h"

#include <algorithm>

namespace core {
namespace {

constexpr std::int64_t mostBlocks = 1 << 20;

Settings resolve(const Settings& settings, const Device&)
{
    const std::int64_t perGrid = settings.number("streams") * settings.number("block");
    return settings.withAutomatic("grid",
                                  std::min((elementsOf(settings) - 1) / perGrid + 1, mostBlocks));
}

HostCode write(const Settings& settings)
{
    CodeBuilder code;
    const std::int64_t elements = elementsOf(settings);
    const Formula n = code.constant("n", elements);
    const Formula streams = code.streams(settings.number("streams"));
    const Formula blocks = code.constant("blocks", settings.number("grid"));
    const Formula threads = code.constant("threads", settings.number("block"));
    const Formula repeats = code.constant("repeats", settings.number("repeats"));
    const Pointer a = code.buffer({"a", floatType, Location::Pinned, elements, fillFractions<0>});
    const Pointer b = code.buffer({"b", floatType, Location::Pinned, elements, fillFractions<1>});
    const Pointer sum = code.buffer({"sum", floatType, Location::Pinned, elements, nullptr, true});
    const Pointer gpuA = code.buffer({"gpuA", floatType, Location::Device, elements});
    const Pointer gpuB = code.buffer({"gpuB", floatType, Location::Device, elements});
    const Pointer gpuSum = code.buffer({"gpuSum", floatType, Location::Device, elements});

    const Stage add = [&](const Chunk& chunk) {
        // An addition takes about a third as long as a step of `mix`.
        const KernelWork<Formula> work{chunk.count, repeats / 3,
                                       blocksFor(chunk.count, blocks * threads)};
        code.launch({"addRepeatedly",
                     blocks,
                     threads,
                     chunk.stream,
                     {gpuSum + chunk.first, gpuA + chunk.first, gpuB + chunk.first},
                     {chunk.count, repeats},
                     work});
    };
    issueChunks(code, {n, streams, streams, settings.is("order", "breadth")},
                {copyStage(code, {{gpuA, a}, {gpuB, b}}), add, copyStage(code, {{sum, gpuSum}})});
    return std::move(code).finish();
}

Verdict check(const Settings& settings, const Results& results)
{
    const auto sum = results.as<float>(0);
    const std::int64_t repeats = settings.number("repeats");
    return checkSample(sum, repeats, [&](std::int64_t i, float value) {
        return value == addedRepeatedly(fraction(i, 0), fraction(i, 1), repeats);
    });
}

} // namespace

Workload vectorAddWorkload()
{
    return {
        .id = "vector-add",
        .title = "Add two vectors",
        .question = "Why do kernels overlap only when the data is small, and uploads never?",
        .parameters =
            {streamsParameter(
                 4,
                 "Each stream uploads its part of both vectors, adds them and downloads the sum."),
             sizeParameter("Each vector", 16 * MiB,
                           "Less data needs fewer blocks, which leaves room for other kernels."),
             {.key = "repeats",
              .label = "Repeats",
              .help = "How often the kernel adds the second vector. More makes the kernels, not "
                      "the copies, set the pace.",
              .initial = 20'000,
              .maximum = 1'000'000},
             {.key = "block",
              .label = "Block size",
              .help = "Threads in each block, in whole warps of 32.",
              .initial = 256,
              .minimum = 32,
              .maximum = 1024,
              .multiple = 32,
              .unit = "thread"},
             {.key = "grid",
              .label = "Grid size",
              .help = "Blocks in each launch. A few leave SMs free for other streams' kernels; one "
                      "thread per value fills the GPU.",
              .initial = automatic,
              .maximum = mostBlocks,
              .unit = "block",
              .automaticMeaning = "cover the data"},
             orderParameter()},
        .resolve = resolve,
        .code = write,
        .check = check,
        .measure = [](const Settings&,
                      const Timing& timing) { return std::vector{kernelsAtOnce(timing)}; },
        .remedies = {{Cause::SingleStream, "streams", 4},
                     {Cause::FewChunks, "streams", 8},
                     {Cause::IssueOrder, "order", "breadth"},
                     {Cause::QueueSharing, "order", "breadth"}},
        .examples = {{"", "Kernels that fill the GPU", {}},
                     {"small", "Little data, so kernels overlap", {{{"size", 256 * KiB}}}},
                     {"small-grid", "Small grids, so kernels overlap", {{{"grid", 32}}}},
                     {"breadth", "Breadth-first", {{{"order", "breadth"}}}}}};
}

} // namespace core
