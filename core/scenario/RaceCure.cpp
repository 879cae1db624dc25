// `removeRaces` says which call must wait for which. A line in a loop makes many calls, so this
// finds the formulas of the loops' counters that say the same.

#include "core/engine/Races.h"
#include "core/scenario/Rewrite.h"
#include "core/scenario/Rewriter.h"
#include "core/source/Lowering.h"

#include <fmt/format.h>

namespace core::scenario {
namespace {

/// More waits before one line would hide the program.
constexpr std::size_t mostWaitsOfLine = 32;

using Calls = std::vector<const Call*>;
using Numbers = std::set<std::int64_t>;
using Guards = std::vector<std::string>;

/// A sum of loop counters, which tells the turns of a line apart. With no text it is always 0.
struct Counter {
    std::string text{};
    std::vector<std::int64_t> factors{}; ///< by loop, outermost first

    std::int64_t at(const Call* call) const
    {
        std::int64_t sum = 0;
        for (std::size_t loop = 0; loop < factors.size(); ++loop)
            sum += factors[loop] * call->turns[loop];
        return sum;
    }
};

struct Line {
    Calls calls{};
    std::vector<Counter> counters{}; ///< the simplest first; the last differs in every turn
};

std::vector<Counter> countersOf(const Found& found, const Calls& calls)
{
    std::vector<const Statement*> loops = found.blocks;
    std::erase_if(loops, [](const Statement* block) { return block->construct != Construct::For; });
    std::vector<Counter> counters(1);
    Counter all{"", std::vector<std::int64_t>(loops.size())};
    std::int64_t factor = 1;
    for (std::size_t loop = loops.size(); loop-- > 0;) {
        const std::string& name = loops[loop]->name.base;
        counters.push_back({name, std::vector<std::int64_t>(loops.size())});
        counters.back().factors[loop] = 1;
        all.text = all.text.empty() ? name : fmt::format("{}*{}+{}", name, factor, all.text);
        all.factors[loop] = factor;
        const auto turnOf = [loop](const Call* call) { return call->turns[loop]; };
        factor *= turnOf(std::ranges::max(calls, {}, turnOf)) + 1;
    }
    counters.push_back(all);
    return counters;
}

/// Each entry picks an even series of `wanted` out of `all`.
std::vector<Guards> guardsFor(const Numbers& wanted, const Numbers& all, const std::string& counter)
{
    std::vector<Guards> series;
    for (auto next = wanted.begin(); next != wanted.end() && series.size() <= mostWaitsOfLine;) {
        const std::int64_t first = *next++;
        const std::int64_t stride = next == wanted.end() ? 1 : *next - first;
        std::int64_t last = first;
        for (; next != wanted.end() && *next == last + stride; ++next)
            last = *next;
        const auto isInStep = [&](std::int64_t number) { return (number - first) % stride == 0; };
        Guards& guards = series.emplace_back();
        if (std::any_of(all.begin(), all.find(first), isInStep))
            guards.push_back(fmt::format("{} >= {}", counter, first));
        if (std::any_of(all.upper_bound(last), all.end(), isInStep))
            guards.push_back(fmt::format("{} <= {}", counter, last));
        if (first == last && !guards.empty())
            guards = {fmt::format("{} == {}", counter, first)};
        if (!std::ranges::all_of(all, isInStep))
            guards.push_back(
                fmt::format(fmt::runtime(counter.find('+') == std::string::npos ? "{}%{} == {}"
                                                                                : "({})%{} == {}"),
                            counter, stride, first % stride));
    }
    return series;
}

/// The fewest sets of guards that let just the wanted calls of a line through.
std::vector<Guards> guardsFor(const std::set<const Call*>& wanted, const Line& line)
{
    std::vector<Guards> best;
    for (const Counter& counter : line.counters) {
        Numbers chosen;
        Numbers others;
        for (const Call* call : line.calls)
            (wanted.contains(call) ? chosen : others).insert(counter.at(call));
        Numbers all = chosen;
        all.insert(others.begin(), others.end());
        if (all.size() < chosen.size() + others.size())
            continue;
        std::vector<Guards> series = guardsFor(chosen, all, counter.text);
        if (best.empty() || series.size() < best.size())
            best = std::move(series);
    }
    return best;
}

class Cure {
public:
    explicit Cure(std::string_view text)
        : m_rewriter(text),
          m_script(unroll(m_rewriter.scenario())),
          m_lowered(lower(m_script, idealProfile()))
    {
        const Program& program = m_lowered.program;
        for (const Index step : indicesOf(program.steps).all()) {
            for (Index task = program.steps[step].task; task != none;
                 task = program.tasks[task].next)
                m_issuers[{task}] = m_lowered.ofStep[step];
            if (const Index work = program.steps[step].hostWork; work != none)
                m_issuers[{.hostWork = work}] = m_lowered.ofStep[step];
        }
        m_script.forEachCall(
            [this](const Call& call) { m_lines[call.where.line].calls.push_back(&call); });
    }

    /// Adds one join if any is needed, and else all the waits. Empty if there is no race.
    std::optional<std::string> nextText() &&
    {
        const std::vector<Conflict> races = removeRaces(m_lowered.program);
        if (races.empty())
            return std::nullopt;
        if (races.front().needsJoin)
            addJoin(m_issuers.at(races.front().first)->thread, *m_issuers.at(races.front().second));
        else
            addWaits(races);
        return std::move(m_rewriter).checked();
    }

private:
    /// By the call that must wait: the one that it waits for.
    using Needs = std::set<std::pair<const Call*, const Call*>>;

