#include "core/rerun/Check.h"

#include "core/rerun/Narrowing.h"
#include "core/rerun/Results.h"

#include <fmt/ranges.h>

#include <utility>

namespace core::rerun {
namespace {

/// Each of so many streams is held back in a run of its own. More are held in as many groups.
constexpr Index mostGroups = 4;

bool usesPinnedMemory(const Trace& trace)
{
    return std::ranges::count(trace.allocations, MemoryKind::Pinned, &Allocation::kind) > 0;
}

/// Whether anything could run in another order.
bool hasChoice(const Log& log)
{
    return std::ranges::any_of(log.work, [](const Work& work) {
        return work.hadRival || (work.kind == WorkKind::Call && work.stream > 0);
    });
}

/// Work whose hold ran out, and that another stream's could then not pass; 0 if there is none.
Name firstForced(const Log& log)
{
    const Work* forced = nullptr;
    for (const Work& work : log.work) {
        if (forced != nullptr && work.kind == WorkKind::Call && work.stream != forced->stream &&
            work.ran > forced->ran)
            return forced->name;
        forced = work.wasForced ? &work : nullptr;
    }
    return 0;
}

std::uint32_t threadsOf(const Log& log)
{
    std::map<Name, std::set<Name>> threads; // by process
    std::size_t most = 1;
    for (const Work& work : log.work) {
        if (work.kind == WorkKind::Call && threads[work.name & 0xFFU].insert(work.thread).second)
            most = std::max(most, threads[work.name & 0xFFU].size());
    }
    return static_cast<std::uint32_t>(most);
}

class Checker {
public:
    /// `original` is null unless the runs are of an altered program.
    Checker(Trace& trace, const Log& log, const Runner& runner, const Checked* original)
        : m_trace(trace),
          m_work(trace, log),
          m_runner(runner),
          m_threads(threadsOf(log)),
          m_original(original),
          m_postponed(m_work.beforeLoads()),
          m_hasChoice(hasChoice(log))
    {
        for (const Race& race : trace.possibleRaces)
            m_suspects.emplace(m_work.nameOf(race.first), m_work.nameOf(race.second));
        if (original != nullptr)
            m_unstable = original->unstable;
    }

    Checked check() &&
    {
        tryOrders();
        const auto race = std::ranges::find(m_trace.races, true, &Race::isShown);
        return {m_reruns,   std::move(m_base.log),
                m_unstable, race == m_trace.races.end() ? "" : race->text,
                m_polls,    m_isThorough};
    }

private:
    void tryOrders()
    {
        const std::set suspects = m_suspects;
        m_base = run(Order::AsIssued, {}, "in the order of issue");
        if (!m_base.isWhole && !std::exchange(m_postponed, {}).empty())
            m_base = run(Order::AsIssued, {}, "in the order of issue, with nothing postponed");
        if (!m_base.isWhole || m_base.log.work.empty()) {
            m_reruns.couldCheck = false;
            m_reruns.unchecked = {
                "The program did not run to its end with its work in the order of "
                "issue, one piece at a time, so there is nothing to compare with."};
            return;
        }
        m_hasChoice |= m_original != nullptr && hasChoice(m_base.log);
        // Taking turns puts work between two pieces that belong together.
        bool goesOn = tryOrder(Order::Rotating, {}, "the streams in turn");
        const Index streams = std::ranges::max(m_base.log.work, {}, &Work::stream).stream + 1;
        const Index groups = std::min(streams, mostGroups);
        for (Index group = 0; goesOn && groups > 1 && group < groups; ++group) {
            std::vector<Name> own;
            for (const Work& work : m_base.log.work) {
                if (work.kind == WorkKind::Call && work.stream % groups == group)
                    own.push_back(work.name);
            }
            goesOn = tryOrder(Order::ListedLast, own,
                              streams == groups ? "each stream held back"
                                                : "each group of streams held back");
        }
        // This reverses pairs within a group, and within a graph.
        if (goesOn && (streams > groups ||
                       std::ranges::count(m_base.log.work, WorkKind::Node, &Work::kind) > 0))
            goesOn = tryOrder(Order::Newest, {}, "the newest work first");
        std::vector<Name> held(m_suspects.size());
        std::ranges::transform(m_suspects, held.begin(), &std::pair<Name, Name>::first);
        if (goesOn && !held.empty())
            goesOn = tryOrder(Order::ListedLast, held, "the suspected work held back");
        if (goesOn && m_original != nullptr)
            tryAtOnce({});
        else if (goesOn)
            tryUpdatesAtOnce(suspects);
        conclude();
    }

