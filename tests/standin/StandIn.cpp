#include "tests/standin/StandIn.h"

#include "kernels/tracer/CuptiRecords.h"

#include <unistd.h>

#include <array>
#include <atomic>
#include <cstring>
#include <ctime>
#include <map>
#include <mutex>
#include <set>
#include <vector>

namespace {

/// Every record takes this many bytes of a buffer.
constexpr std::size_t slot = 256;
static_assert(sizeof(kernels::KernelRecord) <= slot);

struct State {
    std::mutex mutex;
    CUpti_CallbackFunc subscriber = nullptr;
    std::set<std::pair<CUpti_CallbackDomain, CUpti_CallbackId>> watched;
    CUpti_BuffersCallbackRequestFunc lend = nullptr;
    CUpti_BuffersCallbackCompleteFunc giveBack = nullptr;
    std::vector<std::array<std::uint8_t, slot>> records;
    std::atomic<std::uint32_t> correlation = 0;
};

State& state()
{
    static auto* const all = new State;
    return *all;
}

const char* nameOf(CUpti_CallbackId id)
{
    static const std::map<CUpti_CallbackId, const char*> names{
        {CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel, "cuLaunchKernel"},
        {CUPTI_DRIVER_TRACE_CBID_cuEventRecord, "cuEventRecord"},
        {CUPTI_DRIVER_TRACE_CBID_cuStreamWaitEvent, "cuStreamWaitEvent"},
        {CUPTI_DRIVER_TRACE_CBID_cuMemcpyHtoD_v2, "cuMemcpyHtoD_v2"},
        {CUPTI_DRIVER_TRACE_CBID_cuMemcpyDtoH_v2, "cuMemcpyDtoH_v2"},
        {CUPTI_DRIVER_TRACE_CBID_cuMemcpyHtoDAsync_v2, "cuMemcpyHtoDAsync_v2"},
        {CUPTI_DRIVER_TRACE_CBID_cuMemcpyDtoHAsync_v2, "cuMemcpyDtoHAsync_v2"},
        {CUPTI_DRIVER_TRACE_CBID_cuMemAllocHost_v2, "cuMemAllocHost_v2"},
        {CUPTI_DRIVER_TRACE_CBID_cuStreamSynchronize, "cuStreamSynchronize"},
        {CUPTI_DRIVER_TRACE_CBID_cuLaunchHostFunc, "cuLaunchHostFunc"},
        {CUPTI_DRIVER_TRACE_CBID_cuStreamBeginCapture_v2, "cuStreamBeginCapture_v2"},
        {CUPTI_DRIVER_TRACE_CBID_cuStreamEndCapture, "cuStreamEndCapture"},
        {CUPTI_DRIVER_TRACE_CBID_cuStreamWriteValue32_v2, "cuStreamWriteValue32_v2"},
        {CUPTI_DRIVER_TRACE_CBID_cuStreamWaitValue32_v2, "cuStreamWaitValue32_v2"},
        {CUPTI_DRIVER_TRACE_CBID_cuGraphInstantiateWithFlags, "cuGraphInstantiateWithFlags"},
        {CUPTI_DRIVER_TRACE_CBID_cuCtxSetCurrent, "cuCtxSetCurrent"},
        {CUPTI_DRIVER_TRACE_CBID_cuProfilerStart, "cuProfilerStart"},
        {CUPTI_DRIVER_TRACE_CBID_cuProfilerStop, "cuProfilerStop"}};
    return names.contains(id) ? names.at(id) : nullptr;
}

template <typename Record>
void addRecord(CUpti_ActivityKind kind, Record record)
{
    timespec time{};
    clock_gettime(CLOCK_REALTIME, &time);
    record.kind = kind;
    record.start = static_cast<std::uint64_t>(time.tv_sec * 1'000'000'000 + time.tv_nsec);
    record.end = record.start + 10;
    record.correlationId = state().correlation;
    const std::lock_guard lock(state().mutex);
    std::memcpy(state().records.emplace_back().data(), &record, sizeof record);
}

} // namespace

void standInGraphChange(CUpti_CallbackIdResource change, std::uint64_t node,
                        std::uint64_t dependency)
{
    CUpti_GraphData graph{};
    graph.node = reinterpret_cast<CUgraphNode>(&node);
    graph.dependency = reinterpret_cast<CUgraphNode>(&dependency);
    CUpti_ResourceData data{};
    data.resourceDescriptor = &graph;
    if (state().watched.contains({CUPTI_CB_DOMAIN_RESOURCE, change}))
        state().subscriber(nullptr, CUPTI_CB_DOMAIN_RESOURCE, change, &data);
}

void standInCall(CUpti_driver_api_trace_cbid id, void* parameters,
                 const std::function<void()>& meanwhile)
{
    CUresult result = CUDA_SUCCESS;
    CUpti_CallbackData data{};
    data.functionName = nameOf(id);
    cuLaunchKernel_params noKernel{};
    data.functionParams = parameters != nullptr ? parameters : &noKernel;
    data.functionReturnValue = &result;
    data.correlationId = ++state().correlation;
    for (const auto site : {CUPTI_API_ENTER, CUPTI_API_EXIT}) {
        data.callbackSite = site;
        if (state().subscriber != nullptr &&
            state().watched.contains({CUPTI_CB_DOMAIN_DRIVER_API, id}))
            state().subscriber(nullptr, CUPTI_CB_DOMAIN_DRIVER_API, id, &data);
        if (site == CUPTI_API_ENTER && meanwhile)
            meanwhile();
    }
    kernels::CallRecord call{};
    call.cbid = id;
    addRecord(CUPTI_ACTIVITY_KIND_DRIVER, call);
    if (id == CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel)
        addRecord(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL, kernels::KernelRecord{});
}

void standInCopy()
{
    cuMemcpyHtoD_v2_params nothing{};
    standInCall(CUPTI_DRIVER_TRACE_CBID_cuMemcpyHtoD_v2, &nothing, [] { usleep(100); });
}

CUptiResult cuptiSubscribe(CUpti_SubscriberHandle* subscriber, CUpti_CallbackFunc callback,
                           void* /*userdata*/)
{
    if (state().subscriber != nullptr)
        return CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED;
    state().subscriber = callback;
    *subscriber = reinterpret_cast<CUpti_SubscriberHandle>(&state());
    return CUPTI_SUCCESS;
}

CUptiResult cuptiUnsubscribe(CUpti_SubscriberHandle /*subscriber*/)
{
    state().subscriber = nullptr;
    state().watched.clear();
    return CUPTI_SUCCESS;
}

CUptiResult cuptiEnableCallback(std::uint32_t /*enable*/, CUpti_SubscriberHandle /*subscriber*/,
                                CUpti_CallbackDomain domain, CUpti_CallbackId cbid)
{
    state().watched.emplace(domain, cbid);
    return CUPTI_SUCCESS;
}

CUptiResult cuptiGetCallbackName(CUpti_CallbackDomain domain, std::uint32_t cbid, const char** name)
{
    *name = domain == CUPTI_CB_DOMAIN_DRIVER_API ? nameOf(cbid) : nullptr;
    return *name != nullptr ? CUPTI_SUCCESS : CUPTI_ERROR_INVALID_PARAMETER;
}

CUptiResult cuptiActivityRegisterCallbacks(CUpti_BuffersCallbackRequestFunc funcBufferRequested,
                                           CUpti_BuffersCallbackCompleteFunc funcBufferCompleted)
{
    state().lend = funcBufferRequested;
    state().giveBack = funcBufferCompleted;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityFlushAll(std::uint32_t /*flag*/)
{
    const std::lock_guard lock(state().mutex);
    for (auto& records = state().records; !records.empty(); records.pop_back()) {
        std::uint8_t* buffer = nullptr;
        std::size_t size = 0;
        std::size_t most = 0;
        state().lend(&buffer, &size, &most);
        std::memcpy(buffer, records.back().data(), slot);
        state().giveBack(nullptr, 0, buffer, size, slot);
    }
    return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityGetNextRecord(std::uint8_t* buffer, std::size_t /*validBufferSizeBytes*/,
                                       CUpti_Activity** record)
{
    if (*record != nullptr)
        return CUPTI_ERROR_MAX_LIMIT_REACHED;
    *record = reinterpret_cast<CUpti_Activity*>(buffer);
    return CUPTI_SUCCESS;
}

/// A stream's handle points at its id.
CUptiResult cuptiGetStreamIdEx(CUcontext /*context*/, CUstream stream,
                               std::uint8_t /*perThreadStream*/, std::uint32_t* streamId)
{
    *streamId = *reinterpret_cast<const std::uint32_t*>(stream);
    return CUPTI_SUCCESS;
}

/// So does a node's.
CUptiResult cuptiGetGraphNodeId(CUgraphNode node, std::uint64_t* nodeId)
{
    *nodeId = *reinterpret_cast<const std::uint64_t*>(node);
    return CUPTI_SUCCESS;
}

CUptiResult cuptiGetVersion(std::uint32_t* version)
{
    *version = 18;
    return CUPTI_SUCCESS;
}
