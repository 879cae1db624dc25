#include "core/whatif/BestPlan.h"

#include "core/diagnosis/Assessment.h"
#include "core/whatif/Apply.h"
#include "core/whatif/ChangeText.h"

namespace core {
namespace {

constexpr std::size_t longestPlan = 5;

struct Candidate {
    std::vector<Change> changes{};
    double time = 0; ///< without the set-up

    /// A fix of two causes is two things to write.
    int length() const
    {
        int count = 0;
        for (const Change& change : changes)
            count += change.kind == ChangeKind::Fix ? causesIn(change.word).count() : 1;
        return count;
    }
};

/// The start-up, and the host's own work in each later pause that is longer than all of the GPU's
/// work. No plan shortens them, and beside them any gain would look like nothing.
Nanos setUpOf(const Study& study)
{
    const Trace& trace = *study.original();
    SpanSet busy;
    for (const Operation& op : trace.operations)
        busy.merge({op.start, op.end});
    const Span work = study.schedule().work;
    SpanSet pauses;
    for (Index index = 0; index < trace.calls.size(); ++index) {
        const Nanos end = trace.calls[index].start;
        const Nanos start = end - static_cast<Nanos>(study.lifted().program.steps[index].work);
        if (end - start > std::max(busy.total(), hostPause) && start >= work.start &&
            end <= work.end && start >= pauses.end() &&
            busy.busyWithin({start, end}) < (end - start) / 10)
            pauses.append({start + busy.busyWithin({start, end}), end});
    }
    // Pauses in every turn of a loop are the program's pace, and edits can hide work behind them.
    constexpr std::size_t mostPauses = 3;
    return study.startUp() + (pauses.size() <= mostPauses ? pauses.total() : 0);
}

/// A beam search: each round adds one change to each of the best few plans of the round before.
class Planner {
public:
    Planner(const Study& study, const std::vector<Change>& changes, const Progress& progress)
        : m_study(study),
          m_progress(progress),
          m_start(draftWith(changes, study, progress)),
          m_setUp(setUpOf(study)),
          m_width(study.original()->operations.size() < 50'000 ? 3 : 1)
    {
    }

    std::vector<Change> search() &&
    {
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
                m_tried.push_back({fewer, timeOf(draftOf(fewer))});
            }
        }
        return shortest().changes;
    }

private:
    double timeOf(const Draft& draft) const
    {
        m_progress.report(static_cast<double>(m_round) / longestPlan, "Searching");
        return static_cast<double>(std::max<Nanos>(1, simulatedSpan(draft, m_progress) - m_setUp));
    }

    Draft draftOf(const std::vector<Change>& changes) const
    {
        Draft draft = m_start;
        for (const Change& change : changes)
            applyChange(change, m_study, draft, m_progress);
        return draft;
    }

    Candidate shortest() const
    {
        const double enough =
            std::ranges::min(m_tried, {}, &Candidate::time).time * (1 + nearlyBest);
        return std::ranges::min(m_tried, {}, [enough](const Candidate& plan) {
            return std::tuple(plan.time > enough, plan.length(), plan.time);
        });
    }

    /// Every cure counts, since a finding needs 5% of the span with the set-up in it.
    void addFixes(const Schedule& schedule, const Lifted& lifted,
                  std::vector<std::vector<Change>>& candidates) const
    {
        Assessment assessment(schedule, lifted, m_progress);
        for (std::size_t i = 0; i < fixableCauses; ++i) {
            // Nobody can write the first one's fix, and the cuts below include the second's.
            if (const auto cause = static_cast<Cause>(i); cause != Cause::Unexplained &&
                                                          cause != Cause::SingleStream &&
                                                          assessment.canCure(cause))
                candidates.push_back({fixOf(assessment.causesToCure(cause))});
        }
    }

    /// Each inner list holds the forms of one change, the simplest first.
    std::vector<std::vector<Change>> candidatesFor(const Draft& draft) const
    {
        std::vector<std::vector<Change>> candidates;
        if (draft.isEdited) {
            const Trace trace = render(draft, m_progress).trace;
            const Schedule schedule(trace, m_progress);
            addFixes(schedule, lift(schedule, m_progress), candidates);
        } else {
            addFixes(m_study.schedule(), draft.model, candidates);
        }
        candidates.push_back({{ChangeKind::Pin}});
        candidates.push_back(
            {{ChangeKind::Order, {}, "depth"}, {ChangeKind::Order, {}, "breadth"}});
        candidates.push_back({{ChangeKind::Graph}});
        // With no copies to overlap, other chunks would only be a guess at merging the kernels.
        const std::vector<Operation>& all = m_study.original()->operations;
        if (std::ranges::none_of(draft.model.links, &LinkKnowledge::carriesMuch) &&
            std::ranges::count_if(all, crossesLink) < std::ssize(all) / 10)
            return candidates;
        std::vector<Change>& cuts = candidates.emplace_back();
        for (const auto [chunks, streams] : std::to_array<std::array<std::uint32_t, 2>>(
                 {{1, 1}, {2, 2}, {4, 4}, {8, 4}, {16, 4}, {16, 8}, {32, 4}, {64, 4}}))
            cuts.push_back({.kind = ChangeKind::Pipeline, .chunks = chunks, .streams = streams});
        return candidates;
    }

    void extend(const Candidate& plan, std::vector<Candidate>& longer) const
    {
        // A smaller gain is within the model's error, and no reason for more code.
        constexpr double leastGain = 0.01;
        const Draft draft = draftOf(plan.changes);
        Draft tried;
        for (const std::vector<Change>& forms : candidatesFor(draft)) {
            const auto isSame = [&](const Change& made) { return overrides(forms.front(), made); };
            if (std::ranges::any_of(plan.changes, isSame))
                continue;
            Candidate best = plan;
            for (const Change& form : forms) {
                tried = draft;
                if (!applyChange(form, m_study, tried, m_progress).isApplied)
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

    const Study& m_study;
    const Progress& m_progress;
    Draft m_start;
    Nanos m_setUp;
    std::size_t m_width;
    std::size_t m_round = 0;
    std::vector<Candidate> m_tried;
};

} // namespace

std::vector<Change> bestPlan(const Study& study, const std::vector<Change>& changes,
                             const Progress& progress)
{
    return Planner(study, changes, progress).search();
}

} // namespace core
