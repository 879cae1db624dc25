#include "core/whatif/WhatIf.h"

#include "core/base/Parallel.h"
#include "core/lift/Guesses.h"
#include "core/trace/Activity.h"
#include "core/whatif/Apply.h"
#include "core/whatif/CarriedRanges.h"
#include "core/whatif/ChangeText.h"
#include "core/workload/Workload.h"

#include <fmt/format.h>

#include <future>

namespace core {
namespace {

std::vector<Change> switchedOn(std::vector<Change> changes)
{
    std::erase_if(changes, [](const Change& change) { return !change.isOn; });
    return changes;
}

/// The spans that the edits give with other guesses.
struct Alternatives {
    std::vector<Nanos> byRates{};
    std::vector<Nanos> byWaits{};
};

Alternatives findAlternatives(const WhatIfBase& base, const std::vector<Change>& changes,
                              const Progress& progress)
{
    Alternatives found;
    if (changes.empty())
        return found;
    const auto spanWith = [&](const std::function<void(Lifted&)>& prepare) {
        return simulatedSpan(editedWith(changes, base, progress, prepare), progress);
    };
    const auto isInDoubt = [](const LinkKnowledge& one) {
        return one.carriesMuch && one.isGuessed();
    };
    for (const Guess guess : {Guess::Fastest, Guess::Slowest}) {
        if (std::ranges::none_of(base.lifted().links, isInDoubt))
            break;
        found.byRates.push_back(spanWith([guess](Lifted& model) {
            for (const Index gpu : indicesOf(model.gpus).all()) {
                if (model.links[gpu].isGuessed())
                    guessLink(model.links[gpu], guess, model.gpus[gpu].link);
            }
        }));
    }
    for (const WhatIfBase::Reguess reguess : {dropGuessedWaits, addPossibleWaits}) {
        if (const std::optional<Nanos> shift = base.shiftBy(reguess, progress))
            found.byWaits.push_back(
                spanWith([&](Lifted& model) { reguess(base.schedule(), model.program); }) - *shift);
    }
    return found;
}

/// Widens the range to these spans. False if they lie within 2% of the main phase's time.
bool widenRange(std::vector<Nanos> spans, Nanos span, const WhatIfBase& base, WhatIfInfo& info)
{
    spans.push_back(span);
    const auto [least, most] = std::ranges::minmax(spans);
    if (most - least <= std::max<Nanos>(0, most - base.outside(base.mainScope())) / 50)
        return false;
    info.leastSpan =
        std::max<Nanos>(1, info.mostSpan > 0 ? std::min(info.leastSpan, least) : least);
    info.mostSpan = std::max(info.mostSpan, most);
    return true;
}

void addReplays(const WhatIfBase& base, const Scope& shown, const Progress& progress,
                WhatIfInfo& info)
{
    std::vector<Indices> parts{indicesOf(base.original()->operations),
                               base.partIn(shown).operations};
    for (const Phase& phase : base.phases().all)
        parts.push_back(phase.part.operations);
    for (const Indices part : parts) {
        if (!part.empty() &&
            std::ranges::count(info.replays, part, &std::pair<Indices, Nanos>::first) == 0)
            info.replays.emplace_back(part, base.replayOf(part, progress));
    }
}

std::vector<std::string> notesOn(const Edited& edited, const Trace& simulated)
{
    std::vector<std::string> notes;
    const auto& [program, gpus, links] = edited.model;
    const auto busiest = std::ranges::max_element(links, {}, &LinkKnowledge::fastest);
    if (!busiest->carriesMuch || !edited.isEdited)
        return notes;
    const Link& link = gpus[static_cast<std::size_t>(busiest - links.begin())].link;
    const auto hasPinned = [&](OperationKind kind) {
        return std::ranges::any_of(simulated.operations, [kind](const Operation& op) {
            return op.kind == kind && op.bytes >= 64 * KiB && !isPageable(op);
        });
    };
    const bool goesUp = hasPinned(OperationKind::Upload);
    const bool goesDown = hasPinned(OperationKind::Download);
    if (goesUp || goesDown)
        notes.push_back(describeRates(*busiest, link));
    if (goesUp && goesDown)
        notes.push_back(describeSharing(*busiest, link));
    return notes;
}

std::vector<Index> phaseStartsOf(const Phases& phases, const std::vector<Index>& origins)
{
    std::vector<Index> starts;
    Index op = 0;
    for (const Phase& phase : phases.all) {
        const Index first = phase.part.operations.first;
        while (first > 0 && op < origins.size() && (origins[op] < first || origins[op] == none))
            ++op;
        starts.push_back(op);
    }
    return starts;
}

void describe(Trace& trace, const std::shared_ptr<const Trace>& original)
{
    const std::optional<RunInfo>& run = original->run;
    trace.title = run ? runTitle(*run) : original->title;
    trace.ranks = original->ranks;
    trace.baseline = original;
    trace.baselineName = fmt::format("the {} original", originNames[original->origin]);
    if (original->calls.empty())
        trace.warnings.emplace_back("The original has no host calls. When its work was submitted "
                                    "is inferred from the starts, so its what-ifs are rougher.");
    if (original->loss != Loss())
        trace.warnings.emplace_back(
            "The original lacks some records, and so does this simulation of it.");
}

} // namespace

WhatIf whatIf(const WhatIfBase& base, const std::vector<Change>& changes, const Progress& progress,
              const Scope& shown)
{
    if (changes.size() > mostChanges)
        refuse(fmt::format("A what-if takes at most {} edits. Remove some.", mostChanges));
    // A second edited Program of a large trace beside this one would double the memory.
    const bool isSmall = base.original()->operations.size() < 200'000;
    auto range = std::async(
        isSmall && usableCores() > 1 ? std::launch::async : std::launch::deferred, findAlternatives,
        std::cref(base), switchedOn(changes), Progress{{}, progress.stop});

    WhatIfInfo info;
    Edited edited{base.lifted()};
    std::vector<Change> applied;
    Nanos span = base.replayOf(indicesOf(base.original()->operations), progress);
    for (const Change& change : changes) {
        progress.report(static_cast<double>(info.outcomes.size()) /
                            static_cast<double>(changes.size() + 1),
                        "Simulating");
        ChangeOutcome& outcome =
            info.outcomes.emplace_back(applyChange(change, base, edited, progress));
        if (outcome.isApplied)
            applied.push_back(change);
        // The last one's span comes with the timeline, which saves a slider a simulation.
        if (&change == &changes.back())
            break;
        outcome.gain = span - base.spanOf(edited, applied, progress);
        outcome.span = span -= outcome.gain;
    }

    Rendering rendering = render(edited, progress);
    if (!changes.empty()) {
        ChangeOutcome& last = info.outcomes.back();
        last.gain = last.isApplied ? span - gpuSpan(rendering.trace).length() : 0;
        last.span = span -= last.gain;
    }
    info.notes = notesOn(edited, rendering.trace);
    edited = {};
    info.phaseStarts = phaseStartsOf(base.phases(), rendering.origins.operations);
    carryRanges(*base.original(), rendering);
    const auto [byRates, byWaits] = range.get();
    info.guessesRates = widenRange(byRates, span, base, info);
    info.guessesWaits = widenRange(byWaits, span, base, info);
    if (info.guessesWaits)
        info.notes.emplace_back("The trace does not record some waits, so they are guessed from "
                                "its timing. The range is with and without them.");
    addReplays(base, shown, progress, info);
    describe(rendering.trace, base.original());
    rendering.trace.whatIf = std::move(info);
    return {std::make_shared<const Trace>(std::move(rendering.trace)), std::move(rendering.origins),
            !applied.empty()};
}

} // namespace core
