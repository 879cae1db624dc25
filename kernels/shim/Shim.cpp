#include "kernels/shim/Shim.h"

#include "core/records/Injection.h"
#include "kernels/shim/Alterer.h"
#include "kernels/shim/Driver.h"
#include "kernels/shim/GraphChain.h"
#include "kernels/shim/Issuer.h"

#include <malloc.h>
#include <unistd.h>

#include <thread>
#include <utility>

namespace kernels {
namespace {

using namespace core::rerun;

thread_local bool isInShim = false;

/// While it lives, the thread's calls and accesses are the shim's own.
class InShim {
public:
    /// `goesIntoDriver` if the program's call follows.
    explicit InShim(bool goesIntoDriver) : m_goesIntoDriver(goesIntoDriver)
    {
        isInShim = true;
        guard::setInDriver(true);
    }
    InShim(const InShim&) = delete;
    InShim& operator=(const InShim&) = delete;
    ~InShim()
    {
        isInShim = false;
        guard::setInDriver(m_goesIntoDriver);
    }

private:
    bool m_goesIntoDriver;
};

void unpinReleased(guard::Range bytes);

class Shim {
public:
    Shim(const std::string& path, std::uint32_t process)
        : m_plan(readPlan(path)),
          m_pieces(m_plan, process, path),
          m_issuer(m_plan, process, m_pieces, m_pinned),
          m_pinner(m_pieces, m_pinned, unpinReleased),
          m_alterer(m_plan, process, path, m_pinner)
    {
        // A buffer with pages of its own can be guarded to its very ends.
        if (m_plan.rules.guards && !m_plan.alterations.empty())
            mallopt(M_MMAP_THRESHOLD, leastPinned); // NOLINT(concurrency-mt-unsafe)
    }

    void onCall(const CUpti_CallbackData& call, const ShimCall& given)
    {
        thread_local ShimCall altered;
        if (isEntered(call))
            m_issuer.sendPostponed();
        if (given.role == CallRole::Other)
            return;
        if (isEntered(call))
            altered = m_plan.rules.namesCalls ? m_alterer.enter(call, given) : given;
        if (!m_plan.rules.isTimed)
            follow(call, altered);
    }

    void finish()
    {
        m_issuer.sendPostponed();
        m_pieces.drain();
        m_pinner.forgetAll();
        release(0);
        m_pieces.drain();
        m_alterer.flush();
    }

    Pieces& pieces() { return m_pieces; }
    Pinner& pinner() { return m_pinner; }
    Alterer* alterer() { return m_plan.rules.namesCalls ? &m_alterer : nullptr; }

private:
    void follow(const CUpti_CallbackData& call, const ShimCall& kind)
    {
        using enum CallRole;
        if (kind.role == Allocation || kind.role == PinnedAllocation)
            m_issuer.awaitLateUpload();
        switch (kind.role) {
        case None:
        case Other:
        case WaitForEvent:
        case StreamCreation:
        case Allocation: break;
        case Launch:
        case GraphLaunch:
        case Copy:
        case Memset:
        case HostFunction:
        case StreamFree: isEntered(call) ? m_issuer.enter(call, kind) : m_issuer.leave(call); break;
        case StreamSync: wait(call, m_issuer.lastPieceOf(call, streamOf(call, kind))); break;
        case EventSync: wait(call, m_issuer.pieceBefore(wordOf(call, 0))); break;
        case Free:
        case DeviceSync: wait(call, core::none); break;
        case Query: query(call); break;
        case RecordOfEvent: m_issuer.noteRecord(call, streamOf(call, kind)); break;
        case StreamEnd: m_issuer.forgetStream(call, streamOf(call, kind)); break;
        case StreamAllocation: m_issuer.noteAllocation(call); break;
        case PinnedAllocation:
        case Registration: pin(call, kind.role == Registration); break;
        case PinnedFree: unpin(call, wordOf(call, 0)); break;
        case ContextEnd: unpin(call, 0); break;
        case Instantiation:
        case GraphUpdate: chainGraph(call, kind.role == GraphUpdate); break;
        case StreamValue: m_issuer.stopGuarding(); break;
        }
    }

    void wait(const CUpti_CallbackData& call, core::Index piece)
    {
        if (isEntered(call)) {
            m_pieces.beginWait(piece, 0);
            return;
        }
        m_pieces.endWait();
        guard::liftEnded();
    }