    const Line& lineAt(Index number)
    {
        Line& line = m_lines.at(number);
        if (line.counters.empty())
            line.counters = countersOf(m_rewriter.find(number), line.calls);
        return line;
    }

    const Call& startOf(Index thread) const
    {
        return *std::ranges::find_if(m_script.calls, [thread](const Call& call) {
            return call.verb == Verb::Start && call.name == thread;
        });
    }

    /// A thread can be joined by name only once, so in a loop all joins become joins of all.
    void addJoin(Index thread, const Call& second)
    {
        const Call& place = second.thread == 0 ? second : startOf(second.thread);
        const std::string& name = m_script.threads[thread];
        const bool isByName =
            place.turns.empty() && startOf(thread).turns.empty() && !name.ends_with(']');
        for (const auto& [number, line] : m_lines) {
            if (number == none || line.calls.front()->verb != Verb::Join)
                continue;
            const Statement& join = *m_rewriter.find(number).statement;
            if (!isByName)
                m_rewriter.replace(join.where, "host: join");
            else if (!join.name.base.empty() && line.calls.front()->name == thread)
                m_rewriter.erase(number);
        }
        m_rewriter.addBefore(place.where.line, isByName ? "host: join " + name : "host: join");
    }

    void addWaits(const std::vector<Conflict>& races)
    {
        std::map<Index, std::pair<Access, Needs>> byRecord; // by line
        for (const Conflict& race : races) {
            const Call* first = m_issuers.at(race.first);
            const Call* second = m_issuers.at(race.second);
            if (first == second) { // two nodes of one launch
                first = m_lowered.ofTask[race.first.task];
                second = m_lowered.ofTask[race.second.task];
            }
            byRecord.try_emplace(first->where.line, race.firstAccess, Needs())
                .first->second.second.emplace(second, first);
        }
        for (const auto& [number, entry] : byRecord) {
            const auto& [access, needs] = entry;
            const std::string& buffer = m_script.buffers[access.buffer];
            const std::string event = m_rewriter.freshName(buffer.substr(0, buffer.find('[')) +
                                                           (access.writes ? "_written" : "_read"));
            const Counter& key = keyFor(needs, lineAt(number));
            m_rewriter.addRecord(number,
                                 key.text.empty() ? event : fmt::format("{}[{}]", event, key.text));
            std::map<Index, Needs> byWait; // by line
            for (const auto& need : needs)
                byWait[need.first->where.line].insert(need);
            for (const auto& [waiting, some] : byWait)
                addWaits(waiting, some, event, key);
        }
    }

    /// The simplest index for an event with which no other turn's record can replace a needed one.
    static const Counter& keyFor(const Needs& needs, const Line& line)
    {
        return *std::ranges::find_if(line.counters, [&](const Counter& key) {
            std::map<std::int64_t, Calls> alike;
            for (const Call* call : line.calls) {
                Calls& calls = alike[key.at(call)];
                if (!calls.empty() && calls.back()->thread != call->thread)
                    return false;
                calls.push_back(call);
            }
            return std::ranges::all_of(needs, [&](const auto& need) {
                const auto [second, first] = need;
                const Calls& calls = alike[key.at(first)];
                const auto next = std::ranges::upper_bound(calls, first);
                return next == calls.end() || (second->thread == first->thread && *next >= second);
            });
        });
    }

    void addWaits(Index number, const Needs& needs, const std::string& event, const Counter& key)
    {
        const Line& line = lineAt(number);
        // The awaited index is one of this line's counters plus an offset.
        std::map<std::int64_t, std::set<const Call*>> byOffset;
        std::string base;
        for (const Counter& counter : line.counters) {
            std::map<std::int64_t, std::set<const Call*>> groups;
            for (const auto& [second, first] : needs)
                groups[key.at(first) - counter.at(second)].insert(second);
            if (byOffset.empty() || groups.size() < byOffset.size()) {
                byOffset = std::move(groups);
                base = counter.text;
            }
        }
        std::size_t waits = 0;
        for (const auto& [offset, waiting] : byOffset) {
            const std::string index = base.empty()  ? std::to_string(offset)
                                      : offset == 0 ? base
                                                    : fmt::format("{}{:+}", base, offset);
            for (const Guards& guards : guardsFor(waiting, line)) {
                if (++waits > mostWaitsOfLine)
                    refuse(
                        fmt::format("The races of line {} follow no pattern that a few waits could "
                                    "cure. Give its turns buffers of their own, or add a sync.",
                                    number + 1));
                m_rewriter.addWait(
                    number, key.text.empty() ? event : fmt::format("{}[{}]", event, index), guards);
            }
        }
    }

    Rewriter m_rewriter;
    Script m_script;
    Lowered m_lowered;
    std::map<User, const Call*> m_issuers; ///< for a graph's node, the launch
    std::map<Index, Line> m_lines;
};

} // namespace

std::string withRacesRemoved(std::string_view text)
{
    std::string cured(text);
    // Each round but the last two joins a thread.
    for (std::size_t round = 0; round < mostThreads + 2; ++round) {
        std::optional<std::string> next = Cure(cured).nextText();
        if (!next)
            return cured;
        cured = std::move(*next);
    }
    refuse("Streamscope found no waits that remove these races. Add a sync before the later use.");
}

} // namespace core::scenario
