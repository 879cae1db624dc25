// One addition per value, so all is transfer: by copies, or by kernels that reach into host memory.

#include "core/base/Error.h"
#include "core/workload/Arithmetic.h"
#include "core/workload/builtin/Common.h"
#include "core/workload/builtin/Table.h"

namespace core {
namespace {

constexpr std::int64_t rowLength = 1024;
constexpr std::int64_t gridBlocks = 1024;
constexpr std::int64_t stridedWaste = 8; ///< each 4-byte access moves a 32-byte sector

void refuseConflicts(const Settings& settings)
{
    if (settings.is("memory", "pageable") && !settings.is("transfer", "copies")) {
        throw Error(Fault::BadInput,
                    "A kernel cannot reach pageable memory, so zero-copy needs it pinned. Set Host "
                    "memory (memory) to pinned, or Transfer (transfer) to copies.");
    }
}

HostCode write(const Settings& settings)
{
    CodeBuilder code;
    const std::int64_t elements = elementsOf(settings);
    const Formula n = code.constant("n", elements);
    const Formula streams = code.streams(settings.number("streams"));
    const Formula width = code.constant("width", rowLength);
    const Pointer a =
        code.buffer({"a", floatType, inputLocation(settings), elements, fillFractions<0>});
    const Pointer b =
        code.buffer({"b", floatType, inputLocation(settings), elements, fillFractions<1>});
    const Pointer sum =
        code.buffer({"sum", floatType, outputLocation(settings), elements, nullptr, true});

    const bool copyIn = !settings.is("transfer", "zero-copy");
    const bool copyOut = settings.is("transfer", "copies");
    const auto onGpu = [&](const char* name) {
        return code.buffer({name, floatType, Location::Device, elements});
    };
    const Pointer fromA = copyIn ? onGpu("gpuA") : a;
    const Pointer fromB = copyIn ? onGpu("gpuB") : b;
    const Pointer to = copyOut ? onGpu("gpuSum") : sum;
    const std::int64_t linkBytes = floatType.bytes * ((copyIn ? 0 : 2) + (copyOut ? 0 : 1));

    std::vector<Stage> stages;
    if (copyIn)
        stages.push_back(copyStage(code, {{fromA, a}, {fromB, b}}));
    stages.emplace_back([&](const Chunk& chunk) {
        const std::vector pointers{to + chunk.first, fromA + chunk.first, fromB + chunk.first};
        if (settings.is("access", "strided")) {
            code.launch({"addRowPerThread",
                         blocksFor(chunk.count, width * blockThreads),
                         blockThreads,
                         chunk.stream,
                         pointers,
                         {chunk.count, width},
                         {chunk.count, 0, width, chunk.count * linkBytes * stridedWaste}});
        } else {
            code.launch({"addGridStride",
                         gridBlocks,
                         blockThreads,
                         chunk.stream,
                         pointers,
                         {chunk.count},
                         {chunk.count, 0, blocksFor(chunk.count, gridBlocks * blockThreads),
                          chunk.count * linkBytes}});
        }
    });
    if (copyOut)
        stages.push_back(copyStage(code, {{sum, to}}));
    issueChunks(code, {n, streams, streams}, stages);
    return std::move(code).finish();
}

Verdict check(const Settings&, const Results& results)
{
    return checkSample(results.as<float>(0), 1, [](std::int64_t i, float value) {
        return value == fraction(i, 0) + fraction(i, 1);
    });
}

} // namespace

Workload matrixAddWorkload()
{
    return {
        .id = "matrix-add",
        .title = "Add two matrices",
        .question = "It is all transfer. Why did zero-copy make it slower still?",
        .parameters =
            {streamsParameter(
                 1, "With more streams, one part's download runs beside the next part's uploads."),
             sizeParameter("Each matrix", 64 * MiB,
                           "Two of these go to the GPU, and one comes back."),
             choiceParameter("transfer", "Transfer",
                             "With zero-copy the kernel reads and writes host memory over the "
                             "link, so the chart shows no copy.",
                             {{"copies", "Copies"},
                              {"zero-copy", "Zero-copy"},
                              {"zero-copy-out", "Copy in, zero-copy out"}}),
             choiceParameter(
                 "access", "Access pattern",
                 "Strided gives each thread a row, so neighbouring threads touch memory far apart. "
                 "Coalesced has them touch neighbouring values, which travel together.",
                 {{"strided", "Strided: a row per thread"},
                  {"coalesced", "Coalesced: grid-stride"}}),
             memoryParameter(true)},
        .refuseConflicts = refuseConflicts,
        .code = write,
        .baseline = {"plain copies",
                     [](const Settings& settings) {
                         return onOneStream(settings).with("transfer", "copies");
                     }},
        .check = check,
        .measure =
            [](const Settings& settings, const Timing& timing) {
                return std::vector{throughput(3 * settings.number("size"), timing)};
            },
        .remedies = {{Cause::PageableMemory, "memory", "pinned"},
                     {Cause::SingleStream, "streams", 8},
                     {Cause::FewChunks, "streams", 8}},
        .examples = {{"", "All transfer", {}},
                     {"coalesced", "Copies, coalesced", {{{"access", "coalesced"}}}},
                     {"streams", "Copies over 8 streams", {{{"streams", 8}}}},
                     {"zero-copy-strided", "Zero-copy, strided", {{{"transfer", "zero-copy"}}}},
                     {"zero-copy",
                      "Zero-copy, coalesced",
                      {{{"transfer", "zero-copy"}, {"access", "coalesced"}}}},
                     {"zero-copy-out",
                      "Copy in, zero-copy out",
                      {{{"transfer", "zero-copy-out"}, {"access", "coalesced"}}}}}};
}

} // namespace core