    /// Two updates of the same data can give the same in either order, and differ when they meet.
    void tryUpdatesAtOnce(const std::set<std::pair<Name, Name>>& suspects)
    {
        const auto pair = std::ranges::find_if(suspects, [this](const auto& one) {
            return m_work.mayBothWrite(one.first, one.second);
        });
        if (pair != suspects.end())
            tryAtOnce({pair->first, pair->second});
    }

    /// With no pair, all that may start do.
    void tryAtOnce(const std::vector<Name>& pair)
    {
        const auto changed = [&](const char* purpose) {
            const Run other = run(Order::Together, pair, purpose);
            // The order of atomic additions changes with that too.
            return compareResults(m_base.log, other.log, m_unstable, Closeness::LongSum).changed;
        };
        m_orders.emplace_back(pair.empty() ? "the streams' work at once" : "two updates at once");
        const std::vector<Name> results = changed("with work at once");
        if (results.empty() || changed("to confirm a race").empty())
            return;
        if (!pair.empty()) {
            add(m_work.raceOf(pair[0], pair[1], true));
            return;
        }
        m_isShown = true;
        Race& race = m_trace.races.emplace_back();
        race.text = fmt::format("with the streams' work running at once, {} gave other data.",
                                m_work.describe(results.front()));
        race.isShown = true;
    }

    Run run(Order order, std::vector<Name> list, const std::string& purpose) const
    {
        return m_runner({{order, m_guards && holdsWork(order), m_threads},
                         std::move(list),
                         m_work.times(),
                         m_postponed},
                        purpose);
    }

    Difference differenceOf(const Run& other) const
    {
        return compareResults(m_base.log, other.log, m_unstable,
                              m_summed != 0 ? Closeness::LongSum : Closeness::Rounding);
    }

    /// False once no further order can tell more.
    bool tryOrder(Order order, const std::vector<Name>& list, const char* words)
    {
        Run other = run(order, list, fmt::format("with {}", words));
        // A thread that blocks all signals cannot survive the guard.
        if (!other.isWhole && other.log.touches.empty() && std::exchange(m_guards, false)) {
            Run unguarded = run(order, list, fmt::format("with {}, and no guard", words));
            m_guards = !unguarded.isWhole;
            other = std::move(unguarded);
        }
        // A busy host can break a hold by chance. A program that does so itself gets no third try.
        if (firstForced(other.log) != 0 && other.log.touches.empty() &&
            differenceOf(other).changed.empty() && !std::exchange(m_hasRetried, true))
            other = run(order, list, fmt::format("with {}, since a hold ran out", words));
        if (std::ranges::count(m_orders, words) == 0)
            m_orders.emplace_back(words);
        m_polls |= std::ranges::count(other.log.touches, TouchKind::Poll, &Touch::kind) > 0;
        m_lacksGuard |= std::ranges::any_of(other.log.work, &Work::lacksGuard);
        if (showTouches(other, false))
            return false;
        Difference difference = differenceOf(other);
        if (!difference.changed.empty() && !std::exchange(m_isRepeated, true)) {
            const Run again =
                run(Order::AsListed, orderOf(m_base.log), "in the order of issue again");
            const Difference own = differenceOf(again);
            m_unstable.insert(own.changed.begin(), own.changed.end());
            difference = differenceOf(other);
        }
        // Once small differences are put down to atomic sums, any larger ones are left to explain.
        while (!difference.changed.empty()) {
            const Name summed = m_summed;
            // On a busy GPU, a run can miss the order that was listed for it.
            m_isUnexplained = true;
            for (int tries = 0; tries < 2 && m_isUnexplained; ++tries)
                m_isUnexplained = !explain(other) && m_summed == summed;
            if (m_summed != summed) {
                difference = differenceOf(other);
                continue;
            }
            m_changed = difference.changed.front();
            return false;
        }
        m_compared = std::max(m_compared, difference.compared);
        m_leftPathAt = m_leftPathAt != 0 ? m_leftPathAt : difference.leftPathAt;
        forgetReversed(other.log);
        m_forced = m_forced != 0 ? m_forced : firstForced(other.log);
        return order != Order::Rotating || m_threads > 1 || m_forced != 0 ||
               std::ranges::any_of(other.log.work, &Work::hadRival);
    }

