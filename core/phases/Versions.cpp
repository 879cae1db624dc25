#include "core/phases/Versions.h"

#include "core/trace/Names.h"

#include <utility>

namespace core {
namespace {

/// Two versions move the same bytes, and run the same threads, but for padding and halos.
constexpr double sameSizeFactor = 1.1;
/// Wider, since kernels' times vary with the clock and with what runs beside them.
constexpr double sameKernelTimeFactor = 1.25;
/// The very same launches that differ by more were given other amounts of work.
constexpr double mostSlowdownOfLaunches = 3;
/// Other work that weighs this share of the chosen could as well be what the user means.
constexpr double closeShare = 2.0 / 3;

bool isNear(double one, double other, double factor)
{
    return one <= other * factor && other <= one * factor;
}

std::set<std::string> kernelsOf(const Trace& trace, const Section& section)
{
    std::set<std::string> names;
    for (const auto& [name, count] : section.launches)
        names.insert(name == none ? "" : shortKernelName(trace.names[name]));
    return names;
}

/// For the same kernels.
bool computesAsMuch(const Section& earlier, double times, const Section& later)
{
    const double time = earlier.kernelTime * times;
    if (isNear(time, later.kernelTime, sameKernelTimeFactor))
        return true;
    if (earlier.launches == later.launches && earlier.gridBlocks == later.gridBlocks)
        return later.streams.size() != earlier.streams.size() ||
               isNear(time, later.kernelTime, mostSlowdownOfLaunches);
    // A kernel whose threads loop over the data can have any grid.
    return isNear(earlier.gridThreads * times, later.gridThreads, sameSizeFactor) ||
           (earlier.bytes[0] + earlier.bytes[1] >= leastDataBytes &&
            isNear(time, later.kernelTime, mostSlowdownOfLaunches)) ||
           (earlier.launchCount() == later.launchCount() &&
            !isNear(earlier.gridThreads / earlier.gridBlocks, later.gridThreads / later.gridBlocks,
                    sameSizeFactor));
}

/// Two parts are compared only if they do the same amount of the same work. Returns how many times
/// `later` does the work of `earlier`, or 0. With other kernels, only the same data crossing the
/// link both ways can show it.
double timesTheWork(const Trace& trace, const Section& earlier, const Phase& earlierPhase,
                    const Section& later, const Phase& laterPhase)
{
    if (earlier.launches.empty() != later.launches.empty())
        return 0;
    const bool sameKernels = kernelsOf(trace, earlier) == kernelsOf(trace, later);
    const auto turnsOf = [](const Section& section, const Phase& phase) {
        return section.isLoop ? std::max(1.0, static_cast<double>(phase.steps.count)) : 1;
    };
    // One more turn after a loop is a check of its result, and no other version of it.
    const double turns =
        later.isLoop ? turnsOf(later, laterPhase) / turnsOf(earlier, earlierPhase) : 1;
    for (const double times : {1.0, turns}) {
        const auto movesAsMuch = [&](std::size_t way) {
            return isNear(earlier.bytes[way] * times, later.bytes[way], sameSizeFactor);
        };
        if (movesAsMuch(0) && movesAsMuch(1) &&
            (sameKernels ? computesAsMuch(earlier, times, later)
                         : std::min(earlier.bytes[0], earlier.bytes[1]) >= leastDataBytes))
            return times;
    }
    return 0;
}

/// The versions of a job weigh together. Of the heaviest job, it is the one with the most streams,
/// and the last of those: programs work toward their best version.
void chooseMain(const std::vector<Section>& sections, Phases& phases)
{
    const std::vector<Phase>& all = phases.all;
    std::vector<double> weights(all.size(), -1); // by each job's first phase
    std::vector<Index> best(all.size(), none);
    for (const Index index : indicesOf(all).all()) {
        const Index job = std::min(index, all[index].sameWorkAs);
        if (all[index].kind != PhaseKind::Work)
            continue;
        weights[job] += 1 + sections[index].steadyTime();
        if (best[job] == none || all[index].streams >= all[best[job]].streams)
            best[job] = index;
    }
    const auto heaviest = std::ranges::max_element(weights);
    phases.main = best[static_cast<std::size_t>(heaviest - weights.begin())];
    const double most = std::exchange(*heaviest, -1);
    if (const auto next = std::ranges::max_element(weights); *next > most * closeShare)
        phases.runnerUp = best[static_cast<std::size_t>(next - weights.begin())];
}

} // namespace

void relate(const Trace& trace, const std::vector<Section>& sections, Phases& phases)
{
    std::vector<Phase>& all = phases.all;
    for (const Index index : indicesOf(all).all()) {
        Phase& phase = all[index];
        for (Index earlier = 0; earlier < index && phase.sameWorkAs == none; ++earlier) {
            const Phase& first = all[earlier];
            if (phase.kind != PhaseKind::Work || first.kind != PhaseKind::Work ||
                first.sameWorkAs != none)
                continue;
            const double times =
                timesTheWork(trace, sections[earlier], first, sections[index], phase);
            if (times > 0) {
                phase.sameWorkAs = earlier;
                phase.speedUp = times * static_cast<double>(first.part.span.length()) /
                                static_cast<double>(std::max<Nanos>(phase.part.span.length(), 1));
            }
        }
    }
    chooseMain(sections, phases);
}

} // namespace core
