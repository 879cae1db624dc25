#include "kernels/shim/Calls.h"

#include "core/trace/Cupti.h"
#include "kernels/injection/DataNotes.h"
#include "kernels/shim/Driver.h"

namespace kernels {
namespace {

constexpr int inConfiguration = -2;

template <typename Parameters>
constexpr int streamWord = offsetof(Parameters, hStream) / sizeof(void*);

bool isInert(std::string_view name)
{
    return std::ranges::any_of(
        std::array{"Get", "Load", "Occupancy", "Attribute", "Create", "IsCapturing", "TensorMap"},
        [name](const char* word) { return name.find(word) != name.npos; });
}

} // namespace

ShimCall shimCallOf(std::string_view name)
{
    using enum CallRole;
    static const std::map<std::string_view, ShimCall> calls{
        {"cuLaunchKernel", {Launch, streamWord<cuLaunchKernel_params>}},
        {"cuLaunchKernelEx", {Launch, inConfiguration}},
        {"cuLaunchCooperativeKernel", {Launch, streamWord<cuLaunchCooperativeKernel_params>}},
        {"cuGraphLaunch", {GraphLaunch, 1}},
        {"cuLaunchHostFunc", {HostFunction, 0}},
        {"cuStreamAddCallback", {HostFunction, 0}},
        {"cuMemFreeAsync", {StreamFree, 1}},
        {"cuStreamSynchronize", {StreamSync, 0}},
        {"cuEventSynchronize", {EventSync}},
        {"cuCtxSynchronize", {DeviceSync}},
        {"cuMemFree", {Free}},
        {"cuStreamWaitEvent", {WaitForEvent, 0}},
        {"cuStreamCreate", {StreamCreation}},
        {"cuStreamCreateWithPriority", {StreamCreation}},
        {"cuMemAlloc", {Allocation}},
        {"cuMemAllocManaged", {Allocation}},
        {"cuStreamQuery", {Query}},
        {"cuEventQuery", {Query}},
        {"cuEventElapsedTime", {Query}},
        {"cuEventRecord", {RecordOfEvent, 1}},
        {"cuEventRecordWithFlags", {RecordOfEvent, 1}},
        {"cuStreamDestroy", {StreamEnd, 0}},
        {"cuMemAllocAsync", {StreamAllocation}},
        {"cuMemAllocFromPoolAsync", {StreamAllocation}},
        {"cuMemAllocHost", {PinnedAllocation}},
        {"cuMemHostAlloc", {PinnedAllocation}},
        {"cuMemHostRegister", {Registration}},
        {"cuMemFreeHost", {PinnedFree}},
        {"cuMemHostUnregister", {PinnedFree}},
        {"cuCtxDestroy", {ContextEnd}},
        {"cuDevicePrimaryCtxReset", {ContextEnd}},
        {"cuGraphExecUpdate", {GraphUpdate}},
        {"cuStreamWriteValue32", {StreamValue}},
        {"cuStreamWriteValue64", {StreamValue}},
        {"cuStreamWaitValue32", {StreamValue}},
        {"cuStreamWaitValue64", {StreamValue}},
        {"cuStreamBatchMemOp", {StreamValue}}};
    const std::string_view plain = core::plainCallName(name);
    if (const auto found = calls.find(plain); found != calls.end())
        return found->second;
    if (plain.starts_with("cuGraphInstantiate"))
        return {Instantiation};
    const bool isCopy = plain.starts_with("cuMemcpy");
    if ((!isCopy && !plain.starts_with("cuMemset")) || dataHandlerOf(name) == nullptr)
        return {isInert(plain) ? None : Other};
    if (!plain.ends_with("Async"))
        return {isCopy ? Copy : Memset, -1, true};
    const bool takesStructure = plain.starts_with("cuMemcpy2D") || plain.starts_with("cuMemcpy3D");
    const bool takesFive = plain == "cuMemcpyPeerAsync" || plain.starts_with("cuMemsetD2D");
    return {isCopy ? Copy : Memset, takesStructure ? 1 : takesFive ? 5 : 3};
}

CUstream streamOf(const CUpti_CallbackData& call, const ShimCall& kind)
{
    if (kind.replacedIn != nullptr)
        return kind.replacedIn;
    if (kind.stream != inConfiguration)
        return explicitStream(
            call, kind.stream < 0
                      ? nullptr
                      : pointerAt<CUstream>(wordOf(call, static_cast<std::size_t>(kind.stream))));
    const CUlaunchConfig* configuration = parametersOf<cuLaunchKernelEx_params>(call).config;
    return explicitStream(call, configuration == nullptr ? nullptr : configuration->hStream);
}

bool setStream(const CUpti_CallbackData& call, const ShimCall& kind, CUstream stream)
{
    if (kind.stream == inConfiguration && wordOf(call, 0) != 0) {
        // The program's own may be constant, or be used again.
        thread_local CUlaunchConfig configuration;
        configuration = *parametersOf<cuLaunchKernelEx_params>(call).config;
        configuration.hStream = stream;
        setWord(call, 0, addressOf(&configuration));
        return true;
    }
    if (kind.stream >= 0)
        setWord(call, static_cast<std::size_t>(kind.stream), addressOf(stream));
    return kind.stream >= 0;
}

} // namespace kernels
