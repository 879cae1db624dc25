#include "core/engine/Races.h"

#include "core/engine/PromisedOrder.h"

#include <deque>
#include <utility>

namespace core {
namespace {

/// Past this many, more races tell nothing new and only take memory.
constexpr std::size_t mostKnownRaces = 1'000'000;

struct PastUse {
    Done done{};
    Access access{};
    Clock end{}; ///< kept only where waits are to be added
    Index turn = 0;
};

/// Who last used each part of each buffer.
class UseHistory {
public:
    /// Passes `visit` each earlier use that conflicts with the access, perhaps more than once.
    template <typename Visit>
    void forEachRival(const Access& access, const Visit& visit)
    {
        if (access.from == access.to)
            return;
        Parts& parts = m_buffers.try_emplace(access.buffer, Parts{{0, {}}}).first->second;
        const auto last = splitAt(parts, access.to);
        for (auto part = splitAt(parts, access.from); part != last; ++part) {
            if (const std::optional<PastUse>& write = part->second.write)
                visit(*write);
            if (access.writes)
                std::ranges::for_each(part->second.reads, visit);
        }
    }

    /// After `forEachRival`. A read that is sure to end before `end`, and whose turn was no later,
    /// is forgotten: what waits for this one waits for that too.
    void add(const PastUse& use, const Clock& end)
    {
        if (use.access.from == use.access.to)
            return;
        Parts& parts = m_buffers.at(use.access.buffer);
        const auto last = splitAt(parts, use.access.to);
        auto part = splitAt(parts, use.access.from);
        if (use.access.writes && part != last) {
            part->second = {use};
            parts.erase(std::next(part), last);
        }
        for (; !use.access.writes && part != last; ++part) {
            std::erase_if(part->second.reads, [&](const PastUse& read) {
                return end.has(read.done.ended) && read.turn <= use.turn;
            });
            part->second.reads.push_back(use);
        }
    }

private:
    struct Uses {
        std::optional<PastUse> write{};
        std::vector<PastUse> reads{}; ///< since that write
    };
    using Parts = std::map<std::int64_t, Uses>; ///< by first element

    static Parts::iterator splitAt(Parts& parts, std::int64_t element)
    {
        const auto holder = std::prev(parts.upper_bound(element));
        return parts.try_emplace(element, holder->second).first;
    }

    std::map<Index, Parts> m_buffers;
};

Conflict conflictOf(const PastUse& past, const Turn& turn, const Access& access)
{
    return {past.done.user, turn.user, past.access, access};
}

/// It is empty if it does not count.
Access readAs(Access access, Reading reading)
{
    if (reading == Reading::Certain && access.isInferred)
        access.to = access.from;
    return reading == Reading::Possible ? access.widest() : access;
}

std::pair<Index, Index> idsOf(const Conflict& conflict)
{
    return std::minmax(conflict.firstAccess.id, conflict.secondAccess.id);
}

/// A recording does not say just when the host used a buffer, so an edit can seem to pass it. Ids
/// count in the recorded order.
bool hasPassedHost(const Conflict& conflict)
{
    return conflict.firstAccess.id > conflict.secondAccess.id &&
           ((conflict.first.task == none && conflict.firstAccess.isInferred) ||
            (conflict.second.task == none && conflict.secondAccess.isInferred));
}

/// Passes `visit` each conflict, and whether it is a race. `turnOf` is asked once of each access.
template <typename Visit, typename TurnOf>
class ConflictFinder final : public OrderListener {
public:
    ConflictFinder(const Visit& visit, const TurnOf& turnOf, Reading reading)
        : m_visit(visit), m_turnOf(turnOf), m_reading(reading)
    {
    }

    Clock begin(const Turn& turn, std::span<const Access> accesses) override
    {
        for (const Access& access : accesses)
            m_history.forEachRival(readAs(access, m_reading), [&](const PastUse& past) {
                // A tracer does not see the edges inside a child graph.
                if (m_reading != Reading::Certain || past.done.step != turn.step)
                    m_visit(conflictOf(past, turn, access), !turn.before.has(past.done.ended));
            });
        return {};
    }

