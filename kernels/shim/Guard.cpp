#include "kernels/shim/Guard.h"

#include "kernels/injection/CallSites.h"
#include "kernels/shim/Driver.h"
#include "kernels/shim/Traps.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <list>
#include <mutex>
#include <set>
#include <utility>

namespace kernels::guard {
namespace {

using core::rerun::Name;
using core::rerun::Touch;
using core::rerun::TouchKind;

/// A step takes microseconds, so a page that the program works on loses its guard after so many.
constexpr int mostSteps = 256;
/// A host that reads one value so often, and issues nothing, is waiting for it.
constexpr int readsOfAPoll = 4;
constexpr std::size_t mostGuards = 512;
constexpr std::size_t mostSuspects = 16;

struct Access {
    Touch touch{};
    std::uint64_t address = 0;
    int reads = 0;
    std::uint32_t before = 0; ///< for mapped memory: the value there as the kernel started
};

struct Guard {
    core::Index piece = 0;
    Name name = 0;
    Use use = Use::Upload;
    Range bytes{};
    Range pages{};
    bool hasEnded = false;
    std::vector<Access> accesses{};
    std::map<std::uint64_t, int> steps{}; ///< by page
};

struct Guards {
    std::recursive_mutex mutex;
    std::list<Guard> all;
    std::vector<Touch> touches;
    Name lastIssued = 0;
    bool hasSeenPolling = false;
};

Guards& guards()
{
    static auto* const all = new Guards;
    return *all;
}

thread_local bool isInDriver = false;
std::atomic<std::uint64_t> lowestGuarded = UINT64_MAX;
std::atomic<std::uint64_t> highestGuarded = 0;

bool meet(Range one, Range other)
{
    return std::max(one.start, other.start) < std::min(one.end, other.end);
}

Range pageAt(std::uint64_t address)
{
    static const auto size = static_cast<std::uint64_t>(sysconf(_SC_PAGESIZE));
    return {address / size * size, address / size * size + size};
}

void protect(Range pages, int rights)
{
    if (pages.start < pages.end)
        mprotect(pointerAt<void*>(pages.start), pages.end - pages.start, rights);
}

/// Takes away from these pages what the guards call for, the stricter last.
void tighten(Range pages)
{
    for (const bool mayRead : {true, false}) {
        Range last;
        for (const Guard& guard : guards().all) {
            const Range both{std::max(pages.start, guard.pages.start),
                             std::min(pages.end, guard.pages.end)};
            if ((guard.use == Use::Upload) == mayRead && both.start < both.end &&
                std::exchange(last, both) != both)
                protect(both, mayRead ? PROT_READ : PROT_NONE);
        }
    }
}

/// Whether a guard takes as much from all of these pages.
bool isCovered(Range pages, Use use)
{
    return std::ranges::any_of(guards().all, [&](const Guard& guard) {
        return guard.pages.start <= pages.start && guard.pages.end >= pages.end &&
               (use == Use::Upload || guard.use != Use::Upload);
    });
}

void withRights(Range pages, const std::function<void()>& use)
{
    protect(pages, PROT_READ | PROT_WRITE);
    use();
    tighten(pages);
}

void liftIf(const std::function<bool(const Guard&)>& isDone)
{
    std::list<Guard>& all = guards().all;
    std::list<Guard> lifted;
    for (auto next = all.begin(); next != all.end();) {
        if (const auto guard = next++; isDone(*guard))
            lifted.splice(lifted.end(), all, guard);
    }
    // A loop guards the same few buffers in every turn.
    std::set<std::pair<std::uint64_t, std::uint64_t>> opened;
    for (const Guard& guard : lifted) {
        if (!isCovered(guard.pages, guard.use) &&
            opened.emplace(guard.pages.start, guard.pages.end).second)
            withRights(guard.pages, [] {});
        // A read of mapped memory counts only once the kernel has been seen to change those bytes.
        for (const Access& access : guard.accesses) {
            if (guard.use != Use::Mapped || guard.hasEnded || access.touch.kind != TouchKind::Read)
                guards().touches.push_back(access.touch);
        }
    }
}

void note(Guard& guard, std::uint64_t address, bool isWrite)
{
    if (guard.use == Use::Upload && !isWrite)
        return;
    const TouchKind kind = !isWrite                   ? TouchKind::Read
                           : guard.use == Use::Mapped ? TouchKind::MappedWrite
                                                      : TouchKind::Write;
    const auto same = std::ranges::find_if(guard.accesses, [&](const Access& access) {
        return access.touch.kind == kind && (access.address == address || kind != TouchKind::Read);
    });
    if (same == guard.accesses.end()) {
        if (guard.accesses.size() < mostSuspects)
            guard.accesses.push_back(
                {{guard.name, guards().lastIssued, noteCallSite(0), kind}, address, 1});
    } else if (!isWrite && same->touch.after == guards().lastIssued &&
               ++same->reads >= readsOfAPoll) {
        // The host will know of the end without a call.
        guards().hasSeenPolling = true;
        guards().touches.push_back(same->touch);
        guards().touches.back().kind = TouchKind::Poll;
        guard.accesses.clear();
    }
}

Fault onFault(std::uint64_t address, bool isWrite)
{
    const std::lock_guard lock(guards().mutex);
    const Range page = pageAt(address);
    const bool hadSeenPolling = guards().hasSeenPolling;
    bool isGuarded = false;
    bool isBusy = false;
    for (Guard& guard : guards().all) {
        if (!meet(guard.pages, page))
            continue;
        isGuarded = true;
        isBusy |= ++guard.steps[page.start] > mostSteps || guard.steps.size() > mostSteps;
        if (!isInDriver && meet(guard.bytes, {address, address + 1}))
            note(guard, address, isWrite);
    }
    if (!isGuarded)
        return Fault::Foreign;
    if (guards().hasSeenPolling != hadSeenPolling) {
        for (Guard& guard : guards().all)
            guard.accesses.clear();
        liftIf([](const Guard&) { return true; });
        return Fault::Cured;
    }
    // One with accesses is kept for the kernel's end, and gives up only its pages.
    for (Guard& guard : guards().all) {
        if (!isBusy || !meet(guard.pages, page))
            continue;
        const bool isAtStart = guard.accesses.empty() && page.start == guard.pages.start;
        const bool isAtEnd = guard.accesses.empty() && page.end == guard.pages.end;
        const Range freed = isAtStart || isAtEnd ? page : guard.pages;
        guard.pages = isAtStart ? Range{page.end, guard.pages.end}
                      : isAtEnd ? Range{guard.pages.start, page.start}
                                : Range();
        withRights(freed, [] {});
    }
    protect(page, PROT_READ | PROT_WRITE);
    return Fault::NeedsStep;
}

void afterStep(std::uint64_t address)
{
    const std::lock_guard lock(guards().mutex);
    tighten(pageAt(address));
}

std::uint32_t valueAt(std::uint64_t address)
{
    std::uint32_t value = 0;
    const std::uint64_t aligned = address / sizeof value * sizeof value;
    withRights(pageAt(address),
               [&] { value = *pointerAt<const volatile std::uint32_t*>(aligned); });
    return value;
}

} // namespace

void setInDriver(bool isInside)
{
    isInDriver = isInside;
}

void add(core::Index piece, Name name, Use use, Range bytes, Range pages)
{
    if (!catchFaults({onFault, afterStep}))
        return;
    const std::lock_guard lock(guards().mutex);
    if (guards().all.size() >= mostGuards)
        liftIf([](const Guard& guard) { return guard.hasEnded; });
    if (guards().hasSeenPolling || guards().all.size() >= mostGuards)
        return;
    pages = {std::max(pages.start, pageAt(bytes.start).start),
             std::min(pages.end, pageAt(bytes.end - 1).end)};
    lowestGuarded = std::min(lowestGuarded.load(), pages.start);
    highestGuarded = std::max(highestGuarded.load(), pages.end);
    const bool isNew = !isCovered(pages, use);
    guards().all.push_back({piece, name, use, bytes, pages});
    if (isNew)
        tighten(pages);
}

void noteIssue(Name name)
{
    const std::lock_guard lock(guards().mutex);
    guards().lastIssued = name;
}

void start(core::Index piece)
{
    const std::lock_guard lock(guards().mutex);
    for (Guard& guard : guards().all) {
        if (guard.piece != piece || guard.use != Use::Mapped)
            continue;
        withRights(std::exchange(guard.pages, {}), [] {});
        for (Access& access : guard.accesses)
            access.before = valueAt(access.address);
    }
}

void end(core::Index piece)
{
    const std::lock_guard lock(guards().mutex);
    for (Guard& guard : guards().all) {
        guard.hasEnded |= guard.piece == piece;
        if (guard.piece == piece && guard.use == Use::Mapped)
            std::erase_if(guard.accesses, [](const Access& access) {
                return access.touch.kind == TouchKind::Read &&
                       valueAt(access.address) == access.before;
            });
    }
    liftIf(
        [piece](const Guard& guard) { return guard.piece == piece && guard.use == Use::Mapped; });
}

void readPast(Range bytes, const std::function<void()>& read)
{
    const std::lock_guard lock(guards().mutex);
    const Range pages{pageAt(bytes.start).start, pageAt(bytes.end - 1).end};
    if (std::ranges::any_of(guards().all, [&](const Guard& guard) {
            return guard.use != Use::Upload && meet(guard.pages, pages);
        }))
        withRights(pages, read);
    else
        read();
}

void liftEnded()
{
    const std::lock_guard lock(guards().mutex);
    liftIf([](const Guard& guard) { return guard.hasEnded; });
}

void lift(Range bytes)
{
    const std::lock_guard lock(guards().mutex);
    liftIf([bytes](const Guard& guard) {
        return meet(guard.pages, bytes) || meet(guard.bytes, bytes);
    });
}

void touch(Range bytes, bool isWrite)
{
    // It is called for every read and write of a file, also in signal handlers and forked children.
    if (bytes.end <= lowestGuarded || bytes.start >= highestGuarded)
        return;
    const std::lock_guard lock(guards().mutex);
    const auto isInTheWay = [&](const Guard& guard) {
        return meet(guard.pages, bytes) && (isWrite || guard.use != Use::Upload);
    };
    for (Guard& guard : guards().all) {
        if (!isInDriver && isInTheWay(guard) && meet(guard.bytes, bytes))
            note(guard, std::max(bytes.start, guard.bytes.start), isWrite);
    }
    liftIf(isInTheWay);
}

std::vector<Touch> takeTouches()
{
    const std::lock_guard lock(guards().mutex);
    return std::exchange(guards().touches, {});
}

} // namespace kernels::guard
