#include "kernels/recorder/CallWatcher.h"

#include "core/records/Injection.h"
#include "core/trace/CallType.h"
#include "kernels/injection/CallNotes.h"
#include "kernels/injection/CallSites.h"
#include "kernels/injection/GraphNotes.h"
#include "kernels/injection/Journal.h"
#include "kernels/injection/Redirect.h"
#include "kernels/injection/Sampler.h"
#include "kernels/injection/ThreadNotes.h"
#include "kernels/shim/Shim.h"
#include "kernels/tracer/LoadedCupti.h"
#include "kernels/tracer/Tracer.h"

#include <utility>

namespace kernels {
namespace {

std::atomic<CUpti_SubscriberHandle> subscription = nullptr;
ProfiledRanges* profiledRanges = nullptr;

/// By the id of a driver call. The runtime's calls come through those.
std::array<CallHandler, mostCallIds> driverHandlers{};
enum class Lines : std::uint8_t { None, ByKernel, All };
std::array<Lines, mostCallIds> driverLines{};
std::array<ShimCall, mostCallIds> shimCalls{};

/// Findings blame syncs, copies and allocations one by one, and launches by their kernel.
Lines linesOf(core::CallType type, bool wantsAll)
{
    using enum core::CallType;
    if (type == Other || wantsAll)
        return type == Other ? Lines::None : Lines::All;
    if (type == Poll || type == EventRecord || type == Load)
        return Lines::None;
    return type == Launch ? Lines::ByKernel : Lines::All;
}

void startProfiling(const CUpti_CallbackData& call)
{
    if (call.callbackSite != CUPTI_API_ENTER)
        return;
    profiledRanges->start(call.correlationId, Journal::now());
    static std::once_flag once;
    std::call_once(once, [] { Journal::get()->files().note(core::injection::profiled); });
}

void stopProfiling(const CUpti_CallbackData& call)
{
    if (call.callbackSite == CUPTI_API_ENTER)
        profiledRanges->stop(call.correlationId, Journal::now());
}

void CUPTIAPI onCall(void* /*user*/, CUpti_CallbackDomain domain, CUpti_CallbackId id,
                     const void* data)
try {
    if (isShimsOwnCall())
        return;
    const bool isDriver = domain == CUPTI_CB_DOMAIN_DRIVER_API && id < driverHandlers.size();
    if (domain == CUPTI_CB_DOMAIN_RESOURCE)
        noteGraphChange(id, *static_cast<const CUpti_ResourceData*>(data));
    if (!isDriver && domain != CUPTI_CB_DOMAIN_RUNTIME_API)
        return;
    if (thread_local bool isKnown = false; !std::exchange(isKnown, true)) {
        noteCudaThread();
        sampleThisThread();
    }
    const auto& call = *static_cast<const CUpti_CallbackData*>(data);
    // A driver call inside a runtime call has its id.
    thread_local std::uint32_t lastPlaced = 0;
    const Lines lines = isDriver ? driverLines[id] : Lines::All;
    if (lines != Lines::None && isEntered(call) &&
        (lines == Lines::All || isLaunchWorthALine(call.symbolName)) &&
        std::exchange(lastPlaced, call.correlationId) != call.correlationId)
        noteCallSite(call.correlationId);
    if (isDriver && shimCalls[id].role > CallRole::Other && !isEntered(call))
        finishAlteration(call);
    if (isDriver && driverHandlers[id] != nullptr)
        driverHandlers[id](call);
    if (isDriver && shimCalls[id].role != CallRole::None)
        passToShim(call, shimCalls[id]);
} catch (const std::exception&) {
    // The call goes without its note, and the program goes on.
    return;
}

/// Without the watcher, CUPTI's own records must tell of streams and syncs.
void giveUpSubscription()
{
    if (auto* const held = subscription.exchange(nullptr)) {
        cuptiUnsubscribe(held);
        cuptiActivityEnable(CUPTI_ACTIVITY_KIND_STREAM);
        cuptiActivityEnable(CUPTI_ACTIVITY_KIND_SYNCHRONIZATION);
    }
}

CUptiResult subscribeInstead(CUpti_SubscriberHandle* handle, CUpti_CallbackFunc callback,
                             void* user)
{
    giveUpSubscription();
    return cuptiSubscribe(handle, callback, user);
}

CUptiResult subscribeInsteadByName(CUpti_SubscriberHandle* handle, CUpti_CallbackFunc callback,
                                   void* user, void* names)
{
    giveUpSubscription();
    return findInCupti<decltype(subscribeInsteadByName)>("cuptiSubscribe_v2")(handle, callback,
                                                                              user, names);
}

CallHandler handlerWithin(std::string_view name, bool hasRanges)
{
    if (hasRanges && name == "cuProfilerStart")
        return startProfiling;
    return hasRanges && name == "cuProfilerStop" ? stopProfiling : handlerOf(name);
}

} // namespace

void subscribeToCalls()
{
    CUpti_SubscriberHandle handle = nullptr;
    if (const CUptiResult status = cuptiSubscribe(&handle, onCall, nullptr);
        status != CUPTI_SUCCESS)
        throw explain(status, "cuptiSubscribe");
    subscription = handle;
    redirect(
        {{"cuptiSubscribe", &subscribeInstead}, {"cuptiSubscribe_v2", &subscribeInsteadByName}});
}

void watchCalls(bool withLines, bool withShim, ProfiledRanges* ranges)
{
    auto* const enable = findInCupti<decltype(cuptiEnableCallback)>("cuptiEnableCallback");
    if (enable == nullptr) {
        giveUpSubscription();
        return;
    }
    profiledRanges = ranges;
    prepareCallSites();
    prepareSampling(ranges);
    // The ranges go by CUPTI's correlation ids, which the calls of threads do not have.
    if (ranges == nullptr)
        watchThreads();
    for (const CUpti_CallbackIdResource change : graphChanges)
        enable(1, subscription, CUPTI_CB_DOMAIN_RESOURCE, change);
    for (const auto domain : {CUPTI_CB_DOMAIN_DRIVER_API, CUPTI_CB_DOMAIN_RUNTIME_API}) {
        for (CUpti_CallbackId id = 1; id < mostCallIds; ++id) {
            const char* name = nullptr;
            if (cuptiGetCallbackName(domain, id, &name) != CUPTI_SUCCESS || name == nullptr)
                continue;
            const Lines lines = linesOf(core::callType(name), withLines);
            bool isWatched = withLines && lines != Lines::None;
            if (domain == CUPTI_CB_DOMAIN_DRIVER_API) {
                driverLines[id] = lines;
                driverHandlers[id] = handlerWithin(name, ranges != nullptr);
                shimCalls[id] = withShim ? shimCallOf(name) : ShimCall();
                isWatched = lines != Lines::None || driverHandlers[id] != nullptr ||
                            shimCalls[id].role != CallRole::None;
            }
            if (isWatched)
                enable(1, subscription, domain, id);
        }
    }
}

} // namespace kernels