    void finish(const Done& done, const Access& access, const Clock& end) override
    {
        m_history.add({done, readAs(access, m_reading), {}, m_turnOf(done.user, access)}, end);
    }

private:
    const Visit& m_visit;
    const TurnOf& m_turnOf;
    Reading m_reading;
    UseHistory m_history;
};

template <typename Visit, typename TurnOf>
void forEachConflict(const Program& program, const Visit& visit, const TurnOf& turnOf,
                     Reading reading = Reading::Likely, Vague vague = Vague::OrdersNothing)
{
    ConflictFinder finder(visit, turnOf, program.knowsAllWaits ? Reading::Likely : reading);
    if (!program.accesses.empty())
        followPromisedOrder(program, finder, vague);
}

Index noTurn(User /*user*/, const Access& /*access*/)
{
    return 0;
}

using IsTolerated = std::function<bool(const Conflict&)>;

/// Follows the Program as if each missing wait were added as soon as it is missed.
class WaitFinder final : public OrderListener {
public:
    WaitFinder(const Program& program, const IsTolerated& isTolerated)
        : m_program(program), m_isTolerated(isTolerated)
    {
    }

    Clock begin(const Turn& turn, std::span<const Access> accesses) override
    {
        if (std::exchange(m_call, turn.user.task == none ? none : turn.step) != turn.step ||
            m_call == none) {
            m_beforeCall = {};
            m_awaited.clear();
        }
        std::vector<std::pair<const PastUse*, const Access*>> rivals;
        std::deque<PastUse> copies; // since a later access may split the part that holds one
        for (const Access& access : accesses)
            m_history.forEachRival(access, [&](const PastUse& past) {
                if (!turn.before.has(past.done.ended) &&
                    !m_isTolerated(conflictOf(past, turn, access)))
                    rivals.emplace_back(&copies.emplace_back(past), &access);
            });
        // A wait for a later one may cover an earlier one, and never the other way round.
        std::ranges::sort(rivals, std::greater(), [](const auto& one) { return one.first->turn; });
        Clock added;
        for (const auto& [past, access] : rivals) {
            if (!turn.host.has(past->done.issued)) {
                joins.try_emplace(m_program.steps[past->done.step].thread,
                                  conflictOf(*past, turn, *access));
            } else if (!(added | m_beforeCall).has(past->done.ended)) {
                added = added | addWait(*past, turn);
                waits.push_back(conflictOf(*past, turn, *access));
                m_awaited.push_back(past->done);
            }
        }
        return added | m_beforeCall;
    }

    void finish(const Done& done, const Access& access, const Clock& end) override
    {
        if (m_program.steps[done.step].action == Action::GraphLaunch && done.user.task != none)
            m_graphEnds[done.step] = m_graphEnds[done.step] | end;
        m_history.add({done, access, end, m_turns++}, end);
    }

    std::vector<Conflict> waits;
    std::map<Index, Conflict> joins; ///< by the thread to be joined

private:
    /// Returns what the wait makes sure of. An event comes after all of a graph's launch, and a
    /// wait before all of one, where it may make that of an earlier node needless.
    Clock addWait(const PastUse& past, const Turn& turn)
    {
        if (past.done.step == turn.step)
            return past.end;
        const auto graph = m_graphEnds.find(past.done.step);
        Clock end = graph == m_graphEnds.end() ? past.end : graph->second;
        m_beforeCall = m_beforeCall | end;
        for (std::size_t index = m_awaited.size(); index-- > 0;) {
            if (end.has(m_awaited[index].ended)) {
                waits.erase(waits.end() - static_cast<std::ptrdiff_t>(m_awaited.size() - index));
                m_awaited.erase(m_awaited.begin() + static_cast<std::ptrdiff_t>(index));
            }
        }
        return end;
    }

