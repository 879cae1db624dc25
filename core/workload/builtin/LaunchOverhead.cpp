// The same small steps as many launches, as a graph, or as a loop inside one kernel.

#include "core/workload/Arithmetic.h"
#include "core/workload/builtin/Common.h"
#include "core/workload/builtin/Table.h"

namespace core {
namespace {

HostCode write(const Settings& settings)
{
    CodeBuilder code;
    code.streams(1);
    const Formula stream = 0;
    const Formula launches = code.constant("launches", settings.number("launches"));
    const Formula steps = code.constant("steps", settings.number("work"));
    const Pointer data =
        code.buffer({"data", wordType, Location::Device, blockThreads, nullptr, true});

    // Entering and leaving the unrolled loop of `mix` takes as long as a few more steps.
    const Formula turnSteps = steps + std::min<std::int64_t>(settings.number("work"), 7);
    // The other arguments take 32 bytes.
    const auto [kernel, padding] = settings.is("arguments", "4KiB") ? std::pair("tick<4064>", 4064)
                                   : settings.is("arguments", "1KiB") ? std::pair("tick<992>", 992)
                                                                      : std::pair("tick<32>", 32);
    const auto launch = [&, name = kernel, bytes = padding](const Formula& first,
                                                            const Formula& turns) {
        code.launch({name,
                     1,
                     blockThreads,
                     stream,
                     {data},
                     {steps, first, turns},
                     {turns * blockThreads, turnSteps, turns},
                     bytes,
                     {{data, blockThreads, true}}});
    };
    const auto launchEach = [&] {
        code.loop("i", launches, [&](const Formula& i) {
            launch(i, 1);
            if (settings.is("method", "sync-each"))
                code.sync(stream);
        });
    };

    if (settings.is("method", "kernel-loop")) {
        launch(0, launches);
    } else if (settings.is("method", "graph")) {
        code.capture(0, stream, launchEach);
        code.launchGraph(0, stream);
    } else {
        launchEach();
    }
    return std::move(code).finish();
}

Verdict check(const Settings& settings, const Results& results)
{
    return checkMixed(results, settings.number("launches") * settings.number("work"));
}

} // namespace

Workload launchOverheadWorkload()
{
    return {
        .id = "launch-overhead",
        .title = "Many small launches",
        .question = "Does calling a kernel 10,000 times cost more than looping inside it?",
        .parameters =
            {choiceParameter(
                 "method", "Method",
                 "A sync after each launch pays for the trip to the GPU and back. Queued launches "
                 "pay for the call. A graph is one call, and a loop in the kernel is one launch.",
                 {{"queued", "Queued launches"},
                  {"sync-each", "Sync after each launch"},
                  {"graph", "CUDA graph"},
                  {"kernel-loop", "Loop inside the kernel"}}),
             {.key = "launches",
              .label = "Launches",
              .help = "How many times the work is done, by launches or by turns of the loop.",
              .initial = 10'000,
              .maximum = 1'000'000,
              .unit = "time"},
             {.key = "work",
              .label = "Work per launch",
              .help = "Steps of arithmetic each time. Once they take longer than a launch, "
                      "queueing hides its cost.",
              .initial = 10,
              .maximum = 4000,
              .unit = "step"},
             choiceParameter("arguments", "Size of the arguments",
                             "Every launch copies its arguments to the GPU. 4 KiB is the most that "
                             "all GPUs take.",
                             {{"64B", "64 bytes"}, {"1KiB", "1 KiB"}, {"4KiB", "4 KiB"}})},
        .code = write,
        .baseline = {"one kernel",
                     [](const Settings& settings) {
                         return settings.with("method", "kernel-loop");
                     }},
        .check = check,
        .measure =
            [](const Settings& settings, const Timing& timing) {
                return std::vector{timeEach("launch_ns", "each time, untraced", timing,
                                            settings.number("launches"))};
            },
        .remedies = {{Cause::HostSync, "method", "queued"},
                     {Cause::LaunchBound, "method", "graph"}},
        .examples = {{"", "Queued launches", {}},
                     {"sync-each", "A sync after each", {{{"method", "sync-each"}}}},
                     {"graph", "A CUDA graph", {{{"method", "graph"}}}},
                     {"kernel-loop", "A loop inside the kernel", {{{"method", "kernel-loop"}}}}}};
}

} // namespace core