    void forgetReversed(const Log& log)
    {
        std::unordered_map<Name, std::size_t> places;
        for (const Name name : orderOf(log))
            places.try_emplace(name, places.size());
        std::erase_if(m_suspects,
                      [&](const auto& pair) { return places[pair.first] >= places[pair.second]; });
    }

    /// One race for each line and kind of work, though a loop has it in every turn.
    bool showTouches(const Run& other, bool ofMappedWrites)
    {
        constexpr std::size_t most = 8;
        std::optional<Trace> trace;
        std::set<std::int64_t> places;
        std::set<std::optional<Place>> lines;
        // No wait for a value is added by a cure.
        const bool mayPoll = m_original == nullptr || m_original->polls;
        for (const Touch& touch : other.log.touches) {
            if ((touch.kind == TouchKind::Poll && mayPoll) ||
                (touch.kind == TouchKind::MappedWrite) != ofMappedWrites ||
                !places.insert(touch.place).second)
                continue;
            if (!trace)
                trace = other.trace();
            const auto known = trace->places.find(touch.place);
            const Place* place = known == trace->places.end() ? nullptr : &known->second;
            if (lines.size() < most &&
                lines.insert(place != nullptr ? std::optional(*place) : std::nullopt).second)
                add(m_work.raceOf(touch, place));
        }
        return m_isShown;
    }

    void add(const Race& race)
    {
        if (race.first.index == none || race.second.index == none)
            return;
        std::erase_if(m_trace.races, [&](const Race& known) {
            return known.first == race.first && known.second == race.second && !known.isShown;
        });
        m_trace.races.insert(std::ranges::find(m_trace.races, false, &Race::isShown), race);
        m_isShown = true;
    }

    /// Other data is a race only if one exchange, or one write of the host's, brings it about
    /// again.
    bool explain(const Run& other)
    {
        if (std::ranges::count(other.log.touches, TouchKind::MappedWrite, &Touch::kind) > 0) {
            const Run late = run(Order::Oldest, {}, "in the order of issue, with the host ahead");
            if (!differenceOf(late).changed.empty() && showTouches(late, true))
                return true;
        }
        const auto changesResult = [&](const std::vector<Name>& order) {
            return !differenceOf(run(Order::AsListed, order, "to narrow a race down"))
                        .changed.empty();
        };
        const std::optional<Exchange> exchange =
            narrowDown(orderOf(m_base.log), orderOf(other.log), changesResult,
                       [this](Name one, Name next) { return m_work.isSuspect(one, next); });
        if (!exchange || changesResult(exchange->usual))
            return false;
        const Run proof = run(Order::AsListed, exchange->other, "to confirm a race");
        const std::vector<Name> ran = orderOf(proof.log);
        if (differenceOf(proof).changed.empty() ||
            std::ranges::find(ran, exchange->first) < std::ranges::find(ran, exchange->second))
            return false;
        if (m_work.mayBothWrite(exchange->first, exchange->second) &&
            compareResults(m_base.log, proof.log, m_unstable, Closeness::LongSum).changed.empty()) {
            m_summed = exchange->second;
            return false;
        }
        add(m_work.raceOf(exchange->first, exchange->second));
        showOrder(proof);
        return m_isShown;
    }

    /// The chart gets only its operations, since its calls are largely the shim's.
    void showOrder(const Run& other)
    {
        Trace whole = other.trace();
        Trace order{.devices = whole.devices,
                    .names = std::move(whole.names),
                    .shapes = whole.shapes,
                    .streams = whole.streams,
                    .operations = std::move(whole.operations)};
        for (Operation& op : order.operations)
            op.call = none;
        m_trace.baseline = std::make_shared<const Trace>(std::move(order));
        m_trace.baselineName = "the order that changed the result";
    }