    const Program& m_program;
    const IsTolerated& m_isTolerated;
    UseHistory m_history;
    std::map<Index, Clock> m_graphEnds; ///< by the launch's step
    Index m_call = none;                ///< the step whose tasks have their turn
    Clock m_beforeCall;                 ///< what the waits before that call make sure of
    std::vector<Done> m_awaited;        ///< by those of `waits` that are for that call
    Index m_turns = 0;
};

std::vector<Conflict> addWaits(Program& program, const IsTolerated& isTolerated)
{
    std::vector<Conflict> cured;
    // A thread is joined once, and that can bring to light a race that another one hid.
    for (std::size_t round = 0; !program.accesses.empty() && round <= program.threads.size();
         ++round) {
        WaitFinder finder(program, isTolerated);
        followPromisedOrder(program, finder);
        if (finder.joins.empty()) {
            edit::AddWaits add;
            for (const Conflict& wait : finder.waits)
                add.waits.emplace_back(wait.first, wait.second);
            edit::apply(add, program);
            std::ranges::copy(finder.waits, std::back_inserter(cured));
            break;
        }
        for (const auto& [thread, race] : finder.joins) {
            edit::apply(edit::JoinThread{thread, race.second}, program);
            cured.push_back(race);
            cured.back().needsJoin = true;
        }
    }
    return cured;
}

} // namespace

std::vector<Conflict> findRaces(const Program& program, std::size_t most, Reading reading)
{
    std::vector<Conflict> races;
    const auto visit = [&](const Conflict& conflict, bool isRace) {
        const auto isSame = [&](const Conflict& known) {
            return known.first == conflict.first && known.second == conflict.second;
        };
        // What the host does with a recording's buffers is too rough a guess to accuse it.
        const bool isOfHost = conflict.first.task == none || conflict.second.task == none;
        if (isRace && (program.knowsAllWaits || !isOfHost) && races.size() < most &&
            std::ranges::none_of(races, isSame))
            races.push_back(conflict);
    };
    forEachConflict(program, visit, noTurn, reading, Vague::OrdersAll);
    return races;
}

std::vector<Conflict> removeRaces(Program& program)
{
    return addWaits(program, [](const Conflict&) { return false; });
}

DataOrder::DataOrder(const Program& program)
{
    Index turns = 0;
    const auto visit = [this](const Conflict& conflict, bool isRace) {
        if (isRace && m_racing.size() < mostKnownRaces)
            m_racing.insert(idsOf(conflict));
    };
    forEachConflict(program, visit, [&](User user, const Access& access) {
        m_places.resize(std::max<std::size_t>(m_places.size(), access.id + 1));
        m_places[access.id] = {turns, user};
        return turns++;
    });
    if (program.knowsAllWaits || m_racing.empty()) {
        m_certain = m_racing;
        return;
    }
    const auto noteCertain = [this](const Conflict& conflict, bool isRace) {
        if (isRace && m_certain.size() < mostKnownRaces)
            m_certain.insert(idsOf(conflict));
    };
    forEachConflict(program, noteCertain, noTurn, Reading::Certain, Vague::OrdersAll);
}

std::vector<Conflict> DataOrder::removeRaces(Program& edited) const
{
    // Where a copy is sure to race, a kernel that seems to race with it must wait for it too.
    std::set<Index> sure;
    for (const auto& [one, other] : m_certain)
        sure.insert({one, other});
    return addWaits(edited, [&](const Conflict& race) {
        return hasPassedHost(race) ||
               (m_racing.contains(idsOf(race)) && !sure.contains(race.firstAccess.id));
    });
}

Harm DataOrder::harmIn(const Program& edited) const
{
    constexpr std::size_t mostConflicts = 1000;
    Harm harm;
    const auto visit = [&](const Conflict& conflict, bool isRace) {
        const Place& first = m_places[conflict.firstAccess.id];
        const Place& second = m_places[conflict.secondAccess.id];
        const bool isReversed = first.turn > second.turn;
        if ((!isRace && !isReversed) || harm.isReversal || m_racing.contains(idsOf(conflict)) ||
            hasPassedHost(conflict))
            return;
        if (isReversed)
            harm = {{{second.user, first.user, conflict.secondAccess, conflict.firstAccess}}, true};
        else if (harm.conflicts.size() < mostConflicts)
            harm.conflicts.push_back(
                {first.user, second.user, conflict.firstAccess, conflict.secondAccess});
    };
    forEachConflict(edited, visit,
                    [this](User, const Access& access) { return m_places[access.id].turn; });
    return harm;
}

bool mayHarm(const Program& original, const Program& edited)
{
    std::set<std::pair<Index, Index>> loose;
    const auto add = [&](const Conflict& conflict, bool isRace) {
        if ((isRace || conflict.firstAccess.id > conflict.secondAccess.id) &&
            loose.size() < mostKnownRaces)
            loose.insert(idsOf(conflict));
    };
    const auto turnOf = [](User, const Access& access) { return access.id; };
    forEachConflict(edited, add, turnOf, Reading::Possible);
    if (loose.empty() || loose.size() == mostKnownRaces)
        return !loose.empty();
    const auto forgive = [&](const Conflict& conflict, bool isRace) {
        if (isRace)
            loose.erase(idsOf(conflict));
    };
    forEachConflict(original, forgive, turnOf, Reading::Possible);
    return !loose.empty();
}

bool knowsAccesses(const Program& program, const std::function<bool(Index task)>& counts)
{
    if (program.accesses.empty())
        return false;
    for (const Step& step : program.steps) {
        for (Index index = step.task; index != none; index = program.tasks[index].next) {
            const Task& task = program.tasks[index];
            const bool isFunction = task.kind == TaskKind::HostFunction;
            const bool isAsked =
                program.knowsAllWaits ? !isFunction : isFunction || !counts || counts(index);
            if ((task.accesses == none && isAsked) ||
                !std::ranges::all_of(program.accesses[task.accesses], &Access::isExact))
                return false;
        }
    }
    return true;
}

} // namespace core
