#include "kernels/measure/Rates.h"

#include "core/source/CodeBuilder.h"
#include "kernels/executor/Executor.h"

#include <algorithm>
#include <array>

namespace kernels {
namespace {

using core::CodeBuilder;
using core::Location;
using core::Pointer;

constexpr std::int64_t elements = 4 * core::MiB;
constexpr core::Nanos longEnough = 1'000'000; ///< to drown the cost of the call

using Body = std::function<void(CodeBuilder&, const Pointer& host, const Pointer& gpu)>;

/// The median of a few tries. One before them loads the kernel and wakes the link. The best would
/// mislead: a host can carry both directions well for a moment, and not for a whole pipeline.
core::Nanos usualTime(BufferPool& pool, const Body& body)
{
    CodeBuilder builder;
    const Pointer host = builder.buffer({"host", core::wordType, Location::Pinned, elements});
    body(builder, host, builder.buffer({"gpu", core::wordType, Location::Device, elements}));
    core::Script script = unroll(std::move(builder).finish());
    // The last call syncs the device, whose trip to the host and back would count as work.
    script.calls.pop_back();
    Executor executor(script, pool);
    Stopwatch stopwatch;
    stopwatch.time([&] { executor.run(); });
    std::array<core::Nanos, 3> times{};
    for (core::Nanos& time : times)
        time = stopwatch.time([&] { executor.run(); });
    std::ranges::sort(times);
    return std::max<core::Nanos>(times[1], 1);
}

double copyRate(BufferPool& pool, bool upload)
{
    const core::Nanos time =
        usualTime(pool, [&](CodeBuilder& code, const Pointer& host, const Pointer& gpu) {
            code.copyAsync(upload ? gpu : host, upload ? host : gpu, elements, {});
        });
    return static_cast<double>(elements * core::wordType.bytes) / static_cast<double>(time);
}

/// It moves more than the CPU's cache would hold, as a real pipeline does.
double rateBothWays(BufferPool& pool)
{
    constexpr std::int64_t words = 4 * elements;
    const core::Nanos time = usualTime(pool, [](CodeBuilder& code, const Pointer&, const Pointer&) {
        const auto buffer = [&](const char* name, Location location) {
            return code.buffer({name, core::wordType, location, words});
        };
        const Pointer sent = buffer("sent", Location::Pinned);
        const Pointer back = buffer("back", Location::Pinned);
        const Pointer fresh = buffer("fresh", Location::Device);
        const Pointer done = buffer("done", Location::Device);
        code.streams(2);
        code.copyAsync(fresh, sent, words, core::Formula(0));
        code.copyAsync(back, done, words, core::Formula(1));
    });
    return static_cast<double>(2 * words * core::wordType.bytes) / static_cast<double>(time);
}

/// The buffer is larger than any GPU's cache.
double memsetRate(BufferPool& pool)
{
    constexpr std::int64_t words = 32 * core::MiB;
    constexpr int turns = 4;
    const core::Nanos time = usualTime(pool, [](CodeBuilder& code, const Pointer&, const Pointer&) {
        const Pointer wide = code.buffer({"wide", core::wordType, Location::Device, words});
        for (int turn = 0; turn < turns; ++turn)
            code.memset(wide, words);
    });
    return static_cast<double>(turns * words * core::wordType.bytes) / static_cast<double>(time);
}

/// Steps per nanosecond in each thread. The work starts small, to be safe on a slow GPU.
double stepRate(BufferPool& pool, std::int64_t blocks, std::int64_t threads)
{
    for (std::int64_t steps = 256;; steps *= 4) {
        const core::Nanos time = usualTime(pool, [&](CodeBuilder& code, const Pointer&,
                                                     const Pointer& gpu) {
            code.launch({"transform", blocks, threads, {}, {gpu}, {blocks * threads, steps}, {}});
        });
        if (time >= longEnough)
            return static_cast<double>(steps) / static_cast<double>(time);
    }
}

} // namespace

core::Rates measureLink()
{
    BufferPool pool;
    return {.upload = copyRate(pool, true),
            .download = copyRate(pool, false),
            .bothWays = rateBothWays(pool)};
}

core::Rates measureRates()
{
    constexpr std::int64_t threads = 256;
    core::Rates rates = measureLink();
    BufferPool pool;
    rates.memory = memsetRate(pool);
    rates.gpuSteps = stepRate(pool, elements / threads, threads) * elements;
    rates.threadSteps = stepRate(pool, 1, 1);
    return rates;
}

} // namespace kernels
