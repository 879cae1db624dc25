#include "core/workload/builtin/Common.h"

#include "core/workload/Arithmetic.h"

#include <fmt/format.h>

#include <algorithm>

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

Parameter memoryParameter()
{
    return choiceParameter(
        "memory", "Host memory",
        "The GPU copies pinned memory (cudaMallocHost) by itself. Pageable "
        "memory (malloc) goes through a staging buffer, which holds up the host.",
        {{"pinned", "Pinned"}, {"pageable", "Pageable"}});
}

Parameter orderParameter()
{
    return choiceParameter("order", "Issue order",
                           "Chunk by chunk issues one chunk's upload, kernel and download, then "
                           "the next chunk's. Stage by stage issues all uploads, then all kernels, "
                           "then all downloads.",
                           {{"depth", "Chunk by chunk"}, {"breadth", "Stage by stage"}});
}

Location hostLocation(const Settings& settings)
{
    return settings.is("memory", "pageable") ? Location::Pageable : Location::Pinned;
}

Settings onOneStream(const Settings& settings)
{
    return settings.with("streams", 1);
}

void issueChunks(PlanBuilder& plan, const Expr& n, const Expr& chunks, const Expr& streams,
                 bool stageByStage, const std::vector<Stage>& stages)
{
    const auto overChunks = [&](std::span<const Stage> issued) {
        plan.loop("c", chunks, [&](const Expr& c) {
            const Expr first = plan.let("first", c * n / chunks);
            const Expr count = plan.let("count", (c + 1) * n / chunks - first);
            const Chunk chunk{first, count, chunks.text() == streams.text() ? c : c % streams};
            for (const Stage& stage : issued)
                stage(chunk);
        });
    };
    if (!stageByStage) {
        overChunks(stages);
        return;
    }
    for (const Stage& stage : stages)
        overChunks({&stage, 1});
}

Expr blocksFor(const Expr& count, const Expr& threads)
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
        std::min(count, std::clamp<std::int64_t>(2'000'000 / steps, 16, 4096));
    for (std::int64_t sample = 0; sample < samples; ++sample) {
        const std::int64_t index = sample * (count - 1) / std::max<std::int64_t>(samples - 1, 1);
        if (!isRight(index))
            return {false, fmt::format("Value {} differs from the CPU's.", formatCount(index))};
    }
    if (samples == count)
        return {true, "All match the CPU's."};
    return {true, fmt::format("A sample of {} matches the CPU's.", formatCount(samples))};
}

} // namespace core
