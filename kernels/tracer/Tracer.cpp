#include "kernels/tracer/Tracer.h"

#include "kernels/Cuda.h"
#include "kernels/tracer/RecordDecoder.h"

#include <fmt/format.h>
#include <unistd.h>

#include <mutex>
#include <utility>

namespace kernels {
namespace {

// CUPTI_ACTIVITY_KIND_KERNEL must never join these: it makes kernels run one at a time.
constexpr std::array tracedKinds{
    CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL, CUPTI_ACTIVITY_KIND_MEMCPY,
    CUPTI_ACTIVITY_KIND_MEMCPY2,           CUPTI_ACTIVITY_KIND_MEMSET,
    CUPTI_ACTIVITY_KIND_RUNTIME,           CUPTI_ACTIVITY_KIND_DRIVER,
    CUPTI_ACTIVITY_KIND_SYNCHRONIZATION,   CUPTI_ACTIVITY_KIND_CUDA_EVENT,
    CUPTI_ACTIVITY_KIND_OVERHEAD,          CUPTI_ACTIVITY_KIND_STREAM};

constexpr std::array schedulingVariables{"CUDA_DEVICE_MAX_CONNECTIONS",
                                         "CUDA_DEVICE_MAX_COPY_CONNECTIONS", "CUDA_LAUNCH_BLOCKING",
                                         "CUDA_MODULE_LOADING"};

constexpr std::size_t bufferBytes = 4 * core::MiB;

void checkCupti(CUptiResult status, const char* call)
{
    if (status != CUPTI_SUCCESS)
        throw explain(status, call);
}
#define CUPTI_CHECK(call) checkCupti((call), #call)

/// CUPTI calls in from its own threads, so the callbacks only move buffers between lists.
/// Buffers are reused, which keeps page faults out of the calls being timed.
struct Buffers {
    std::mutex mutex;
    std::vector<std::uint8_t*> spare;
    std::vector<std::span<std::uint8_t>> filled;
};

/// Never destroyed, since CUPTI may call back while the process exits.
Buffers& buffers()
{
    static auto* const all = new Buffers;
    return *all;
}

void CUPTIAPI lendBuffer(std::uint8_t** buffer, std::size_t* size, std::size_t* mostRecords)
{
    const std::lock_guard lock(buffers().mutex);
    auto& spare = buffers().spare;
    if (spare.empty())
        spare.push_back(static_cast<std::uint8_t*>(std::malloc(bufferBytes)));
    *buffer = spare.back();
    spare.pop_back();
    *size = *buffer != nullptr ? bufferBytes : 0;
    *mostRecords = 0;
}

void CUPTIAPI takeBuffer(CUcontext, std::uint32_t, std::uint8_t* buffer, std::size_t,
                         std::size_t validBytes)
{
    const std::lock_guard lock(buffers().mutex);
    buffers().filled.emplace_back(buffer, validBytes);
}

/// Passes every pending record to `use`, then frees their buffers for reuse.
void drain(const std::function<void(std::span<const CUpti_Activity* const>)>& use)
{
    std::unique_lock lock(buffers().mutex);
    const auto filled = std::exchange(buffers().filled, {});
    lock.unlock();
    std::vector<const CUpti_Activity*> records;
    for (const auto buffer : filled) {
        CUpti_Activity* record = nullptr;
        while (cuptiActivityGetNextRecord(buffer.data(), buffer.size(), &record) == CUPTI_SUCCESS)
            records.push_back(record);
    }
    use(records);
    lock.lock();
    for (const auto buffer : filled)
        buffers().spare.push_back(buffer.data());
}

/// Subscribing is how a second profiler in the process is found out.
void attach()
{
    static CUpti_SubscriberHandle subscriber = nullptr;
    if (subscriber != nullptr)
        return;
    CUPTI_CHECK(cuptiSubscribe(&subscriber, nullptr, nullptr));
    CUPTI_CHECK(cuptiSetThreadIdType(CUPTI_ACTIVITY_THREAD_ID_TYPE_SYSTEM));
    CUPTI_CHECK(cuptiActivityRegisterCallbacks(lendBuffer, takeBuffer));
}

} // namespace

core::Error explain(CUptiResult status, std::string_view call)
{
    using core::Fault;
    switch (status) {
    case CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED:
        return {Fault::ProfilerBusy,
                "Another profiler or debugger holds CUPTI, which serves one at a time. Start "
                "Streamscope outside Nsight or cuda-gdb, with CUDA_INJECTION64_PATH unset."};
    case CUPTI_ERROR_NOT_INITIALIZED:
        return {Fault::OldDriver, "The NVIDIA driver is too old for this build's CUPTI. Update the "
                                  "driver, or build Streamscope with an older CUDA toolkit."};
    case CUPTI_ERROR_INSUFFICIENT_PRIVILEGES:
        return {Fault::UnsupportedGpu, "This system lets only its administrator trace the GPU. Ask "
                                       "for profiling to be opened to all users."};
    case CUPTI_ERROR_CMP_DEVICE_NOT_SUPPORTED:
    case CUPTI_ERROR_VIRTUALIZED_DEVICE_NOT_SUPPORTED:
        return {Fault::UnsupportedGpu,
                "CUPTI cannot trace mining cards or this kind of virtual GPU. Use another GPU."};
    default:
        const char* name = "an unknown error";
        cuptiGetResultString(status, &name);
        return {Fault::Cuda, fmt::format("{} failed with {}. Run again; if it recurs, update the "
                                         "NVIDIA driver.",
                                         call.substr(0, call.find('(')), name)};
    }
}

bool canTrace(int device)
{
    int supported = 1; // if CUPTI cannot say, a run will give its reason
    cuptiDeviceSupported(device, &supported);
    return supported != 0;
}

Tracer::Tracer()
{
    attach();
    CUPTI_CHECK(cuptiActivityEnableAndDump(CUPTI_ACTIVITY_KIND_CONTEXT));
    for (const CUpti_ActivityKind kind : tracedKinds)
        CUPTI_CHECK(cuptiActivityEnable(kind));
}

Tracer::~Tracer()
{
    cuptiActivityDisable(CUPTI_ACTIVITY_KIND_CONTEXT);
    for (const CUpti_ActivityKind kind : tracedKinds)
        cuptiActivityDisable(kind);
    cuptiActivityFlushAll(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
    drain([](auto) {});
}

core::Trace Tracer::collect()
{
    // A flush does not wait for the GPU, and unless forced it withholds part-filled buffers.
    CUDA_CHECK(cudaDeviceSynchronize());
    CUPTI_CHECK(cuptiActivityFlushAll(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED));
    core::TraceBuilder builder;
    drain([&](auto records) {
        decodeRecords(records, static_cast<std::uint32_t>(getpid()), builder);
    });
    std::size_t dropped = 0;
    CUPTI_CHECK(cuptiActivityGetNumDroppedRecords(nullptr, 0, &dropped));
    builder.trace().loss.dropped = static_cast<std::int64_t>(dropped);
    for (const char* name : schedulingVariables) {
        if (const char* value = std::getenv(name))
            builder.trace().environment.push_back({name, value});
    }
    return std::move(builder).finish();
}

core::Nanos Tracer::now()
{
    std::uint64_t time = 0;
    CUPTI_CHECK(cuptiGetTimestamp(&time));
    return static_cast<core::Nanos>(time);
}

std::uint32_t Tracer::streamId(cudaStream_t stream)
{
    std::uint32_t id = 0;
    CUPTI_CHECK(cuptiGetStreamIdEx(nullptr, stream, 0, &id));
    return id;
}

} // namespace kernels
