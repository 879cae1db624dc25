#pragma once
// The work that a program has issued in a rerun and that has not ended, behind its gates. A thread
// of its own lets the work go as the plan says, and logs it.

#include "core/rerun/Gatekeeper.h"
#include "kernels/injection/DataNotes.h"
#include "kernels/shim/StreamGates.h"

#include <condition_variable>
#include <functional>

namespace kernels {

core::rerun::Digest digestOf(std::span<const Region> regions);

struct Piece {
    core::rerun::Work work{};
    std::vector<Region> results{}; ///< to be digested at its end
    bool isGuarded = false;
    /// It can tell the host what has ended, or wait for the host, with no call of CUDA.
    bool talksToHost = false;
};

/// Any thread may use it. It is never destroyed.
class Pieces : core::rerun::Gates {
public:
    Pieces(const core::rerun::Plan& plan, std::uint32_t process, std::string logPath);

    /// Gives the work its number.
    void number(core::rerun::Work& work);
    /// Puts the piece's gate into the stream. False if it goes without one.
    bool enter(Piece& piece, CUstream stream, std::uint32_t context);
    /// Puts its end behind it. Unless the plan holds work, it then waits until all that may run
    /// has.
    void leave(const Piece& piece, CUstream stream);
    /// Of a piece that has no gate, or a result that was digested on the host.
    void log(const core::rerun::Work& work);

    /// While the thread is in a call that may wait for the piece, or with `none` for all. One that
    /// seldom waits is taken to once it has taken `after`.
    void beginWait(core::Index piece, core::Nanos after);
    void endWait();
    void grantOne();
    /// Lets the piece go, and waits a while for its end.
    void await(core::Index piece);
    /// Whether a piece that talks to the host has not ended.
    bool isAnyTalking();
    /// A free place for a staged upload, which the piece then has. Null if there is none.
    char* takeStaging(core::Index piece);
    /// Lets all work go, waits a while for it, and writes the log.
    void drain();
    [[noreturn]] void serveForEver();

private:
    bool isReached(core::Index piece) const override { return m_gates.isReached(piece); }
    bool hasEnded(core::Index piece) const override { return m_gates.hasEnded(piece); }
    void open(core::Index piece, bool hasRival, bool isForced) override;
    void finish(core::Index piece) override;
    /// Polls until `goesOn` is false, given whether work is expected. It takes the lock.
    void pollWhile(const std::function<bool(bool isBusy)>& goesOn);
    void flush();

    const core::rerun::Plan& m_plan;
    const std::string m_logPath;
    StreamGates m_gates;
    std::mutex m_mutex;
    std::condition_variable m_wake;
    core::rerun::Gatekeeper m_keeper;
    std::map<core::Index, Piece> m_pending;
    std::array<core::Index, StreamGates::stagingPlaces> m_staged{}; ///< the last piece of each
    std::vector<core::rerun::Work> m_unwritten;
    core::Index m_issued = 0;
    core::Index m_ran = 0;
    int m_talking = 0;
};

} // namespace kernels
