#include "core/whatif/BestPlan.h"

#include "core/diagnosis/Assessment.h"
#include "core/whatif/Apply.h"
#include "core/whatif/ChangeText.h"

#include <fmt/format.h>

namespace core {
namespace {

constexpr std::size_t longestPlan = 5;

struct Candidate {
    std::vector<Change> changes{};
    double time = 0; ///< of the scope

    /// A fix of two causes is two things to write.
    int length() const
    {
        int count = 0;
        for (const Change& change : changes)
            count += change.kind == ChangeKind::Fix ? causesIn(change.word).count() : 1;
        return count;
    }
};

/// A beam search: each round adds one change to each of the best few plans of the round before.
class Planner {
public:
    Planner(const WhatIfBase& base, const std::vector<Change>& changes, PlanSearch search,
            const Progress& progress)
        : m_base(base),
          m_scope(std::move(search.scope)),
          m_takesUnknown(search.assumesIndependence),
          m_progress(progress),
          m_start(editedWith(changes, base, progress)),
          m_outside(base.outside(m_scope)),
          m_width(base.original()->operations.size() < 50'000 ? 3 : 1)
    {
    }

    /// Whether an edit was passed over only because its safety is unknown.
    bool hasPassedOver() const { return m_hasPassedOver; }

    Candidate search()
    {
        std::vector<Change> cures;
        for (const Cause cause : allCauses()) {
            if (causeKind(cause) == CauseKind::Fault &&
                !findRaces(m_start.model.program, 1).empty() &&
                applyChange(fixOf(cause), m_base, m_start, m_progress).isApplied)
                cures.push_back(fixOf(cause));
        }
        m_tried = {{{}, timeOf(m_start)}};
        std::vector<Candidate> beam = m_tried;
        for (m_round = 0; m_round < longestPlan && !beam.empty(); ++m_round) {
            std::vector<Candidate> longer;
            for (const Candidate& plan : beam)
                extend(plan, longer);
            std::ranges::sort(longer, {}, &Candidate::time);
            m_tried.insert(m_tried.end(), longer.begin(), longer.end());
            longer.resize(std::min(longer.size(), m_width));
            beam = std::move(longer);
        }
        // A later change can make an earlier one needless.
        for (std::vector<Change> last; last != shortest().changes;) {
            last = shortest().changes;
            for (std::size_t i = 0; last.size() > 1 && i < last.size(); ++i) {
                std::vector<Change> fewer = last;
                fewer.erase(fewer.begin() + static_cast<std::ptrdiff_t>(i));
                if (const std::optional<Edited> edited = editedOf(fewer))
                    m_tried.push_back({fewer, timeOf(*edited)});
            }
        }
        Candidate best = shortest();
        best.changes.insert(best.changes.begin(), cures.begin(), cures.end());
        return best;
    }

private:
    double timeOf(const Edited& edited) const
    {
        m_progress.report(static_cast<double>(m_round) / longestPlan, "Searching");
        return static_cast<double>(
            std::max<Nanos>(1, simulatedSpan(edited, m_progress) - m_outside));
    }

    /// False if it changes nothing, or may not keep the result.
    bool tryChange(const Change& change, Edited& edited)
    {
        const ChangeOutcome outcome = applyChange(change, m_base, edited, m_progress);
        const bool isPassedOver = outcome.check.safety == Safety::Unknown && !m_takesUnknown;
        m_hasPassedOver |= isPassedOver;
        return outcome.isApplied && outcome.check.safety != Safety::Breaks && !isPassedOver;
    }

    std::optional<Edited> editedOf(const std::vector<Change>& changes)
    {
        Edited edited = m_start;
        for (const Change& change : changes) {
            if (!tryChange(change, edited))
                return std::nullopt;
        }
        return edited;
    }

    Candidate shortest() const
    {
        const double enough =
            std::ranges::min(m_tried, {}, &Candidate::time).time * (1 + nearlyBest);
        return std::ranges::min(m_tried, {}, [enough](const Candidate& plan) {
            return std::tuple(plan.time > enough, plan.length(), plan.time);
        });
    }

    /// `origins` are by operation of the schedule's trace.
    void addFixes(const Schedule& schedule, const Lifted& lifted, const std::vector<Index>& origins,
                  std::vector<std::vector<Change>>& candidates) const
    {
        const Part part = m_scope.isWhole()
                              ? wholeOf(schedule.trace)
                              : partOf(schedule.trace, standingFor(m_scope.operations, origins));
        if (part.operations.empty())
            return;
        Assessment assessment(schedule, lifted, part, {}, m_progress);
        for (const Cause cause : allCauses()) {
            if (descriptorOf(cause).isPlanned && assessment.canCure(cause))
                candidates.push_back({fixOf(assessment.causesToCure(cause))});
        }
    }

    /// Each inner list holds the forms of one change, the simplest first.
    std::vector<std::vector<Change>> candidatesFor(const Edited& edited) const
    {
        std::vector<std::vector<Change>> candidates;
        if (edited.isEdited) {
            const auto [trace, origins] = render(edited, m_progress);
            const Schedule schedule(trace, m_progress);
            addFixes(schedule, lift(schedule, m_progress), origins.operations, candidates);
        } else {
            addFixes(m_base.schedule(), edited.model, edited.model.program.origins.operations,
                     candidates);
        }
        candidates.push_back({{ChangeKind::Pin}});
        candidates.push_back(
            {{ChangeKind::Order, {}, "depth"}, {ChangeKind::Order, {}, "breadth"}});
        candidates.push_back({{ChangeKind::Graph}});
        // With no copies to overlap, other chunks would only be a guess at merging the kernels.
        const std::vector<Operation>& all = m_base.original()->operations;
        if (std::ranges::none_of(edited.model.links, &LinkKnowledge::carriesMuch) &&
            std::ranges::count_if(all, crossesLink) < std::ssize(all) / 10)
            return candidates;
        std::vector<Change>& cuts = candidates.emplace_back();
        for (const auto [chunks, streams] : std::to_array<std::array<std::uint32_t, 2>>(
                 {{2, 2}, {4, 4}, {8, 4}, {16, 4}, {16, 8}, {32, 4}, {64, 4}}))
            cuts.push_back({.kind = ChangeKind::Pipeline, .chunks = chunks, .streams = streams});
        return candidates;
    }

    void extend(const Candidate& plan, std::vector<Candidate>& longer)
    {
        // A smaller gain is within the model's error, and no reason for more code.
        constexpr double leastGain = 0.01;
        const std::optional<Edited> planned = editedOf(plan.changes);
        if (!planned)
            return;
        const Edited& edited = *planned;
        Edited tried;
        for (std::vector<Change>& forms : candidatesFor(edited)) {
            for (Change& form : forms)
                form.scope = m_scope;
            const auto isSame = [&](const Change& made) { return overrides(forms.front(), made); };
            if (std::ranges::any_of(plan.changes, isSame))
                continue;
            Candidate best = plan;
            for (const Change& form : forms) {
                tried = edited;
                if (!tryChange(form, tried))
                    continue;
                if (const double time = timeOf(tried); time < best.time * (1 - leastGain)) {
                    best = {plan.changes, time};
                    best.changes.push_back(form);
                }
            }
            if (best.time < plan.time)
                longer.push_back(std::move(best));
        }
    }

    const WhatIfBase& m_base;
    Scope m_scope;
    bool m_takesUnknown;
    bool m_hasPassedOver = false;
    const Progress& m_progress;
    Edited m_start;
    Nanos m_outside; ///< no plan shortens that, and beside it any gain would look like nothing
    std::size_t m_width;
    std::size_t m_round = 0;
    std::vector<Candidate> m_tried;
};

} // namespace

BestPlan bestPlan(const WhatIfBase& base, const std::vector<Change>& changes,
                  const Progress& progress, PlanSearch search)
{
    search.scope = search.scope.isWhole() ? base.mainScope() : search.scope;
    Planner planner(base, changes, search, progress);
    const Candidate best = planner.search();
    const double bolder = planner.hasPassedOver()
                              ? Planner(base, changes, {search.scope, true}, progress).search().time
                              : best.time;
    if (bolder * (1 + nearlyBest) < best.time)
        return {
            best.changes,
            fmt::format(
                "{}If you assume that the work is independent, a plan takes {} in place of {}.",
                best.changes.empty() ? "No plan that is sure to keep the result gains 5%. " : "",
                formatDuration(std::llround(bolder)), formatDuration(std::llround(best.time)))};
    if (!best.changes.empty())
        return {best.changes};
    return {{},
            "No plan gains more than 5%. It takes faster kernels, less data or other hardware."};
}

} // namespace core
