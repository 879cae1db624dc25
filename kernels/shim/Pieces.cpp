#include "kernels/shim/Pieces.h"

#include "kernels/injection/NativeThread.h"
#include "kernels/shim/Driver.h"
#include "kernels/shim/Guard.h"
#include "kernels/tracer/ThreadId.h"

#include <thread>
#include <utility>

namespace kernels {
namespace {

using core::Index;
using core::rerun::Work;

constexpr core::Nanos longestDrain = 5'000'000'000;

core::Nanos steadyNow()
{
    return timeOn(CLOCK_MONOTONIC);
}

} // namespace

core::rerun::Digest digestOf(std::span<const Region> regions)
{
    core::rerun::Digest digest;
    for (const Region& region : regions)
        guard::readPast({region.address, region.end()}, [&] {
            for (std::uint64_t row = 0; row < region.rows * region.slices; ++row) {
                const std::uint64_t start = region.address + row / region.rows * region.slicePitch +
                                            row % region.rows * region.pitch;
                // No cache has what the GPU has just written.
                for (std::uint64_t line = 0; line < 4; ++line)
                    __builtin_prefetch(
                        pointerAt<const char*>(start + 4 * region.pitch + 64 * line));
                digest.add({pointerAt<const char*>(start), region.bytes});
            }
        });
    return digest;
}

Pieces::Pieces(const core::rerun::Plan& plan, std::uint32_t process, std::string logPath)
    : m_plan(plan), m_logPath(std::move(logPath)), m_keeper(plan, process, *this)
{
    m_staged.fill(core::none);
}

void Pieces::number(Work& work)
{
    const std::lock_guard lock(m_mutex);
    work.issued = m_issued++;
}

void Pieces::pollWhile(const std::function<bool(bool isBusy)>& goesOn)
{
    for (std::unique_lock lock(m_mutex); goesOn(m_keeper.poll(steadyNow())); lock.lock()) {
        lock.unlock();
        std::this_thread::yield();
    }
}

bool Pieces::enter(Piece& piece, CUstream stream, std::uint32_t context)
{
    if (m_plan.rules.order == core::rerun::Order::Untouched || !m_gates.prepare(context))
        return false;
    const Index id = piece.work.issued;
    const core::Nanos deadline = steadyNow() + longestDrain;
    bool hasPlace = false;
    pollWhile([&](bool /*isBusy*/) {
        // One that waits for the host can keep its place for ever.
        hasPlace = m_pending.empty() || id < m_pending.begin()->first + StreamGates::places;
        return hasPlace && m_keeper.held() >= core::rerun::Gatekeeper::mostHeld &&
               steadyNow() < deadline;
    });
    if (!hasPlace || !m_gates.addGate(stream, id))
        return false;
    const std::lock_guard lock(m_mutex);
    m_pending[id] = piece;
    m_talking += piece.talksToHost ? 1 : 0;
    m_keeper.add(piece.work, steadyNow());
    if (m_pending.size() == 1)
        m_wake.notify_one();
    return true;
}

void Pieces::leave(const Piece& piece, CUstream stream)
{
    const Index id = piece.work.issued;
    {
        const std::lock_guard lock(m_mutex);
        Piece& kept = m_pending.at(id);
        kept.results = piece.results;
        kept.work.hasResult = piece.work.hasResult;
        kept.work.result = piece.work.result;
    }
    if (!m_gates.addEnd(stream, id, piece.isGuarded || !piece.results.empty()))
        m_gates.end(id);
    if (!holdsWork(m_plan.rules.order))
        pollWhile([](bool isBusy) { return isBusy; });
}

void Pieces::open(Index piece, bool hasRival, bool isForced)
{
    Piece& own = m_pending.at(piece);
    own.work.ran = m_ran++;
    own.work.hadRival = hasRival;
    own.work.wasForced = isForced;
    if (own.isGuarded)
        guard::start(piece);
    m_gates.open(piece);
}

void Pieces::finish(Index piece)
{
    Piece own = std::move(m_pending.extract(piece).mapped());
    if (!own.results.empty()) {
        own.work.hasResult = true;
        own.work.result = digestOf(own.results);
    }
    if (own.isGuarded)
        guard::end(piece);
    if (m_talking > 0)
        guard::liftEnded();
    m_talking -= own.talksToHost ? 1 : 0;
    m_unwritten.push_back(own.work);
    m_gates.resume(piece);
}

void Pieces::log(const Work& work)
{
    const std::lock_guard lock(m_mutex);
    m_unwritten.push_back(work);
    if (work.kind == core::rerun::WorkKind::Call)
        m_unwritten.back().ran = m_ran++;
}

void Pieces::beginWait(Index piece, core::Nanos after)
{
    const std::lock_guard lock(m_mutex);
    m_keeper.beginWait(threadId(), piece, steadyNow() + after, after == 0);
    if (after == 0 && !m_pending.empty())
        m_wake.notify_one();
}

void Pieces::endWait()
{
    const std::lock_guard lock(m_mutex);
    m_keeper.endWait(threadId());
}

void Pieces::grantOne()
{
    const std::lock_guard lock(m_mutex);
    m_keeper.grantOne();
}

void Pieces::await(Index piece)
{
    const core::Nanos deadline = steadyNow() + longestDrain;
    beginWait(piece, 0);
    pollWhile([&](bool /*isBusy*/) { return m_pending.contains(piece) && steadyNow() < deadline; });
    endWait();
}

bool Pieces::isAnyTalking()
{
    const std::lock_guard lock(m_mutex);
    return m_talking > 0;
}

char* Pieces::takeStaging(Index piece)
{
    const std::lock_guard lock(m_mutex);
    for (Index place = 0; place < m_staged.size(); ++place) {
        if (!m_pending.contains(m_staged[place])) {
            m_staged[place] = piece;
            return m_gates.staging(place);
        }
    }
    return nullptr;
}

void Pieces::flush()
{
    std::unique_lock lock(m_mutex);
    const core::rerun::Log log{std::exchange(m_unwritten, {}), guard::takeTouches()};
    appendLog(log, m_logPath);
}

void Pieces::drain()
{
    const core::Nanos deadline = steadyNow() + longestDrain;
    pollWhile([&](bool /*isBusy*/) {
        m_keeper.grantOne();
        return !m_pending.empty() && steadyNow() < deadline;
    });
    guard::lift({0, UINT64_MAX});
    flush();
}

void Pieces::serveForEver()
{
    using namespace std::chrono_literals;
    constexpr core::Nanos loggingPeriod = 50'000'000;
    guard::setInDriver(true);
    for (core::Nanos flushed = 0;;) {
        pollWhile([](bool isBusy) { return isBusy; });
        if (const core::Nanos now = steadyNow(); now - flushed > loggingPeriod) {
            flushed = now;
            flush();
        }
        std::unique_lock lock(m_mutex);
        m_wake.wait_for(lock, m_pending.empty() ? 20'000us : 20us);
    }
}

} // namespace kernels
