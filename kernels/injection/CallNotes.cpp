#include "kernels/injection/CallNotes.h"

#include "core/trace/Cupti.h"
#include "kernels/injection/DataNotes.h"
#include "kernels/injection/GraphNotes.h"
#include "kernels/injection/LaunchNotes.h"
#include "kernels/injection/StreamNotes.h"
#include "kernels/tracer/ThreadId.h"

#include <unistd.h>

namespace kernels {
namespace {

/// The program's function and its data, which the driver hands to ours in their place.
template <typename... Arguments>
struct HostFunction {
    void (*function)(Arguments..., void*);
    void* data;
    std::uint32_t correlation;

    static void run(Arguments... arguments, void* held)
    {
        const std::unique_ptr<HostFunction> self(static_cast<HostFunction*>(held));
        const core::Nanos start = Journal::now();
        self->function(arguments..., self->data);
        Journal::get()->write([&](core::TraceBuilder& builder, std::uint32_t process) {
            builder.addRange({start, Journal::now(), builder.name("Host function"),
                              builder.thread({process, threadId()}), self->correlation});
        });
    }
};

/// CUPTI has no record of host functions before 13.1, so each is wrapped in one that times it.
template <typename Parameters, auto function, typename Wrapper>
void wrapHostFunction(const CUpti_CallbackData& call)
{
    // The driver goes on with this very structure.
    auto& given = const_cast<Parameters&>(parametersOf<Parameters>(call));
    if (hasSucceeded(call))
        noteStreamOf(call, given.hStream);
    // A graph runs its function any number of times.
    if (!isEntered(call) || given.*function == nullptr || isCapturing(call, given.hStream))
        return;
    given.userData = new Wrapper{given.*function, given.userData, call.correlationId};
    given.*function = Wrapper::run;
}

/// Only a program that allocates unified memory pays for these counters.
void traceMigrations(const CUpti_CallbackData& call)
{
    dataHandlerOf("cuMemAllocManaged")(call);
    static std::once_flag once;
    std::call_once(once, [] {
        std::vector<CUpti_ActivityUnifiedMemoryCounterConfig> counters;
        for (const auto kind : {CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_BYTES_TRANSFER_HTOD,
                                CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_BYTES_TRANSFER_DTOH,
                                CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_GPU_PAGE_FAULT})
            counters.push_back(
                {CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_SCOPE_PROCESS_ALL_DEVICES, kind, 0, 1});
        if (cuptiActivityConfigureUnifiedMemoryCounter(
                counters.data(), static_cast<std::uint32_t>(counters.size())) != CUPTI_SUCCESS ||
            cuptiActivityEnable(CUPTI_ACTIVITY_KIND_UNIFIED_MEMORY_COUNTER) != CUPTI_SUCCESS)
            Journal::get()->write([](core::TraceBuilder& builder, auto) {
                builder.warn("The program uses unified memory, whose migrations CUPTI could not "
                             "trace on this system.");
            });
    });
}

void noteGraphLaunch(const CUpti_CallbackData& call)
{
    if (hasSucceeded(call))
        noteStreamOf(call, parametersOf<cuGraphLaunch_params>(call).hStream);
}

} // namespace

CallHandler handlerOf(std::string_view name)
{
    static const std::map<std::string_view, CallHandler> handlers{
        {"cuLaunchHostFunc",
         wrapHostFunction<cuLaunchHostFunc_params, &cuLaunchHostFunc_params::fn, HostFunction<>>},
        {"cuStreamAddCallback",
         wrapHostFunction<cuStreamAddCallback_params, &cuStreamAddCallback_params::callback,
                          HostFunction<CUstream, CUresult>>},
        {"cuGraphLaunch", noteGraphLaunch},
        // A thread's first CUDA call makes this one, and any watched call makes the thread known.
        {"cuCtxSetCurrent", [](const CUpti_CallbackData&) {}},
        {"cuMemAllocManaged", traceMigrations}};
    for (const CallHandler handler : {dataHandlerOf(name), launchHandlerOf(name)}) {
        if (handler != nullptr && name != "cuMemAllocManaged")
            return handler;
    }
    if (name.starts_with("cuGraphInstantiate"))
        return noteInstantiation;
    const auto found = handlers.find(core::plainCallName(name));
    return found == handlers.end() ? streamHandlerOf(core::plainCallName(name)) : found->second;
}

} // namespace kernels
