#include "core/rerun/Gatekeeper.h"

#include <algorithm>
#include <utility>

namespace core::rerun {
namespace {

/// For an end to reach the streams that wait for it, and for a wait that it ends to return.
constexpr Nanos settling = 60'000;
constexpr Nanos longestSettling = 8'000'000;
constexpr std::size_t passesPerHalving = 2;
constexpr Nanos returning = 200'000;
/// Work that takes this much longer than it did is taken to wait for other work.
constexpr Nanos overdue = 4'000'000;
/// Where that happens all the time, as when streams share a hardware queue, the limit shrinks.
constexpr Nanos leastOverdue = 300'000;
constexpr int delaysPerHalving = 16;
/// How long work is held while the host does nothing that needs it. A host that spins on a flag
/// loses that time, so the limit halves after every few times.
constexpr Nanos longestPatience = 128'000'000;
constexpr Nanos shortestPatience = 250'000;
constexpr int expiriesPerHalving = 3;
/// Work that much else has passed for this long goes first, whatever the plan says: the host may be
/// asking for its result in a loop. So many equal downloads in a row are sure to be such a loop.
constexpr Nanos longestHold = 1'000'000'000;
constexpr int mostPolls = 4;

} // namespace

Gatekeeper::Gatekeeper(const Plan& plan, std::uint32_t process, Gates& gates)
    : m_plan(plan), m_gates(gates)
{
    for (const Name name : plan.list) {
        if (name == inProcess(name >> 8U, process))
            m_ranks.try_emplace(name, m_ranks.size() + 1);
    }
}

void Gatekeeper::add(const Work& work, Nanos now)
{
    const auto rank = m_ranks.find(work.name);
    const auto time = m_plan.times.find(work.label);
    m_held.push_back({work.issued, work.stream, work.label,
                      rank == m_ranks.end() ? 0 : rank->second,
                      time == m_plan.times.end() ? 0 : 3 * time->second, now});
    m_polls = std::exchange(m_lastName, work.name) == work.name ? m_polls + 1 : 0;
    m_changedAt = now;
    m_isDraining = false;
}

void Gatekeeper::beginWait(std::uint32_t thread, Index piece, Nanos from, bool isSure)
{
    m_waits[thread] = {piece, from, isSure};
}

void Gatekeeper::endWait(std::uint32_t thread)
{
    m_waits.erase(thread);
}

bool Gatekeeper::awaitRunning(Nanos now)
{
    std::erase_if(m_running, [&](const Piece& piece) {
        if (!m_gates.hasEnded(piece.id))
            return false;
        m_gates.finish(piece.id);
        m_changedAt = now;
        return true;
    });
    const auto first = std::ranges::find(m_running, false, &Piece::isStuck);
    if (first == m_running.end())
        return false;
    if (now - m_changedAt <
        first->time + std::max(leastOverdue, overdue >> std::min(m_delays / delaysPerHalving, 8)))
        return true;
    ++m_delays;
    for (Piece& piece : m_running)
        piece.isStuck = true;
    return false;
}

bool Gatekeeper::hasRunOut(Nanos now)
{
    const Nanos patience = longestPatience >> std::min(m_expiries / expiriesPerHalving, 20);
    if (!m_isDraining && now - m_changedAt > std::max(patience, shortestPatience)) {
        m_isDraining = true;
        ++m_expiries;
    }
    return m_isDraining;
}

Gatekeeper::Need Gatekeeper::needAt(Nanos now)
{
    Need need = Need::None;
    std::uint32_t waiting = 0;
    for (const auto& [thread, wait] : m_waits) {
        if (wait.from > now)
            continue;
        ++waiting;
        // A wait whose own piece has gone may still be for others, through an event.
        if (wait.piece == none || std::ranges::count(m_held, wait.piece, &Piece::id) > 0)
            need = Need::Sure;
        else if (now - std::max(wait.from, m_changedAt) > returning)
            need = std::max(need, Need::Perhaps);
    }
    if (m_held.size() >= mostHeld || m_isGranted)
        return Need::Perhaps;
    // Another thread may be about to issue what this work races with.
    if (need != Need::None && waiting >= m_plan.rules.threads)
        return need;
    return hasRunOut(now) ? (waiting > 0 ? need : Need::Sure) : Need::None;
}

/// Work that has not reached its gate either waits for other work, or is only late, as on a busy
/// GPU. Passing it then would hide a race. A loop gives that race more chances, so each kind of
/// pair gets much time only once.
bool Gatekeeper::isTooSoonToPass(const Piece& wanted, const Piece& other, Nanos still)
{
    const std::pair kind(wanted.label, other.label);
    const Nanos first =
        longestSettling >> std::min(m_passed.size() / passesPerHalving, std::size_t{20});
    if (still < settling || (still < first && !m_passed.contains(kind)))
        return true;
    if (first > settling)
        m_passed.insert(kind);
    return false;
}

/// The least goes first.
std::pair<std::int64_t, Index> Gatekeeper::preferenceOf(const Piece& piece) const
{
    const auto turn = m_turns.find(piece.stream);
    switch (m_plan.rules.order) {
    case Order::AsListed: return {piece.rank, piece.id};
    case Order::Together:
    case Order::ListedLast: return {piece.rank > 0 ? 1 : 0, piece.id};
    case Order::Newest: return {-std::int64_t{piece.id}, 0};
    case Order::Rotating: return {turn == m_turns.end() ? 0 : turn->second, piece.id};
    case Order::Untouched:
    case Order::AsIssued:
    case Order::Oldest: break;
    }
    return {piece.id, 0};
}

void Gatekeeper::open(Index id, bool hasRival, Nanos now)
{
    const auto piece = std::ranges::find(m_held, id, &Piece::id);
    m_turns[piece->stream] = ++m_opened;
    m_nextRank = std::max(m_nextRank, piece->rank + 1);
    m_changedAt = now;
    const bool isForced =
        holdsWork(m_plan.rules.order) && !m_isGranted && m_held.size() < mostHeld &&
        std::ranges::none_of(m_waits, [](const auto& wait) { return wait.second.isSure; });
    m_isGranted = false;
    m_running.push_back(*piece);
    m_held.erase(piece);
    m_gates.open(id, hasRival, isForced);
}

bool Gatekeeper::poll(Nanos now)
{
    if (awaitRunning(now))
        return true;
    if (m_held.empty())
        return false;
    std::vector<Piece> heads;
    for (const Piece& piece : m_held) {
        if (std::ranges::count(heads, piece.stream, &Piece::stream) == 0)
            heads.push_back(piece);
    }
    std::ranges::sort(heads, {}, [this](const Piece& piece) { return preferenceOf(piece); });
    const Piece& oldest = m_held.front();
    if (m_polls >= mostPolls ||
        (now - oldest.since > longestHold && m_held.back().id - oldest.id > 2 * mostHeld))
        std::ranges::sort(heads, {}, &Piece::id);
    const Order order = m_plan.rules.order;
    const bool isDue =
        order == Order::AsIssued || (order == Order::AsListed && heads[0].rank <= m_nextRank);
    const Need need = isDue ? Need::Perhaps : needAt(now);
    if (need == Need::None)
        return false;
    const auto isReached = [this](const Piece& piece) { return m_gates.isReached(piece.id); };
    const auto next = std::ranges::find_if(heads, isReached);
    const Nanos still = now - m_changedAt;
    if (next != heads.begin() || order == Order::Together) {
        const bool canGo = next != heads.end();
        if (isDue   ? still < overdue
            : canGo ? isTooSoonToPass(heads[0], *next, still)
                    : still < settling)
            return true;
    }
    if (next == heads.end()) {
        if (still > longestHold)
            open(oldest.id, false, now);
        return false;
    }
    // Where only one stream has work that is sure to be needed, there is nothing to decide.
    Index last = next->id;
    for (const auto& [thread, wait] : m_waits) {
        if (need == Need::Sure && heads.size() == 1 && m_plan.rules.threads == 1 &&
            wait.from <= now)
            last = std::max(last, wait.piece);
    }
    open(next->id, heads.size() > 1, now);
    for (auto other = next + 1; order == Order::Together && other != heads.end(); ++other) {
        if ((next->rank > 0 || m_plan.list.empty()) && isReached(*other))
            open(other->id, true, now);
    }
    while (last != next->id && !m_held.empty() && m_held.front().id <= last)
        open(m_held.front().id, false, now);
    return true;
}

std::vector<Index> orderOfNodes(const Plan& plan, const std::vector<Name>& names,
                                const std::vector<std::vector<Index>>& edges)
{
    std::unordered_map<Name, std::int64_t> ranks;
    for (const Name name : plan.list)
        ranks.try_emplace(name, std::ssize(ranks) + 1);
    std::vector<std::vector<Index>> followers(names.size());
    std::vector<std::size_t> awaited(names.size());
    std::set<std::pair<std::int64_t, Index>> ready;
    std::vector<Index> order;
    const auto makeReady = [&](Index node) {
        const Order way = plan.rules.order;
        const std::int64_t rank = ranks[names[node]];
        ready.emplace(way == Order::AsListed     ? rank
                      : way == Order::ListedLast ? std::min<std::int64_t>(rank, 1)
                      : way == Order::Rotating   ? std::ssize(order)
                      : way == Order::Newest     ? -std::int64_t{node}
                                                 : 0,
                      node);
    };
    for (const Index node : indicesOf(names).all()) {
        for (const Index before : edges[node])
            followers[before].push_back(node);
        if (awaited[node] = edges[node].size(); awaited[node] == 0)
            makeReady(node);
    }
    while (!ready.empty()) {
        order.push_back(ready.extract(ready.begin()).value().second);
        for (const Index follower : followers[order.back()]) {
            if (--awaited[follower] == 0)
                makeReady(follower);
        }
    }
    return order;
}

} // namespace core::rerun