    /// An allocator asks once about each event, and a loop that waits asks again.
    void query(const CUpti_CallbackData& call)
    {
        thread_local std::uint64_t lastRefused = 0;
        if (hasSucceeded(call))
            guard::liftEnded();
        else if (!isEntered(call) &&
                 std::exchange(lastRefused, wordOf(call, 0) + 1) == wordOf(call, 0) + 1 &&
                 m_issuer.hasIssuedNothingSinceLastAsked())
            m_pieces.grantOne();
    }

    void pin(const CUpti_CallbackData& call, bool isRegistered)
    {
        if (hasSucceeded(call))
            m_pinned.add(isRegistered ? wordOf(call, 0) : *parametersOf<const CUdeviceptr*>(call),
                         wordOf(call, 1), isRegistered && m_plan.alterations.empty());
    }

    void release(std::uint64_t address)
    {
        for (const PinnedMemory::Block& block : m_pinned.remove(address)) {
            guard::lift(block.bytes);
            if (block.givenTo != 0 && m_plan.rules.order != Order::Untouched &&
                sideOf(block.bytes.start) == Side::Pinned)
                m_issuer.logResult(block.givenTo,
                                   {block.bytes.start, block.bytes.end - block.bytes.start});
        }
    }

    /// The driver lets all work end before it takes pages away.
    void unpin(const CUpti_CallbackData& call, std::uint64_t address)
    {
        if (!isEntered(call) || (address == 0 && std::strstr(call.functionName, "Host") != nullptr))
            return;
        m_pieces.drain();
        release(address);
    }

    void chainGraph(const CUpti_CallbackData& call, bool isUpdate)
    {
        thread_local GraphChain* chain = nullptr;
        auto* const graph = pointerAt<CUgraph>(wordOf(call, 1));
        if (isEntered(call)) {
            chain =
                new GraphChain(graph, m_issuer.nameOfGraph(isUpdate ? wordOf(call, 0) : 0), m_plan);
        } else if (const std::unique_ptr<GraphChain> made(std::exchange(chain, nullptr)); made) {
            GraphFacts facts = made->remove();
            if (isUpdate)
                facts.nodes.clear();
            if (hasSucceeded(call))
                m_issuer.addGraph(isUpdate ? wordOf(call, 0)
                                           : *parametersOf<const std::uint64_t*>(call),
                                  std::move(facts));
        }
    }

    const Plan m_plan;
    Pieces m_pieces;
    PinnedMemory m_pinned;
    Issuer m_issuer;
    Pinner m_pinner;
    Alterer m_alterer;
};

Shim* shim = nullptr;
pid_t shimsProcess = 0;

void unpinReleased(guard::Range bytes)
{
    if (isInShim || getpid() != shimsProcess || !shim->pinner().hasAnyOf(bytes))
        return;
    const InShim inside(false);
    shim->pinner().unpin(bytes);
}

/// The ranks of a job start in any order.
std::uint32_t turnOfProcess(const std::string& path)
{
    for (const char* name : core::injection::rankVariables) {
        const char* value = std::getenv(name);
        if (const auto rank = core::parseCount(value != nullptr ? value : ""))
            return static_cast<std::uint32_t>(*rank);
    }
    return takeTurn(path);
}

} // namespace

bool startShim()
{
    const char* path = std::getenv(planVariable);
    if (path == nullptr)
        return false;
    shim = new Shim(path, turnOfProcess(path));
    shimsProcess = getpid();
    std::thread([] {
        try {
            shim->pieces().serveForEver();
        } catch (const std::exception& error) {
            // No gate would ever open again.
            Journal::get()->files().note(core::injection::failed, error.what());
            std::abort();
        }
    }).detach();
    return true;
}

bool isShimsOwnCall()
{
    return isInShim;
}

void finishAlteration(const CUpti_CallbackData& call)
{
    if (Alterer* alterer = shim->alterer()) {
        const InShim inside(true);
        alterer->leave(call);
    }
}

void passToShim(const CUpti_CallbackData& call, const ShimCall& kind)
{
    const InShim inside(isEntered(call));
    shim->onCall(call, kind);
}

void finishShim()
try {
    if (shim != nullptr && getpid() == shimsProcess && !std::exchange(isInShim, true)) {
        shim->finish();
        isInShim = false;
    }
} catch (const std::exception& error) {
    Journal::get()->files().note(core::injection::failed, error.what());
}

} // namespace kernels