    void conclude()
    {
        std::vector<std::string>& unchecked = m_reruns.unchecked;
        m_reruns.tried = {
            fmt::format("It ran with its work in the order of issue, and then with {}.",
                        fmt::join(m_orders, "; with "))};
        if (m_isShown) {
            m_reruns.tried.emplace_back("It stopped at the first order that showed a race, so "
                                        "check again once that is cured.");
            return;
        }
        if (m_compared > 0)
            m_reruns.tried.push_back(fmt::format("The host got the same data in {}.",
                                                 formatCount(m_compared, "result")));
        if (m_guards && usesPinnedMemory(m_trace))
            m_reruns.tried.emplace_back("It touched no pinned memory in flight.");
        if (!m_guards)
            unchecked.emplace_back("The program does not run with its pinned memory guarded, so "
                                   "the host's use of that is not checked.");
        if (m_isUnexplained)
            unchecked.push_back(fmt::format(
                "In one order {} gave other data, but no exchange of two pieces of work brings "
                "that about again. So it may depend on time, and not on the order.",
                m_work.describe(m_changed)));
        if (!m_unstable.empty()) {
            const auto first = std::ranges::find_if(m_base.log.work, [this](const Work& work) {
                return m_unstable.contains(work.name);
            });
            unchecked.push_back(fmt::format(
                "The data of {} differs between two runs in the same order, first that of {}. Seed "
                "random numbers and choose deterministic kernels to have it checked.",
                formatCount(std::ssize(m_unstable), "result"), m_work.describe(first->name)));
        }
        if (m_leftPathAt != 0)
            unchecked.push_back(
                fmt::format("A rerun took another path, and parted from the others at {}. "
                            "What follows that is not compared in that run.",
                            m_work.describe(m_leftPathAt)));
        if (m_summed != 0)
            unchecked.push_back(
                fmt::format("The order of {} and of another kernel changes some numbers by under "
                            "1%, as atomic additions do. So no difference that small counts here. "
                            "If they use no atomics, it is a race.",
                            m_work.describe(m_summed)));
        if (m_forced != 0)
            unchecked.push_back(fmt::format(
                "A hold ran out of time, first that of {}, so later work could not pass it. A "
                "kernel's first launch does that, unless it is used once before the work.",
                m_work.describe(m_forced)));
        if (std::ranges::any_of(m_base.log.work, &Work::isSampled))
            unchecked.emplace_back("The program downloads so much that only samples of its later "
                                   "downloads are compared.");
        const bool hasResults = std::ranges::any_of(m_base.log.work, &Work::hasResult);
        const bool isUnified =
            std::ranges::count(m_trace.allocations, MemoryKind::Managed, &Allocation::kind) > 0;
        if (isUnified)
            unchecked.emplace_back(
                "What the host reads from unified memory is neither compared nor guarded.");
        if (!hasResults)
            unchecked.emplace_back(
                "The program downloads nothing, so there is no data to compare.");
        const bool isUnguarded = m_original != nullptr && (m_polls || m_lacksGuard);
        if (isUnguarded)
            unchecked.emplace_back(
                "The host polls pinned memory, or a graph or a host function can "
                "tell it what has ended, so not all its uses were guarded.");
        m_reruns.couldCheck = !m_isUnexplained && (m_compared > 0 || !m_hasChoice);
        m_isThorough = m_reruns.couldCheck && m_compared > 0 && m_guards && m_unstable.empty() &&
                       m_leftPathAt == 0 && m_summed == 0 && !isUnified && !isUnguarded;
    }

    Trace& m_trace;
    const RecordedWork m_work;
    const Runner& m_runner;
    const std::uint32_t m_threads;
    const Checked* m_original;
    std::vector<Name> m_postponed;
    bool m_hasChoice;
    std::set<std::pair<Name, Name>> m_suspects; ///< that no run has reversed yet
    Run m_base;
    std::set<Name> m_unstable; ///< results that differ in one and the same order
    std::vector<std::string> m_orders;
    std::int64_t m_compared = 0;
    Name m_leftPathAt = 0;
    Name m_changed = 0;
    Name m_forced = 0;
    Name m_summed = 0; ///< a kernel that seems to add to a sum which another adds to
    bool m_guards = true;
    bool m_polls = false;
    bool m_lacksGuard = false;
    bool m_isThorough = false;
    bool m_isRepeated = false;
    bool m_hasRetried = false;
    bool m_isShown = false;
    bool m_isUnexplained = false;
    Reruns m_reruns;
};

} // namespace

Trace checkForRaces(Trace recorded, const Log& log, const Runner& run)
{
    recorded.reruns = std::make_shared<const Reruns>(
        hasChoice(log) || usesPinnedMemory(recorded)
            ? Checker(recorded, log, run, nullptr).check().reruns
            : Reruns{.tried = {"All work is in one stream, and the host uses no pinned memory, so "
                               "CUDA allows no other order."}});
    return recorded;
}

Checked checkThoroughly(Trace& recorded, const Log& log, const Runner& run, const Checked* original)
{
    return Checker(recorded, log, run, original).check();
}

} // namespace core::rerun
