#include "core/workload/builtin/Common.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace core {

Parameter streamsParameter(std::int64_t initial, std::string help)
{
    return {.key = "streams",
            .label = "Streams",
            .help = std::move(help),
            .initial = initial,
            .maximum = 64};
}

Parameter sizeParameter(std::string label, std::int64_t initial, std::string help)
{
    return {.key = "size",
            .label = std::move(label),
            .help = std::move(help) + " It is rounded down to whole 4-byte values.",
            .type = ParameterType::Bytes,
            .initial = initial,
            .minimum = 4 * KiB,
            .maximum = 256 * GiB,
            .multiple = 4};
}

Parameter memoryParameter(bool offersWriteCombined)
{
    Parameter memory =
        choiceParameter("memory", "Host memory",
                        "The GPU copies pinned memory (cudaMallocHost) by itself. Pageable memory "
                        "(malloc) goes through a staging buffer, which holds up the host.",
                        {{"pinned", "Pinned"}, {"pageable", "Pageable"}});
    if (offersWriteCombined) {
        memory.choices.push_back({"write-combined", "Write-combined"});
        memory.help += " Write-combined memory is pinned and bypasses the CPU's cache; only inputs "
                       "use it, since the CPU reads it very slowly.";
    }
    return memory;
}

Parameter orderParameter()
{
    return choiceParameter("order", "Issue order",
                           "Depth-first issues one chunk's upload, kernel and download, then "
                           "the next chunk's. Breadth-first issues all uploads, then all kernels, "
                           "then all downloads.",
                           {{"depth", "Depth-first"}, {"breadth", "Breadth-first"}});
}

std::int64_t elementsOf(const Settings& settings)
{
    return settings.number("size") / wordType.bytes;
}

Location inputLocation(const Settings& settings)
{
    return settings.is("memory", "write-combined") ? Location::WriteCombined
                                                   : outputLocation(settings);
}

Location outputLocation(const Settings& settings)
{
    return settings.is("memory", "pageable") ? Location::Pageable : Location::Pinned;
}

void issueChunks(CodeBuilder& code, const Chunking& chunking, const std::vector<Stage>& stages)
{
    const Formula& n = chunking.n;
    const Formula& chunks = chunking.chunks;
    const auto overChunks = [&](std::span<const Stage> issued) {
        code.loop("c", chunks, [&](const Formula& c) {
            const Formula first = code.let("first", c * n / chunks);
            const Formula count = code.let("count", (c + 1) * n / chunks - first);
            const Chunk chunk{first, count,
                              chunks.line == chunking.streams.line ? c : c % chunking.streams};
            if (chunking.beforeEachTurn)
                chunking.beforeEachTurn(chunk);
            for (const Stage& stage : issued)
                stage(chunk);
            if (chunking.afterEachTurn)
                chunking.afterEachTurn(chunk);
        });
    };
    if (!chunking.stageByStage) {
        overChunks(stages);
        return;
    }
    for (const Stage& stage : stages)
        overChunks({&stage, 1});
}

Stage copyStage(CodeBuilder& code, std::vector<CopyEnds> routes)
{
    return [&code, routes = std::move(routes)](const Chunk& chunk) {
        for (const CopyEnds& route : routes)
            code.copyAsync(route.target + chunk.first, route.source + chunk.first, chunk.count,
                           chunk.stream);
    };
}

Formula blocksFor(const Formula& count, const Formula& threads)
{
    return (count - 1) / threads + 1;
}

void fillSeeds(void* data, std::int64_t first, std::int64_t last)
{
    for (std::int64_t i = first; i < last; ++i)
        static_cast<std::uint32_t*>(data)[i] = seed(i);
}

Verdict checkSample(std::int64_t count, std::int64_t steps,
                    const std::function<bool(std::int64_t index)>& isRight)
{
    const std::int64_t samples =
        std::min(count, std::clamp<std::int64_t>(6'000'000 / steps, 2, 4096));
    for (std::int64_t sample = 0; sample < samples; ++sample) {
        const std::int64_t index = sample * (count - 1) / std::max<std::int64_t>(samples - 1, 1);
        if (!isRight(index))
            return {false, fmt::format("Value {} differs from the CPU's.", formatCount(index))};
    }
    if (samples == count)
        return {true, "All match the CPU's."};
    return {true, fmt::format("A sample of {} matches the CPU's.", formatCount(samples))};
}

Verdict checkMixed(const Results& results, std::int64_t steps)
{
    return checkSample(
        results.as<std::uint32_t>(0), steps,
        [&](std::int64_t i, std::uint32_t value) { return value == mix(seed(i), steps); });
}

Metric throughput(std::int64_t bytes, const Timing& timing)
{
    const double rate = static_cast<double>(bytes) / static_cast<double>(timing.untraced);
    return {"gb_per_s", rate, formatBandwidth(rate), "over the link"};
}

Metric timeEach(std::string key, std::string caption, const Timing& timing, std::int64_t count)
{
    const double each = static_cast<double>(timing.untraced) / static_cast<double>(count);
    return {std::move(key), each, formatDuration(std::llround(each)), std::move(caption)};
}

Metric kernelsAtOnce(const Timing& timing)
{
    return {"kernels_at_once", timing.kernelsAtOnce, fmt::format("{:.1f}", timing.kernelsAtOnce),
            "kernels at once"};
}

} // namespace core
