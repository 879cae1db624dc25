#pragma once
// Made-up traces of any size, for benchmarks.

#include "core/trace/TraceBuilder.h"
#include "tests/support/ScriptedTrace.h"

#include <fmt/format.h>

#include <random>

namespace test {

/// A pipeline over 16 streams with uneven stages, 12 kernels and a host call for every operation.
inline core::Trace largePipeline(std::uint32_t operations)
{
    using enum core::OperationKind;
    core::TraceBuilder builder(core::TraceBuilder::Zero::IsATime);
    std::mt19937_64 random(4);
    const auto upTo = [&](core::Nanos most) {
        return static_cast<core::Nanos>(random() % static_cast<std::uint64_t>(most));
    };
    std::array<core::Nanos, 3> engineFree{};
    core::Nanos ready = 0;
    core::Nanos called = 0;
    for (std::uint32_t i = 0; i < operations; ++i) {
        const core::OperationKind kind = std::array{Upload, Kernel, Download}[i % 3];
        called += 3000 + upTo(2400);
        builder.add(
            core::HostCall{called, called + 2500,
                           builder.name(kind == Kernel ? "cudaLaunchKernel" : "cudaMemcpyAsync"),
                           builder.thread({1, 1}), i + 1});
        const core::Nanos start =
            std::max({called + 4000, engineFree[i % 3], kind == Upload ? 0 : ready}) + 500;
        ready = engineFree[i % 3] = start + 2000 + upTo(14'000);
        builder.add(core::Operation{
            .start = start,
            .end = ready,
            .bytes = kind == Kernel ? 0 : core::MiB,
            .stream = builder.stream({1, 0, 1, i / 3 % 16}),
            .name = kind == Kernel ? builder.name(fmt::format("stage{}(float*)", upTo(12)))
                                   : core::none,
            .correlation = i + 1,
            .kind = kind});
    }
    return std::move(builder).finish();
}

/// A training loop with three faults. Each step uploads a pageable batch, launches 200 kernels that
/// are mostly shorter than their launches, and waits for the last.
inline core::Trace largeLoop(std::uint32_t operations)
{
    using enum core::OperationKind;
    core::TraceBuilder builder(core::TraceBuilder::Zero::IsATime);
    builder.describe(core::Device{.name = "Made-up GPU", .multiprocessors = 100});
    std::mt19937 random(5);
    const core::Index stream =
        builder.describe(core::Stream{{1, 0, 1, 7}, core::StreamKind::Default});
    const core::Index shape = builder.shape({{400, 1, 1}, {256, 1, 1}});
    core::Nanos host = 0;
    core::Nanos gpu = 0;
    std::uint32_t id = 0;
    const auto call = [&](const char* name, core::Nanos end) {
        builder.add(core::HostCall{host, end, builder.name(name), builder.thread({1, 1}), ++id});
        host = end + 3000;
    };
    for (std::uint32_t i = 0; i < operations; ++i) {
        core::Operation op{.stream = stream, .correlation = id + 1};
        if (i % 201 == 0) {
            op = {.start = host + 50'000,
                  .end = host + 650'000,
                  .bytes = 4 * core::MiB,
                  .stream = stream,
                  .correlation = id + 1,
                  .kind = Upload,
                  .source = core::MemoryKind::Pageable};
            call("cudaMemcpyAsync", op.end);
        } else {
            op.start = std::max(host + 8000, gpu + 1000);
            op.end = op.start + 1000 +
                     static_cast<core::Nanos>(random() % (i % 201 > 190 ? 90'000 : 5000));
            op.name = builder.name(fmt::format("layer{}(float*)", i % 201 % 20));
            op.shape = shape;
            call("cudaLaunchKernel", host + 5000);
        }
        gpu = op.end;
        builder.add(op);
        if (i % 201 == 200)
            call("cudaStreamSynchronize", std::max(host, gpu) + 3000);
    }
    return std::move(builder).finish();
}

/// A loop of random make-up. Each step has up to 3,000 kernels of uneven lengths, in up to three
/// streams, and may have an upload, a pause of the host and a sync.
inline core::Trace randomLoop(std::uint32_t operations, std::uint32_t seed)
{
    std::mt19937 random(seed);
    const auto upTo = [&](core::Nanos most) {
        return static_cast<core::Nanos>(random() % static_cast<std::uint64_t>(most));
    };
    const core::Nanos kernels = 3 + upTo(core::Nanos{3} << upTo(11));
    const core::Nanos length = 1000 + upTo(20'000);
    const core::Nanos streams = 1 + upTo(3);
    const core::Nanos upload = upTo(2) * upTo(kernels * length);
    const core::Nanos pause = upTo(2) * upTo(kernels * length);
    const bool syncs = upTo(4) > 0;
    ScriptedTrace script;
    for (core::Nanos step = 0; step < operations / kernels; ++step) {
        script.pause(pause + upTo(1 + pause / 5));
        if (upload > 0)
            script.submit(core::OperationKind::Upload, 1, upload);
        for (core::Nanos kernel = 0; kernel < kernels; ++kernel)
            script.submit(core::OperationKind::Kernel,
                          static_cast<std::uint32_t>(1 + kernel * streams / kernels),
                          length / 2 + upTo(length));
        if (syncs)
            script.synchronise();
    }
    return std::move(script).finish();
}

/// The host waits after every kernel, so a phase could end at each.
inline core::Trace largeSyncedLoop(std::uint32_t operations)
{
    ScriptedTrace script;
    for (std::uint32_t i = 0; i < operations; ++i) {
        script.kernel = fmt::format("stage{}(float*)", i % 5);
        script.submit(core::OperationKind::Kernel, 1, 20'000);
        script.synchronise();
    }
    return std::move(script).finish();
}

} // namespace test
