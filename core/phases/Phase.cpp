#include "core/phases/Phase.h"

#include "core/phases/Cuts.h"
#include "core/phases/PhaseNames.h"
#include "core/phases/Roles.h"
#include "core/phases/Steps.h"
#include "core/phases/Versions.h"

#include <fmt/format.h>

namespace core {
namespace {

/// Where the first turns of a loop are far slower than the rest, the operation that starts the
/// steady state. Else `none`.
Index steadyFrom(const Trace& trace, const Section& section, const std::vector<Index>& starts,
                 Nanos median)
{
    constexpr std::size_t fewestSteady = 4;
    const auto startOf = [&](std::size_t step) { return trace.operations[starts[step]].start; };
    if (starts.size() <= fewestSteady || (!section.isLoop && section.streams.size() > 1))
        return none;
    // What comes before the first step belongs to the first turn.
    std::size_t steady = 0;
    for (Nanos from = section.span.start;
         starts.size() - steady > fewestSteady && (startOf(steady + 1) - from) / 2 > median;)
        from = startOf(++steady);
    const Indices cold{section.operations.first, starts[steady]};
    const Nanos time = startOf(steady) - section.span.start;
    double busy = 0;
    for (const Operation& op : cold.of(trace.operations))
        busy += static_cast<double>(op.end - op.start);
    // Turns that are slow for the GPU's own work are no warm-up.
    const double idle = static_cast<double>(time - median * static_cast<Nanos>(steady)) - busy;
    const bool matters =
        idle >= static_cast<double>(std::max(shortestPause, section.span.length() / 25));
    return steady > 0 && matters && partOf(trace, cold).span.end <= startOf(steady) ? cold.last
                                                                                    : none;
}

/// An edit that splits the work, or removes the waits between turns, makes smaller things recur.
/// They are grouped into as many steps as there were, so that the times can be compared.
std::vector<Index> groupedInto(Index count, const std::vector<Index>& starts)
{
    std::vector<Index> grouped(count);
    for (std::size_t i = 0; i < count; ++i)
        grouped[i] = starts[static_cast<std::size_t>(std::uint64_t{i} * starts.size() / count)];
    return grouped;
}

/// The calls before any GPU work, if making a context or allocating took a while there.
std::optional<Phase> hostSetUp(const Trace& trace, const Part& first)
{
    const Indices calls{0, first.calls.first};
    Nanos time = 0;
    for (const HostCall& call : calls.of(trace.calls))
        time = std::max(time, call.end - call.start);
    if (time < shortestPause)
        return std::nullopt;
    const Span span{trace.calls.front().start,
                    std::min(trace.calls[calls.last - 1].end, first.span.start)};
    return Phase{PhaseKind::SetUp, "Set-up", {{}, calls, span}};
}

void addHostSetUp(const Trace& trace, Phases& phases)
{
    Phase& first = phases.all.front();
    const std::optional<Phase> setUp = hostSetUp(trace, first.part);
    if (!setUp)
        return;
    if (first.kind == PhaseKind::SetUp) {
        first.part.calls.first = 0;
        return;
    }
    phases.all.insert(phases.all.begin(), *setUp);
    ++phases.main;
    phases.runnerUp += phases.runnerUp == none ? 0 : 1;
    for (Phase& phase : phases.all) {
        phase.sameWorkAs += phase.sameWorkAs == none ? 0 : 1;
        if (&phase != &phases.all.front() && phase.name == setUp->name)
            phase.name = "More set-up";
    }
}

class PhaseFinder {
public:
    explicit PhaseFinder(const Trace& trace)
        : m_trace(trace),
          m_submitted(trace),
          m_families(rangeFamilies(trace)),
          m_named(namedParts(trace, m_submitted, m_families)),
          m_stretches(findStretches(trace, m_submitted, m_named)),
          m_steps(trace, m_submitted, m_families, m_stretches)
    {
    }

    Phases find()
    {
        std::vector<Section> sections = cutIntoSections(m_trace, joinLoops(m_stretches));
        splitOffColdStart(sections);
        const std::vector<PhaseKind> kinds = kindsOf(m_trace, sections, m_named);
        Phases phases;
        std::vector<Section> kept;
        for (std::size_t i = 0; i < sections.size(); ++i) {
            const bool continues =
                i > 0 && kinds[i] != PhaseKind::Work && !sections[i].boundary.isNamed &&
                (kinds[i] == kinds[i - 1] || (phases.all.back().kind == PhaseKind::WarmUp));
            if (continues) {
                kept.back().absorb(sections[i]);
                kept.back().isTuning |= sections[i].isTuning;
                continue;
            }
            kept.push_back(sections[i]);
            phases.all.push_back({kinds[i], sections[i].isColdStart
                                                ? ""
                                                : givenName(m_trace, sections[i], m_named)});
        }
        for (std::size_t i = 0; i < kept.size(); ++i) {
            measure(phases.all[i], kept[i].operations);
            phases.all[i].steps = kept[i].isTuning ? Steps() : phases.all[i].steps;
            phases.all[i].streams = static_cast<Index>(kept[i].streams.size());
        }
        relate(m_trace, kept, phases);
        giveNames(m_trace, kept, phases.all);
        addHostSetUp(m_trace, phases);
        return phases;
    }

