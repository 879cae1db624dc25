#include "core/phases/Tuning.h"

namespace core {
namespace {

/// A kernel's name, and the threads in its block.
using Candidates = std::set<std::pair<Index, double>>;

bool isTimed(const Section& section)
{
    return section.endsWithTimer || section.timers > 0;
}

void addCandidates(const Trace& trace, const Section& section, Candidates& candidates)
{
    for (const Operation& op : section.operations.of(trace.operations)) {
        if (op.name != none)
            candidates.emplace(op.name, op.shape == none ? 0 : trace.shapes[op.shape].threads());
    }
}

/// The timed sections before `work`, with all between them, if they were its trials: it uses some
/// of their kernels, and others are never used again.
Indices trialsOf(const Trace& trace, const std::vector<Section>& sections, Index work)
{
    // A tuner runs each candidate for a set time, which may be longer than the work itself.
    constexpr double longestTrialOverWork = 4;
    // A benchmark's last part is timed like the others, and shares a kernel or two with them.
    constexpr std::size_t fewestWinnersOfTimedWork = 5;
    constexpr std::size_t fewestLosers = 2;
    Indices trials{work, 0};
    for (Index i = work; i > 0 && !sections[i].boundary.isContext; --i) {
        if (isTimed(sections[i - 1]))
            trials = {i - 1, std::max(trials.last, i)};
    }
    if (trials.last == 0)
        return {};
    Candidates tried;
    for (const Section& trial : trials.of(sections)) {
        if (trial.steadyTime() > longestTrialOverWork * sections[work].steadyTime() ||
            (trial.boundary.isNamed && &trial != &sections[trials.first]))
            return {};
        if (isTimed(trial))
            addCandidates(trace, trial, tried);
    }
    Candidates used;
    for (const Section& later : std::span(sections).subspan(work))
        addCandidates(trace, later, used);
    const auto winners = static_cast<std::size_t>(
        std::ranges::count_if(tried, [&](const auto& one) { return used.contains(one); }));
    return winners >= (isTimed(sections[work]) ? fewestWinnersOfTimedWork : 1) &&
                   tried.size() - winners >= fewestLosers
               ? trials
               : Indices();
}

/// XLA checks each candidate with kernels of its own, wherever in the program it compiles.
void markXlasTrials(const Trace& trace, std::vector<Section>& sections)
{
    for (Section& section : sections) {
        section.isTuning = std::ranges::any_of(section.launches, [&](const auto& kernel) {
            return kernel.first != none &&
                   trace.names[kernel.first].find("RedzoneAllocatorKernel") != std::string::npos;
        });
    }
}

} // namespace

void joinTuning(const Trace& trace, std::vector<Section>& sections)
{
    markXlasTrials(trace, sections);
    for (const bool mayBeTimed : {true, false}) {
        const auto weightOf = [&](Index index) {
            const Section& section = sections[index];
            return section.repeats() && !section.isTuning && (mayBeTimed || !isTimed(section))
                       ? section.steadyTime()
                       : 0;
        };
        const Index work = std::ranges::max(indicesOf(sections).all(), {}, weightOf);
        const Indices trials = weightOf(work) > 0 ? trialsOf(trace, sections, work) : Indices();
        if (trials.empty())
            continue;
        Section& whole = sections[trials.first];
        for (const Section& next : trials.of(sections).subspan(1))
            whole.absorb(next);
        whole.isTuning = true;
        sections.erase(sections.begin() + trials.first + 1, sections.begin() + trials.last);
        return;
    }
}

} // namespace core
