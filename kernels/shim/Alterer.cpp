#include "kernels/shim/Alterer.h"

#include "core/trace/Cupti.h"
#include "kernels/injection/ThreadNotes.h"
#include "kernels/shim/Driver.h"

#include <utility>

namespace kernels {
namespace {

using namespace core::rerun;

/// Of a call with no stream. Both take two addresses or an address and a value, and then a count.
struct AsyncForm {
    const char* name;
    std::uint64_t valueMask = UINT64_MAX;
};

const AsyncForm* asyncFormOf(const CUpti_CallbackData& call)
{
    static const std::map<std::string_view, AsyncForm> forms{
        {"cuMemcpy", {"cuMemcpyAsync"}},
        {"cuMemcpyHtoD", {"cuMemcpyHtoDAsync_v2"}},
        {"cuMemcpyDtoH", {"cuMemcpyDtoHAsync_v2"}},
        {"cuMemcpyDtoD", {"cuMemcpyDtoDAsync_v2"}},
        {"cuMemsetD8", {"cuMemsetD8Async", UINT8_MAX}},
        {"cuMemsetD16", {"cuMemsetD16Async", UINT16_MAX}},
        {"cuMemsetD32", {"cuMemsetD32Async", UINT32_MAX}}};
    const auto found = forms.find(core::plainCallName(call.functionName));
    return found == forms.end() ? nullptr : &found->second;
}

void setResult(const CUpti_CallbackData& call, bool isGood)
{
    *static_cast<CUresult*>(call.functionReturnValue) =
        isGood ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

bool allocates(CallRole role)
{
    return role == CallRole::Allocation || role == CallRole::PinnedAllocation;
}

/// The side of a copy that is on the host. It is empty if neither is.
guard::Range hostSideOf(const Regions& regions)
{
    const Region& region = regions.first && sideOf(regions.first->address) != Side::Gpu
                               ? *regions.first
                               : regions.second;
    return sideOf(region.address) == Side::Gpu ? guard::Range()
                                               : guard::Range{region.address, region.end()};
}

/// Runs what a fix by hand does before the work, and notes its time.
template <typename Function>
void setUp(NamedCall& call, const Function& function)
{
    call.setUp.start = call.setUp.start != 0 ? call.setUp.start : Journal::now();
    function();
    call.setUp.end = Journal::now();
}

} // namespace

/// Never destroyed, so that no thread has a destructor of ours to run.
struct Alterer::Thread {
    /// The call in hand.
    struct Call {
        ShimCall kind{}; ///< as the program made it
        NamedCall named{};
        Alteration alteration{};
        Pool::Request request{};
        std::uint64_t pooled = 0; ///< the block that it gets or gives
        CUcontext putAside = nullptr;
        CUstream replacedIn = nullptr;
        std::uint64_t count = 0; ///< of a call that is replaced
    };

