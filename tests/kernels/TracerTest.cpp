// What the CUDA side does that needs no GPU: decoding hand-built records, and wording faults.

#include "kernels/tracer/Tracer.h"
#include "kernels/device/KernelTable.h"
#include "kernels/runtime/Cuda.h"
#include "kernels/tracer/RecordDecoder.h"

#include "core/source/Script.h"
#include "core/workload/Experiment.h"

#include <cstring>
#include <gmock/gmock.h>

namespace {

using namespace kernels;
using core::Fault;
using testing::HasSubstr;

template <typename Record>
Record record(CUpti_ActivityKind kind, std::uint32_t correlation, std::uint64_t start)
{
    Record made{};
    made.kind = kind;
    made.correlationId = correlation;
    made.start = start;
    made.end = start == 0 ? 0 : start + 10;
    return made;
}

template <typename... Records>
core::Trace decode(const Records&... records)
{
    core::TraceBuilder builder;
    DecoderMemory memory{42};
    decodeRecords(std::array{reinterpret_cast<const CUpti_Activity*>(&records)...}, memory,
                  builder);
    return std::move(builder).finish();
}

TEST(RecordDecoder, JoinsAKernelToTheRuntimeCallThatCameAfterIt)
{
    auto kernel = record<KernelRecord>(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL, 5, 200);
    kernel.name = "_Z5scalePf";
    kernel.contextId = 1;
    kernel.streamId = 7;
    auto runtime = record<CallRecord>(CUPTI_ACTIVITY_KIND_RUNTIME, 5, 100);
    runtime.cbid = CUPTI_RUNTIME_TRACE_CBID_cudaLaunchKernel_ptsz_v7000;
    const auto driver = record<CallRecord>(CUPTI_ACTIVITY_KIND_DRIVER, 5, 101);
    ContextRecord context{};
    context.kind = CUPTI_ACTIVITY_KIND_CONTEXT;
    context.contextId = 1;
    context.nullStreamId = 7;

    const core::Trace trace = decode(kernel, driver, runtime, context);
    ASSERT_EQ(trace.calls.size(), 1U);
    const core::Operation& op = trace.operations.at(0);
    EXPECT_EQ(trace.names[op.name], "scale(float*)");
    EXPECT_EQ(trace.names[trace.calls.at(op.call).name], "cudaLaunchKernel");
    EXPECT_EQ(trace.streamName(op.stream), "Default stream");
}

TEST(RecordDecoder, ReadsCopiesAndCountsTheUntimed)
{
    auto upload = record<CopyRecord>(CUPTI_ACTIVITY_KIND_MEMCPY, 1, 100);
    upload.copyKind = CUPTI_ACTIVITY_MEMCPY_KIND_HTOA;
    upload.srcKind = CUPTI_ACTIVITY_MEMORY_KIND_PAGEABLE;
    auto peer = record<PeerCopyRecord>(CUPTI_ACTIVITY_KIND_MEMCPY2, 77, 200);
    peer.copyKind = CUPTI_ACTIVITY_MEMCPY_KIND_PTOP;
    auto sync = record<SyncRecord>(CUPTI_ACTIVITY_KIND_SYNCHRONIZATION, 3, 300);
    sync.type = CUPTI_ACTIVITY_SYNCHRONIZATION_TYPE_CONTEXT_SYNCHRONIZE;
    sync.streamId = core::none;

    const core::Trace trace = decode(upload, peer, sync, CUpti_Activity{CUPTI_ACTIVITY_KIND_JIT},
                                     record<MemsetRecord>(CUPTI_ACTIVITY_KIND_MEMSET, 2, 0));
    ASSERT_EQ(trace.operations.size(), 2U);
    EXPECT_EQ(trace.operations[0].kind, core::OperationKind::Upload);
    EXPECT_EQ(trace.operations[0].source, core::MemoryKind::Pageable);
    EXPECT_EQ(trace.operations[1].kind, core::OperationKind::OtherCopy);
    EXPECT_EQ(trace.operations[1].correlation, 77U);
    EXPECT_EQ(trace.syncs.at(0).stream, core::none);
    EXPECT_EQ(trace.loss.untimed, 1);
}

TEST(RecordDecoder, NamesTheFarGpuOfAPeerCopy)
{
    auto pushed = record<PeerCopyRecord>(CUPTI_ACTIVITY_KIND_MEMCPY2, 1, 100);
    pushed.copyKind = CUPTI_ACTIVITY_MEMCPY_KIND_PTOP;
    pushed.deviceId = pushed.srcDeviceId = 1;
    pushed.dstDeviceId = 3;
    auto pulled = pushed;
    pulled.start = 105;
    pulled.deviceId = 3;
    const core::Trace trace = decode(pushed, pulled);
    EXPECT_EQ(std::pair(trace.operations.at(0).peer.value_or(0), trace.operations[0].isFromPeer),
              std::pair(std::uint8_t{3}, false));
    EXPECT_EQ(std::pair(trace.operations.at(1).peer.value_or(0), trace.operations[1].isFromPeer),
              std::pair(std::uint8_t{1}, true));
}

TEST(RecordDecoder, ReadsMigrationsAndFaults)
{
    UnifiedMemoryRecord moved{};
    moved.kind = CUPTI_ACTIVITY_KIND_UNIFIED_MEMORY_COUNTER;
    moved.counterKind = CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_BYTES_TRANSFER_HTOD;
    moved.start = 100;
    moved.end = 200;
    moved.value = 4096;
    moved.dstId = 2;
    moved.flags = CUPTI_ACTIVITY_UNIFIED_MEMORY_MIGRATION_CAUSE_COHERENCE;
    UnifiedMemoryRecord faults = moved;
    faults.counterKind = CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_GPU_PAGE_FAULT;
    const core::Trace trace = decode(moved, faults);
    const core::Operation& op = trace.operations.at(0);
    EXPECT_EQ(op.kind, core::OperationKind::Upload);
    EXPECT_FALSE(op.isPrefetch);
    EXPECT_EQ(trace.streams[op.stream].kind, core::StreamKind::Migrations);
    EXPECT_EQ(trace.streams[op.stream].key.device, 2U);
    EXPECT_EQ(trace.names[trace.overheads.at(0).name], "Driver serves page faults");
}

TEST(RecordDecoder, ReadsNoFieldThatAnOlderCuptiLacks)
{
    // What lies past the end of an older record is the next one.
    SyncRecord sync;
    OverheadRecord overhead;
    std::memset(&sync, 0, sizeof sync);
    std::memset(&overhead, 1, sizeof overhead);
    std::memset(reinterpret_cast<char*>(&sync) + 40, 1, std::min<std::size_t>(sizeof sync - 40, 2));
    sync.kind = CUPTI_ACTIVITY_KIND_SYNCHRONIZATION;
    overhead.kind = CUPTI_ACTIVITY_KIND_OVERHEAD;
    core::TraceBuilder builder;
    DecoderMemory memory{.version = 18};
    decodeRecords(std::array{reinterpret_cast<const CUpti_Activity*>(&sync),
                             reinterpret_cast<const CUpti_Activity*>(&overhead)},
                  memory, builder);
    EXPECT_EQ(builder.trace().syncs.at(0).event, 0);
    EXPECT_EQ(builder.trace().overheads.at(0).correlation, 0U);
}

TEST(Faults, EachHasItsOwnSentence)
{
    const std::vector<std::tuple<core::Error, Fault, const char*>> cases{
        {explain(cudaErrorInsufficientDriver, "f()", 0), Fault::NoDriver, "install its driver"},
        {explain(cudaErrorInsufficientDriver, "f()", 11040), Fault::OldDriver, "CUDA 11.4"},
        {explain(cudaErrorNoDevice, "f()", 1), Fault::NoDevice, "CUDA_VISIBLE_DEVICES"},
        {explain(cudaErrorNoKernelImageForDevice, "f()", 1), Fault::UnsupportedGpu, "toolkit"},
        {explain(cudaErrorMemoryAllocation, "cudaMalloc(&p)", 1), Fault::GpuMemory, "less data"},
        {explain(cudaErrorMemoryAllocation, "cudaHostAlloc(&p)", 1), Fault::HostMemory, "pin"},
        {explain(cudaErrorIllegalAddress, "cudaDeviceSynchronize()", 1), Fault::Cuda,
         "cudaDeviceSynchronize failed with cudaErrorIllegalAddress"},
        {explain(CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED, "f()"), Fault::ProfilerBusy,
         "Another profiler"}};
    for (const auto& [error, fault, words] : cases) {
        EXPECT_EQ(error.fault(), fault) << words;
        EXPECT_THAT(error.what(), HasSubstr(words));
    }
}

TEST(KernelTable, HasEveryKernelThatAWorkloadLaunchesWithTheSameArguments)
{
    const core::Device device{
        .multiprocessors = 100, .threadsPerMultiprocessor = 2048, .rates = {50, 50, 5000, 0.1}};
    const auto check = [&](const core::Workload& workload, const core::Settings& settings) {
        unroll(workload.code(workload.resolve(settings, device)))
            .forEachCall([](const core::Call& call) {
                if (call.verb != core::Verb::Kernel)
                    return;
                const Kernel& kernel = findKernel(call.launch.kernel);
                ASSERT_EQ(kernel.pointers, call.pointers.size()) << kernel.name;
                ASSERT_EQ(kernel.numbers, call.launch.numbers.size()) << kernel.name;
            });
    };
    for (const core::Workload& workload : core::workloads()) {
        check(workload, workload.defaults());
        for (const core::Parameter& parameter : workload.parameters) {
            for (const core::Choice& choice : parameter.choices)
                check(workload, workload.defaults().with(parameter.key, choice.id));
        }
    }
}

} // namespace
