#pragma once
// Makes a piece of each call that gives a stream work: names it, and finds what it lets the host
// see.

#include "kernels/shim/Calls.h"
#include "kernels/shim/GraphChain.h"
#include "kernels/shim/Pieces.h"
#include "kernels/shim/PinnedMemory.h"
#include "kernels/shim/Postponed.h"

namespace kernels {

/// Any thread may use it. It refers to its arguments.
class Issuer {
public:
    Issuer(const core::rerun::Plan& plan, std::uint32_t process, Pieces& pieces,
           PinnedMemory& pinned);

    void enter(const CUpti_CallbackData& call, const ShimCall& kind);
    void leave(const CUpti_CallbackData& call);

    /// Before each call that could tell that postponed work is missing from its stream.
    void sendPostponed() { m_postponed.send(m_pieces); }
    /// CUDA's guide has an allocation lie between two streams' work, and one takes longer than the
    /// rest of a pageable upload does. So that upload has arrived by then.
    void awaitLateUpload();

    // Each gives a number that is no held piece's if there is none.
    core::Index lastPieceOf(const CUpti_CallbackData& call, CUstream stream);
    core::Index pieceBefore(std::uint64_t event);
    void noteRecord(const CUpti_CallbackData& call, CUstream stream);
    void forgetStream(const CUpti_CallbackData& call, CUstream stream);
    void noteAllocation(const CUpti_CallbackData& call);
    /// Of this instantiated graph, or with 0 of a new one.
    core::rerun::Name nameOfGraph(std::uint64_t graph);
    void addGraph(std::uint64_t graph, GraphFacts facts);
    /// The program's streams and its host talk through memory, so no use of it can be accused.
    void stopGuarding();
    bool hasIssuedNothingSinceLastAsked();
    void logResult(core::rerun::Name name, const Region& region);

private:
    struct Stream {
        core::Index number = core::none; ///< from 0, as they get work
        core::Index lastPiece = core::none - 1;
        /// From a gate to its end, so that another thread's work cannot come between.
        std::timed_mutex inUse{};
    };
    struct Thread;

    Thread& ownThread();
    std::shared_ptr<Stream> streamFor(const CUpti_CallbackData& call, CUstream handle);
    void name(Thread& thread, core::rerun::Name label, bool isRepeat) const;
    void readLaunch(const CUpti_CallbackData& call, Thread& thread);
    void readGraphLaunch(const CUpti_CallbackData& call, Thread& thread);
    void readCopy(const CUpti_CallbackData& call, const ShimCall& kind, Thread& thread);
    void addGate(const CUpti_CallbackData& call, Thread& thread);

    const core::rerun::Plan& m_plan;
    const std::uint32_t m_process;
    Pieces& m_pieces;
    PinnedMemory& m_pinned;
    Postponed m_postponed;
    std::atomic<bool> m_guards;
    std::mutex m_mutex;
    /// By context, handle, and for a thread's own default stream that thread.
    std::map<std::tuple<std::uint32_t, CUstream, std::uint32_t>, std::shared_ptr<Stream>> m_streams;
    core::Index m_usedStreams = 0;
    std::map<std::uint64_t, core::Index> m_events;
    std::map<std::uint64_t, std::uint64_t> m_pooled; ///< by address: the size
    std::map<std::uint64_t, GraphFacts> m_graphs;
};

} // namespace kernels