    /// The original's phases, with the operations that stand for them here.
    Phases follow(Phases phases, const std::vector<Index>& starts) const
    {
        const std::vector<Phase> before = phases.all;
        for (const Index i : indicesOf(starts).all()) {
            Phase& phase = phases.all[i];
            const Index last =
                i + 1 < starts.size() ? starts[i + 1] : indicesOf(m_trace.operations).last;
            if (!phase.part.operations.empty())
                measure(phase, {starts[i], last});
            if (const Index steps = before[i].steps.count; steps > 0 && phase.steps.count > steps)
                phase.steps =
                    m_steps.measure(groupedInto(steps, m_steps.stepsOf(phase.part.operations)));
            if (phase.part.operations.empty() && i > 0)
                phase.part.span = {phases.all[i - 1].part.span.end,
                                   phases.all[i - 1].part.span.end};
            phase.part.calls.last = std::min(phase.part.calls.last, indicesOf(m_trace.calls).last);
            const auto slowdown = [&](Index index) {
                return static_cast<double>(
                           std::max<Nanos>(phases.all[index].part.span.length(), 1)) /
                       static_cast<double>(std::max<Nanos>(before[index].part.span.length(), 1));
            };
            if (phase.sameWorkAs != none)
                phase.speedUp *= slowdown(phase.sameWorkAs) / slowdown(i);
        }
        return phases;
    }

    Phases asOne() const
    {
        Phase whole{.name = "Work"};
        measure(whole, indicesOf(m_trace.operations));
        whole.part.calls = indicesOf(m_trace.calls);
        return {{whole}, 0};
    }

private:
    void measure(Phase& phase, Indices operations) const
    {
        phase.part = partOf(m_trace, operations);
        phase.steps = phase.kind == PhaseKind::SetUp || operations.empty() ? Steps()
                      : operations == m_longest.first
                          ? m_longest.second
                          : m_steps.measure(m_steps.stepsOf(operations));
    }

    void splitOffColdStart(std::vector<Section>& sections)
    {
        const auto loop = std::ranges::max_element(sections, {}, [](const Section& section) {
            return std::pair(!section.isTuning, section.steadyTime());
        });
        const std::vector<Index> starts = m_steps.stepsOf(loop->operations);
        m_longest = {loop->operations, m_steps.measure(starts)};
        const Index steady = steadyFrom(m_trace, *loop, starts, m_longest.second.median);
        if (steady == none)
            return;
        Block cold = *loop;
        Block warm = *loop;
        cold.operations.last = warm.operations.first = steady;
        warm.once = 0;
        const bool isTimed = loop->endsWithTimer;
        *loop = Section(m_trace, warm);
        loop->endsWithTimer = isTimed;
        sections.emplace(loop, m_trace, cold)->isColdStart = true;
    }

    const Trace& m_trace;
    Submitted m_submitted;
    std::vector<Index> m_families;
    std::vector<NamedPart> m_named;
    std::vector<Stretch> m_stretches;
    StepFinder m_steps;
    std::pair<Indices, Steps> m_longest; ///< of the heaviest section, which is measured only once
};

std::string amidSentence(const Phase& phase)
{
    std::string name = phase.name;
    if (!phase.hasProgramsName)
        name.front() = static_cast<char>(std::tolower(name.front()));
    return name;
}

/// A file may be damaged, or from a release that found other phases.
bool fits(const std::vector<Index>& starts, const Phases& original, const Trace& simulated)
{
    const auto count = static_cast<Index>(simulated.operations.size());
    if (original.main == none || starts.size() != original.all.size() || starts.front() != 0 ||
        !std::ranges::is_sorted(starts) || starts.back() > count)
        return false;
    const auto isEmpty = [&](Index i) {
        return starts[i] == (i + 1 < starts.size() ? starts[i + 1] : count);
    };
    return !isEmpty(original.main) && (isEmpty(0) || !original.all.front().part.operations.empty());
}

} // namespace

bool Phases::areSeveral() const
{
    return std::ranges::count_if(all,
                                 [](const Phase& one) { return !one.part.operations.empty(); }) > 1;
}

Indices Phases::judged() const
{
    const auto first = std::ranges::find(all, PhaseKind::Work, &Phase::kind);
    return first == all.end()
               ? Indices()
               : Indices{first->part.operations.first, all.back().part.operations.last};
}

Phases findPhases(const Trace& trace)
{
    if (trace.operations.empty())
        return {};
    PhaseFinder finder(trace);
    if (trace.run || (trace.whatIf && trace.baseline && trace.baseline->run))
        return finder.asOne();
    if (trace.whatIf && trace.baseline && !trace.baseline->operations.empty()) {
        Phases original = PhaseFinder(*trace.baseline).find();
        if (fits(trace.whatIf->phaseStarts, original, trace))
            return finder.follow(std::move(original), trace.whatIf->phaseStarts);
    }
    return finder.find();
}

std::string comparePhases(const Phases& phases)
{
    std::string text;
    for (const Index first : indicesOf(phases.all).all()) {
        std::string others;
        for (const Phase& phase : phases.all) {
            if (phase.sameWorkAs == first)
                others += fmt::format("; {} {}, {:.2f} times as fast", amidSentence(phase),
                                      formatDuration(phase.part.span.length()), phase.speedUp);
        }
        if (const Phase& phase = phases.all[first]; !others.empty())
            text += fmt::format("{}{} {}{}.", text.empty() ? "" : " ", phase.name,
                                formatDuration(phase.part.span.length()), others);
    }
    if (phases.runnerUp != none)
        text += fmt::format("{}The choice of the main phase was close: see also phase {}, {}.",
                            text.empty() ? "" : " ", phases.runnerUp + 1,
                            amidSentence(phases.all[phases.runnerUp]));
    return text;
}

std::string describeSteps(const Steps& steps)
{
    return fmt::format("{}: median {}, 90th percentile {}, slowest {}",
                       formatCount(steps.count, "step"), formatDuration(steps.median),
                       formatDuration(steps.ninetieth), formatDuration(steps.slowest.length()));
}

} // namespace core
