// A chain of kernels in each stream and no copies: only SMs and hardware queues hold them back.

#include "core/workload/Arithmetic.h"
#include "core/workload/builtin/Common.h"
#include "core/workload/builtin/Table.h"

namespace core {
namespace {

Settings resolve(const Settings& settings, const Device& device)
{
    // With several waves of blocks, the next kernel gets in only at the very end.
    constexpr std::int64_t waves = 8;
    const std::int64_t atOnce =
        device.multiprocessors.value_or(64) * device.threadsPerMultiprocessor.value_or(2048);
    return settings.withAutomatic("blocks", waves * atOnce / blockThreads);
}

HostCode write(const Settings& settings)
{
    CodeBuilder code;
    if (!settings.is("connections", "default"))
        code.queues(std::stoi(settings.choice("connections")));
    const Formula streams = code.streams(settings.number("streams"), StreamKind::Blocking,
                                         settings.is("priority", "last-high"));
    const Formula blocks = code.constant("blocks", settings.number("blocks"));
    const Formula kernels = code.constant("kernels", settings.number("kernels"));
    const Formula steps = code.constant("steps", settings.number("work"));
    const std::int64_t all = settings.number("streams") * settings.number("blocks") * blockThreads;
    const Pointer data = code.buffer({"data", wordType, Location::Device, all, nullptr, true});

    code.loop("s", streams, [&](const Formula& s) {
        const Formula first = code.let("first", s * blocks * blockThreads);
        code.loop("k", kernels, [&](const Formula& k) {
            code.launch({"advance",
                         blocks,
                         blockThreads,
                         s,
                         {data},
                         {first, steps, k},
                         {blocks * blockThreads, steps},
                         0,
                         {{data + first, blocks * blockThreads, true}}});
        });
    });
    return std::move(code).finish();
}

Settings plainly(const Settings& settings)
{
    return settings.with("priority", "equal");
}

} // namespace

Workload concurrentKernelsWorkload()
{
    return {
        .id = "concurrent-kernels",
        .title = "Kernels side by side",
        .question = "Why do my kernels not run side by side?",
        .parameters = {streamsParameter(4, "Each stream runs its own kernels, on its own data."),
                       {.key = "blocks",
                        .label = "Grid size",
                        .help = "Blocks of 256 threads in each kernel. Another kernel starts only "
                                "when this one leaves room on the SMs.",
                        .initial = automatic,
                        .maximum = 1 << 16,
                        .unit = "block",
                        .automaticMeaning = "fill the GPU"},
                       {.key = "kernels",
                        .label = "Kernels per stream",
                        .help = "Each waits for the one before it. While it waits, it holds up "
                                "streams that share its hardware queue.",
                        .initial = 2,
                        .maximum = 64,
                        .unit = "kernel"},
                       {.key = "work",
                        .label = "Kernel work",
                        .help = "Steps of arithmetic in each thread.",
                        .initial = 10'000,
                        .maximum = 1'000'000,
                        .unit = "step"},
                       choiceParameter("priority", "Stream priority",
                                       "Blocks from a stream of high priority take the next free "
                                       "places on the SMs, ahead of those already waiting.",
                                       {{"equal", "All equal"}, {"last-high", "Last stream high"}}),
                       choiceParameter(
                           "connections", "Hardware queues",
                           "CUDA_DEVICE_MAX_CONNECTIONS: the queues that streams are dealt to. "
                           "CUDA reads it once, so a change starts the GPU afresh.",
                           {{"default", "As set (8 if unset)"},
                            {"1", "1 queue"},
                            {"2", "2 queues"},
                            {"4", "4 queues"},
                            {"8", "8 queues"},
                            {"16", "16 queues"},
                            {"32", "32 queues"}})},
        .resolve = resolve,
        .code = write,
        .baseline = {"1 stream", plainly, true},
        .check =
            [](const Settings& settings, const Results& results) {
                return checkMixed(results, settings.number("kernels") * settings.number("work"));
            },
        .measure = [](const Settings&,
                      const Timing& timing) { return std::vector{kernelsAtOnce(timing)}; },
        .remedies = {{Cause::QueueSharing, "connections", "32"}},
        .examples =
            {{"", "Kernels that fill the GPU", {}},
             {"priority", "A stream with high priority", {{{"priority", "last-high"}}}},
             {"small", "Small grids run side by side", {{{"blocks", 4}}}},
             {"two-queues",
              "16 streams on 2 hardware queues",
              {{{"streams", 16}, {"blocks", 4}, {"work", 100'000}, {"connections", "2"}}}},
             {"many-queues",
              "16 streams on 32 hardware queues",
              {{{"streams", 16}, {"blocks", 4}, {"work", 100'000}, {"connections", "32"}}}}}};
}

} // namespace core
