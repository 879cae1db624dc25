#pragma once
// Decides when each piece of a program's work may run. Before each piece its stream has a gate,
// which the stream reaches only once CUDA's own rules allow that piece to start. So whatever is
// decided here gives an order that CUDA allows, and no rule of CUDA's is written down twice.

#include "core/rerun/Plan.h"

#include <deque>
#include <set>
#include <unordered_map>

namespace core::rerun {

/// Pieces are numbered as they are issued.
class Gates {
public:
    virtual ~Gates() = default;

    virtual bool isReached(Index piece) const = 0;
    virtual bool hasEnded(Index piece) const = 0;
    /// The flags are those of its Work.
    virtual void open(Index piece, bool hasRival, bool isForced) = 0;
    /// Once for each, when its end is seen.
    virtual void finish(Index piece) = 0;
};

/// Every hold has a time limit, so a program that needs two pieces to run at once still ends. One
/// thread at a time may use it.
class Gatekeeper {
public:
    /// With more than this, the host should wait before it issues more.
    static constexpr std::size_t mostHeld = 200;

    /// It refers to the plan and the gates.
    Gatekeeper(const Plan& plan, std::uint32_t process, Gates& gates);

    void add(const Work& work, Nanos now);
    /// From this time on, the thread is taken to wait for the piece, or with `none` for all.
    /// `isSure` if its call is one that waits, and not one that has merely taken long.
    void beginWait(std::uint32_t thread, Index piece, Nanos from, bool isSure = true);
    void endWait(std::uint32_t thread);
    /// A thread asks again and again whether work has ended.
    void grantOne() { m_isGranted = true; }
    /// Opens the gates that are due. Returns whether work that it has let go is still expected.
    bool poll(Nanos now);

    std::size_t held() const { return m_held.size(); }

private:
    struct Piece {
        Index id = 0;
        Index stream = 0;
        Name label = 0;
        std::size_t rank = 0; ///< in the plan's list, from 1; else 0
        Nanos time = 0;       ///< that it may well take
        Nanos since = 0;
        bool isStuck = false;
    };
    struct Wait {
        Index piece = none;
        Nanos from = 0;
        bool isSure = true;
    };
    /// Why held work must run.
    enum class Need : std::uint8_t { None, Perhaps, Sure };

    bool awaitRunning(Nanos now);
    Need needAt(Nanos now);
    bool hasRunOut(Nanos now);
    bool isTooSoonToPass(const Piece& wanted, const Piece& other, Nanos still);
    std::pair<std::int64_t, Index> preferenceOf(const Piece& piece) const;
    void open(Index id, bool hasRival, Nanos now);

    const Plan& m_plan;
    Gates& m_gates;
    std::unordered_map<Name, std::size_t> m_ranks;
    std::deque<Piece> m_held;
    std::deque<Piece> m_running;
    std::map<std::uint32_t, Wait> m_waits; ///< by thread
    std::map<Index, std::int64_t> m_turns; ///< by stream: when it was last served
    std::set<std::pair<Name, Name>>
        m_passed; ///< labels of work, and of work that went in its place
    std::int64_t m_opened = 0;
    std::size_t m_nextRank = 1;
    Nanos m_changedAt = 0; ///< when a piece was last issued, let go or seen to end
    int m_expiries = 0;
    int m_delays = 0;
    int m_polls = 0;
    Name m_lastName = 0;
    bool m_isDraining = false; ///< its patience has run out, and nothing has been issued since
    bool m_isGranted = false;
};

/// The order in which a graph's nodes are to run. `edges` has each node's predecessors.
std::vector<Index> orderOfNodes(const Plan& plan, const std::vector<Name>& names,
                                const std::vector<std::vector<Index>>& edges);

} // namespace core::rerun
