// The same small steps as many launches, as a graph, or as a loop inside one kernel.

#include "core/workload/Arithmetic.h"
#include "core/workload/builtin/Common.h"
#include "core/workload/builtin/Table.h"

namespace core {
namespace {

Plan plan(const Settings& settings)
{
    PlanBuilder plan;
    plan.streams(1);
    const Expr stream = 0;
    const Expr launches = plan.constant("launches", settings.number("launches"));
    const Expr steps = plan.constant("steps", settings.number("work"));
    const Pointer data =
        plan.buffer({"data", wordType, Location::Device, blockThreads, nullptr, true});

    // Entering and leaving the unrolled loop of `mix` takes as long as a few more steps.
    const Expr turnSteps = steps + std::min<std::int64_t>(settings.number("work"), 7);
    // The other arguments take 32 bytes.
    const auto [kernel, padding] = settings.is("arguments", "4KiB") ? std::pair("tick<4064>", 4064)
                                   : settings.is("arguments", "1KiB") ? std::pair("tick<992>", 992)
                                                                      : std::pair("tick<32>", 32);
    const auto launch = [&, name = kernel, bytes = padding](const Expr& first, const Expr& turns) {
        plan.launch({name,
                     1,
                     blockThreads,
                     stream,
                     {data},
                     {steps, first, turns},
                     {turns * blockThreads, turnSteps, turns},
                     bytes});
    };
    const auto launchEach = [&] {
        plan.loop("i", launches, [&](const Expr& i) {
            launch(i, 1);
            if (settings.is("method", "sync-each"))
                plan.call({.api = Api::SyncStream, .stream = stream});
        });
    };

    if (settings.is("method", "kernel-loop")) {
        launch(0, launches);
    } else if (settings.is("method", "graph")) {
        plan.capture(0, stream, launchEach);
        plan.endSetup();
        plan.call({.api = Api::LaunchGraph, .stream = stream});
    } else {
        launchEach();
    }
    plan.syncDevice();
    return std::move(plan).finish();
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
        .plan = plan,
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