    Name name = stableThreadName();
    std::unordered_map<Name, std::uint64_t> counts{}; ///< by label
    std::map<std::uint32_t, OwnStreams> streams{};    ///< by context
    Call call{};
};

Alterer::Alterer(const Plan& plan, std::uint32_t process, std::string logPath, Pinner& pinner)
    : m_process(process),
      m_logPath(std::move(logPath)),
      m_dropsWaits(std::ranges::any_of(plan.alterations, &Alteration::unblocks)),
      m_pinner(pinner)
{
    for (const Alteration& alteration : plan.alterations)
        m_alterations[alteration.call] = alteration;
}

Alterer::Thread& Alterer::ownThread()
{
    thread_local auto* const own = new Thread;
    return *own;
}

void Alterer::name(const CUpti_CallbackData& call, Thread& thread)
{
    using enum CallRole;
    const ShimCall& kind = thread.call.kind;
    NamedCall& named = thread.call.named;
    const bool isLaunch = kind.role == Launch && call.symbolName != nullptr;
    if (kind.role == Copy) {
        const auto [start, end] = hostSideOf(regionsOfLastCall());
        named.hostAddress = start;
        named.bytes = end - start;
    } else if (allocates(kind.role)) {
        thread.call.request = Pool::requestOf(call);
        named.bytes = thread.call.request.bytes;
    }
    const Name label = combined(
        std::hash<std::string_view>()(isLaunch ? call.symbolName : call.functionName), named.bytes);
    named.name =
        inProcess(combined(combined(thread.name, label), thread.counts[label]++), m_process);
    named.process = Journal::get()->process();
    named.correlation = call.correlationId;
    const bool hasAsyncForm = kind.isBlocking && asyncFormOf(call) != nullptr;
    named.canMove = kind.stream != -1 || hasAsyncForm;
    named.canUnblock =
        (kind.role == Copy && named.canMove) || allocates(kind.role) ||
        (kind.role >= StreamSync && kind.role <= WaitForEvent) ||
        (kind.role == PinnedFree && std::strstr(call.functionName, "Free") != nullptr);
    CUstream stream = streamOf(call, kind);
    const std::lock_guard lock(m_mutex);
    const auto known = m_streamNames.find(stream);
    named.stream = known != m_streamNames.end()         ? known->second
                   : addressOf(stream) <= threadsStream ? addressOf(stream)
                                                        : 0;
}

OwnStreams& Alterer::ownStreams(const CUpti_CallbackData& call, Thread& thread)
{
    if (!thread.streams.contains(call.contextUid))
        setUp(thread.call.named, [&] { thread.streams.try_emplace(call.contextUid); });
    return thread.streams.at(call.contextUid);
}

bool Alterer::pin(const CUpti_CallbackData& call, Thread& thread)
{
    NamedCall& named = thread.call.named;
    const Alteration& alteration = thread.call.alteration;
    const guard::Range used{named.hostAddress, named.hostAddress + named.bytes};
    if (named.bytes == 0 || m_pinner.hasAllOf(used))
        return true;
    // The driver refuses a copy that is pinned only in part.
    if (alteration.pins == 0) {
        m_pinner.unpin(used);
        return true;
    }
    const std::uint64_t start = used.start - alteration.pinsBefore;
    bool isPinned = false;
    const auto pinAll = [&] {
        isPinned = m_pinner.pin({start, start + alteration.pins}, call.context) ||
                   m_pinner.pin(used, call.context);
    };
    m_pinner.hasUnpinned() ? pinAll() : setUp(named, pinAll);
    return isPinned;
}

bool Alterer::move(const CUpti_CallbackData& call, Thread& thread, ShimCall& kind)
{
    const Name target = thread.call.alteration.stream;
    auto* stream = pointerAt<CUstream>(target);
    if (target >= firstLane + mostLanes) {
        const std::lock_guard lock(m_mutex);
        stream = m_streams[target];
    } else if (target >= firstLane) {
        OwnStreams& own = ownStreams(call, thread);
        if (!own.hasLanes())
            setUp(thread.call.named, [&] { own.makeLanes(); });
        stream = own.takeLane(static_cast<core::Index>(target - firstLane), streamOf(call, kind));
    }
    if (stream == nullptr || !thread.call.named.canMove)
        return false;
    if (!setStream(call, kind, stream))
        kind.replacedIn = stream;
    return true;
}

bool Alterer::unblock(const CUpti_CallbackData& call, Thread& thread, ShimCall& kind)
{
    using enum CallRole;
    Thread::Call& own = thread.call;
    if (kind.role == Copy) {
        if (std::exchange(kind.isBlocking, false))
            kind.replacedIn = streamOf(call, kind);
        return true;
    }
    if (allocates(kind.role)) {
        if (own.pooled = m_pool.take(own.request); own.pooled != 0)
            setWord(call, 1, 0);
        else
            setUp(own.named, [] {});
        return true;
    }
    if (kind.role == Free || kind.role == PinnedFree) {
        if (!m_pool.keep(wordOf(call, 0)))
            return wordOf(call, 0) == 0;
        own.pooled = wordOf(call, 0);
        setWord(call, 0, 0);
    } else if (kind.role == DeviceSync) {
        // It fails at once with no context. Its form from CUDA 13 on names one.
        callDriver("cuCtxGetCurrent", &own.putAside);
        callDriver("cuCtxSetCurrent", CUcontext{});
        if (std::strstr(call.functionName, "_v2") != nullptr)
            setWord(call, 0, 0);
    } else if (kind.role == StreamSync) {
        setWord(call, 0, addressOf(ownStreams(call, thread).idleStream()));
    } else {
        setWord(call, kind.role == EventSync ? 0 : 1,
                addressOf(ownStreams(call, thread).unrecordedEvent()));
    }
    kind = {};
    return true;
}

ShimCall Alterer::enter(const CUpti_CallbackData& call, ShimCall kind)
{
    Thread& thread = ownThread();
    Thread::Call& own = thread.call = {kind};
    name(call, thread);
    if (m_alterations.empty())
        return kind;
    if (const auto planned = m_alterations.find(own.named.name); planned != m_alterations.end())
        own.alteration = planned->second;
    const Alteration& alteration = own.alteration;
    const bool takesLane =
        alteration.stream >= firstLane && alteration.stream < firstLane + mostLanes;
    // They are made early, since that would delay the first wait that is dropped.
    if (m_dropsWaits && kind.role == CallRole::Launch)
        ownStreams(call, thread);
    if (const auto streams = thread.streams.find(call.contextUid);
        streams != thread.streams.end() && !takesLane)
        streams->second.join();
    if (kind.role == CallRole::Registration)
        m_pinner.unpin({wordOf(call, 0), wordOf(call, 0) + wordOf(call, 1)});
    const bool isPinned = kind.role != CallRole::Copy || pin(call, thread);
    const bool isMoved = alteration.stream == 0 || move(call, thread, kind);
    const bool isUnblocked =
        !alteration.unblocks || (own.named.canUnblock && unblock(call, thread, kind));
    own.named.wasAltered = alteration.call != 0 && isPinned && isMoved && isUnblocked;
    if (own.replacedIn = kind.replacedIn; own.replacedIn != nullptr) {
        own.count = wordOf(call, 2);
        setWord(call, 2, 0);
    }
    return kind;
}

void Alterer::keepBooks(const CUpti_CallbackData& call, Thread& thread)
{
    using enum CallRole;
    Thread::Call& own = thread.call;
    const CallRole role = own.kind.role;
    if (allocates(role) && own.pooled == 0) {
        m_pool.add(*parametersOf<const std::uint64_t*>(call), own.request);
        if (own.alteration.unblocks)
            setUp(own.named, [] {});
    } else if ((role == Free || role == PinnedFree) && wordOf(call, 0) != 0) {
        m_pool.forget(wordOf(call, 0));
    } else if (role == ContextEnd) {
        m_pool.forget(0);
        m_pinner.forgetAll();
        thread.streams.clear();
    } else if (role == StreamCreation) {
        CUstream& made = *parametersOf<CUstream*>(call);
        // The driver takes any priority past its highest as that.
        if (CUstream plain = made;
            own.alteration.isUrgent && callDriver("cuStreamCreateWithPriority", &made,
                                                  static_cast<unsigned>(wordOf(call, 1)), -1000))
            callDriver("cuStreamDestroy_v2", plain);
        const std::lock_guard lock(m_mutex);
        m_streamNames[made] = own.named.name;
        m_streams[own.named.name] = made;
    } else if (role == StreamEnd) {
        const std::lock_guard lock(m_mutex);
        m_streams.erase(own.named.stream);
    }
}

void Alterer::leave(const CUpti_CallbackData& call)
{
    constexpr std::size_t mostUnwritten = 16'384;
    Thread& thread = ownThread();
    const Thread::Call& own = thread.call;
    if (own.replacedIn != nullptr) {
        const AsyncForm& form = *asyncFormOf(call);
        const bool waits = !own.alteration.unblocks && own.named.bytes > 0;
        setResult(call, callDriver(form.name, wordOf(call, 0), wordOf(call, 1) & form.valueMask,
                                   own.count, own.replacedIn) &&
                            (!waits || callDriver("cuStreamSynchronize", own.replacedIn)));
    } else if (own.putAside != nullptr) {
        setResult(call, callDriver("cuCtxSetCurrent", own.putAside));
    } else if (own.pooled != 0 && allocates(own.kind.role)) {
        *parametersOf<std::uint64_t*>(call) = own.pooled;
        setWord(call, 1, own.request.bytes);
        setResult(call, true);
    }
    if (own.alteration.joinsLanes)
        ownStreams(call, thread).join();
    if (hasSucceeded(call))
        keepBooks(call, thread);
    // A loop of queries can make millions of calls, and none can be altered.
    if (own.kind.role == CallRole::Query)
        return;
    std::unique_lock lock(m_mutex);
    m_log.calls.push_back(own.named);
    if (m_log.calls.size() >= mostUnwritten)
        appendLog(std::exchange(m_log, {}), m_logPath);
}

void Alterer::flush()
{
    const std::lock_guard lock(m_mutex);
    appendLog(std::exchange(m_log, {}), m_logPath);
}

} // namespace kernels
