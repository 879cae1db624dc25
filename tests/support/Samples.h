#pragma once

// Hand-built traces for tests. They are never shown to a user.

#include "core/base/Error.h"
#include "core/trace/TraceBuilder.h"

#include <gmock/gmock.h>

namespace test {

struct Op {
    core::OperationKind kind;
    core::Nanos start;
    core::Nanos end;
    std::uint32_t stream = 1;
    std::uint32_t device = 0;
    std::string name = "scale(float*)";
};

/// Each operation gets a host call of its own; the first starts at time 0.
inline core::Trace traceOf(const std::vector<Op>& ops)
{
    core::TraceBuilder builder(core::TraceBuilder::Zero::IsATime);
    std::uint32_t id = 0;
    for (const Op& op : ops) {
        const bool kernel = op.kind == core::OperationKind::Kernel;
        const core::Nanos called = id++;
        builder.add(core::HostCall{called, called + 1,
                                   builder.name(kernel ? "cudaLaunchKernel" : "cudaMemcpyAsync"),
                                   builder.thread({1, 1}), id});
        core::Operation added{.start = op.start,
                              .end = op.end,
                              .stream = builder.stream({1, op.device, 1, op.stream}),
                              .correlation = id,
                              .kind = op.kind};
        if (kernel) {
            added.name = builder.name(op.name);
            added.shape = builder.shape({{8, 1, 1}, {256, 1, 1}, 16, 0});
        } else {
            added.bytes = core::MiB;
            added.source = added.target = core::MemoryKind::Pinned;
        }
        builder.add(added);
    }
    return std::move(builder).finish();
}

/// Three stages of 1 ms in each stream, staggered perfectly, with a serial baseline.
inline core::Trace pipelineTrace(std::uint32_t streams = 3)
{
    using enum core::OperationKind;
    constexpr core::Nanos ms = 1'000'000;
    std::vector<Op> staggered;
    std::vector<Op> serial;
    for (std::uint32_t stream = 1; stream <= streams; ++stream) {
        core::Nanos start = (stream - 1) * ms;
        for (const auto kind : {Upload, Kernel, Download}) {
            staggered.push_back({kind, start, start + ms, stream});
            serial.push_back({kind, std::ssize(serial) * ms, (std::ssize(serial) + 1) * ms});
            start += ms;
        }
    }
    core::Trace trace = traceOf(staggered);
    const core::Settings settings{{{"streams", streams}, {"size", 3 * core::MiB}}};
    trace.run = core::RunInfo{.workload = "pipeline",
                              .requested = settings,
                              .parameters = settings,
                              .verdict = core::Verdict{true, "Checked."}};
    trace.devices = {{.name = "Test GPU", .copyEngines = 2, .concurrentKernels = true}};
    trace.baseline = std::make_shared<const core::Trace>(traceOf(serial));
    trace.baselineName = "1 stream";
    return trace;
}

/// Matches a callable that throws an Error of this fault with these words in it.
inline auto fails(core::Fault fault, const std::string& words)
{
    return testing::Throws<core::Error>(
        testing::AllOf(testing::Property(&core::Error::fault, fault),
                       testing::Property(&core::Error::what, testing::HasSubstr(words))));
}

} // namespace test
