#include "kernels/tracer/Tracer.h"

#include "core/trace/Cupti.h"
#include "kernels/tracer/Buffers.h"
#include "kernels/tracer/LoadedCupti.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <utility>

namespace kernels {
namespace {

// CUPTI_ACTIVITY_KIND_KERNEL must never join these: it makes kernels run one at a time.
constexpr std::array tracedKinds{CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL, CUPTI_ACTIVITY_KIND_MEMCPY,
                                 CUPTI_ACTIVITY_KIND_MEMCPY2, CUPTI_ACTIVITY_KIND_MEMSET,
                                 CUPTI_ACTIVITY_KIND_OVERHEAD};
/// These slow every launch, so a program's calls are watched for the same facts instead.
constexpr std::array orderingKinds{CUPTI_ACTIVITY_KIND_STREAM, CUPTI_ACTIVITY_KIND_SYNCHRONIZATION,
                                   CUPTI_ACTIVITY_KIND_CUDA_EVENT};
constexpr std::array callKinds{CUPTI_ACTIVITY_KIND_RUNTIME, CUPTI_ACTIVITY_KIND_DRIVER};

constexpr std::array schedulingVariables{"CUDA_DEVICE_MAX_CONNECTIONS",
                                         "CUDA_DEVICE_MAX_COPY_CONNECTIONS", "CUDA_LAUNCH_BLOCKING",
                                         "CUDA_MODULE_LOADING"};

/// Calls that only read a value. Frameworks make several for every launch, and each would cost
/// a record.
constexpr std::array ignoredCalls{"cudaGetDevice",
                                  "cudaGetLastError",
                                  "cudaPeekAtLastError",
                                  "cudaDeviceGetAttribute",
                                  "cudaStreamIsCapturing",
                                  "cudaGetKernel",
                                  "cudaPushCallConfiguration",
                                  "cudaPopCallConfiguration",
                                  "cuCtxGetCurrent",
                                  "cuCtxGetDevice",
                                  "cuDeviceGetAttribute",
                                  "cuDevicePrimaryCtxGetState",
                                  "cuGetProcAddress",
                                  "cuKernelGetName",
                                  "cuKernelGetAttribute",
                                  "cuFuncGetName",
                                  "cuPointerGetAttribute",
                                  "cuStreamIsCapturing"};

constexpr std::size_t batchBytes = 4 * core::MiB;

void checkCupti(CUptiResult status, const char* call)
{
    if (status != CUPTI_SUCCESS)
        throw explain(status, call);
}
#define CUPTI_CHECK(call) checkCupti((call), #call)

void enable(std::span<const CUpti_ActivityKind> kinds)
{
    for (const CUpti_ActivityKind kind : kinds)
        CUPTI_CHECK(cuptiActivityEnable(kind));
}

/// Enabling calls one by one makes the ignored ones cheaper still, but cannot be undone at a
/// stroke.
void traceCalls(bool oneByOne)
{
    // Both came with CUDA 12.6.
    using Setter = CUptiResult(CUpti_CallbackId, std::uint8_t);
    auto* const setRuntime = findInCupti<Setter>("cuptiActivityEnableRuntimeApi");
    auto* const setDriver = findInCupti<Setter>("cuptiActivityEnableDriverApi");
    const bool canChoose = setRuntime != nullptr && setDriver != nullptr;
    if (!oneByOne || !canChoose)
        enable(callKinds);
    if (!canChoose)
        return;
    for (const auto& [domain, set] : {std::pair(CUPTI_CB_DOMAIN_RUNTIME_API, setRuntime),
                                      {CUPTI_CB_DOMAIN_DRIVER_API, setDriver}}) {
        for (CUpti_CallbackId id = 1; id < mostCallIds; ++id) {
            const char* name = nullptr;
            if (cuptiGetCallbackName(domain, id, &name) == CUPTI_SUCCESS && name != nullptr &&
                (std::ranges::count(ignoredCalls, core::plainCallName(name)) > 0) != oneByOne)
                set(id, oneByOne ? 1 : 0);
        }
    }
}

void lendBuffers()
{
    CUPTI_CHECK(cuptiSetThreadIdType(CUPTI_ACTIVITY_THREAD_ID_TYPE_SYSTEM));
    std::uint8_t zeroed = 1;
    std::size_t size = sizeof zeroed;
    // A CUPTI that does not know this zeroes the buffers once more, which is only slower.
    cuptiActivitySetAttribute(CUPTI_ACTIVITY_ATTR_ZEROED_OUT_ACTIVITY_BUFFER, &size, &zeroed);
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

Tracer::Tracer() : m_memory{static_cast<std::uint32_t>(getpid()), {}, loadedCuptiVersion()}
{
    // Subscribing is how a second profiler in the process is found out.
    static CUpti_SubscriberHandle subscriber = nullptr;
    if (subscriber == nullptr) {
        CUPTI_CHECK(cuptiSubscribe(&subscriber, nullptr, nullptr));
        lendBuffers();
    }
    CUPTI_CHECK(cuptiActivityEnableAndDump(CUPTI_ACTIVITY_KIND_CONTEXT));
    enable(orderingKinds);
    enable(tracedKinds);
    traceCalls(false);
}

Tracer::Tracer(DecoderMemory memory) : m_memory(std::move(memory))
{
    m_memory.version = loadedCuptiVersion();
    lendBuffers();
    sizeBuffersByDemand();
    enable(std::array{CUPTI_ACTIVITY_KIND_DEVICE, CUPTI_ACTIVITY_KIND_CONTEXT});
    enable(tracedKinds);
    traceCalls(true);
}

Tracer::~Tracer()
{
    cuptiActivityDisable(CUPTI_ACTIVITY_KIND_CONTEXT);
    std::ranges::for_each(orderingKinds, cuptiActivityDisable);
    std::ranges::for_each(tracedKinds, cuptiActivityDisable);
    std::ranges::for_each(callKinds, cuptiActivityDisable);
    cuptiActivityFlushAll(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
    discard();
}

bool Tracer::decode(std::size_t mostBytes, core::TraceBuilder& builder)
{
    const bool more =
        drainBuffers(mostBytes, [&](auto records) { decodeRecords(records, m_memory, builder); });
    std::size_t dropped = 0;
    CUPTI_CHECK(cuptiActivityGetNumDroppedRecords(nullptr, 0, &dropped));
    builder.trace().loss.dropped += static_cast<std::int64_t>(dropped);
    if (!std::exchange(m_notedEnvironment, true)) {
        for (const char* name : schedulingVariables) {
            if (const char* value = std::getenv(name))
                builder.trace().environment.push_back({name, value});
        }
    }
    return more;
}

core::Trace Tracer::collect()
{
    CUPTI_CHECK(cuptiActivityFlushAll(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED));
    decode(SIZE_MAX, m_collected);
    return core::TraceBuilder(m_collected).finish();
}

void Tracer::take(bool last, const std::function<void(core::Trace&)>& use)
{
    CUPTI_CHECK(cuptiActivityFlushAll(last ? CUPTI_ACTIVITY_FLAG_FLUSH_FORCED : 0));
    for (bool more = true; more;) {
        core::TraceBuilder builder;
        more = decode(batchBytes, builder);
        use(builder.trace());
    }
}

void Tracer::discard()
{
    drainBuffers(SIZE_MAX, [](auto) {});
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
