#include "core/phases/Roles.h"

#include "core/phases/PhaseNames.h"
#include "core/trace/Names.h"

namespace core {
namespace {

/// Work that fetches no result only prepares work that is this many times as long.
constexpr double preparationFactor = 5;
/// Of a warm-up's kernels, the share that the later work must run too. The others make its data.
constexpr double leastSharedKernels = 0.5;
/// Two versions move the same bytes but for padding and halos.
constexpr double sameBytesFactor = 1.1;
/// Wider, since kernels' times vary with the clock and with what runs beside them.
constexpr double sameKernelTimeFactor = 1.25;
/// Smaller copies carry parameters and scalars, which tell nothing of the size of the work.
constexpr double leastDataBytes = 64 * KiB;
/// Outside a loop, long pauses are mostly those of a first use. So such a phase counts for at most
/// this many times its busy time.
constexpr double mostSpanOverBusy = 4;
/// Copies whose result is never fetched count for so little that they only break a tie.
constexpr double kernelsOverLoading = 1000;

std::optional<PhaseKind> kindByName(std::string name)
{
    std::ranges::transform(name, name.begin(), [](unsigned char c) { return std::tolower(c); });
    std::erase_if(name, [](char c) { return c == '-' || c == '_' || c == ' '; });
    if (name.find("warm") != name.npos)
        return PhaseKind::WarmUp;
    if (name.starts_with("init") || name.find("setup") != name.npos)
        return PhaseKind::SetUp;
    return std::nullopt;
}

bool isSerial(const Section& section)
{
    return section.streams.size() == 1;
}

/// It runs the kernels of later work, but far less of them.
bool rehearses(const Section& early, const Section& work)
{
    // One pass on a single stream, before many on several, is the version to beat.
    const bool isOtherVersion = early.downloads && isSerial(early) != isSerial(work);
    // With no result fetched, its uploads are of data that the later work uses too.
    const bool isLess = early.busy * warmUpFactor <= work.busy ||
                        (!early.downloads && early.kernelTime * warmUpFactor <= work.kernelTime);
    return early.shareOfKernelsIn(work) >= leastSharedKernels && isLess && !isOtherVersion;
}

PhaseKind kindOf(const std::vector<Section>& sections, std::size_t index, std::size_t heaviest,
                 bool isNamed)
{
    const Section& own = sections[index];
    const Section& main = sections[heaviest];
    const bool isNegligible = own.busy * negligibleFactor < main.busy;
    if (own.launches.empty()) {
        const bool servesKernels =
            !main.launches.empty() && std::min(own.bytes[0], own.bytes[1]) == 0;
        return servesKernels || isNegligible ? PhaseKind::SetUp : PhaseKind::Work;
    }
    // A program times and names what it cares about.
    if (own.endsWithTimer ||
        (isNamed && (own.downloads || own.kernelTime * negligibleFactor >= main.kernelTime)))
        return PhaseKind::Work;
    if (std::ranges::any_of(std::span(sections).subspan(index + 1),
                            [&](const Section& later) { return rehearses(own, later); }))
        return PhaseKind::WarmUp;
    const bool prepares = !own.downloads && own.busy * preparationFactor < main.busy && !own.isLoop;
    return index < heaviest && (isNegligible || prepares) ? PhaseKind::SetUp : PhaseKind::Work;
}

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

/// How many times `later` does the work of `earlier`; 0 if it does other work. The same data
/// crossing the link shows it best, since another version may have other kernels.
double timesTheWork(const Trace& trace, const Section& earlier, const Phase& earlierPhase,
                    const Section& later, const Phase& laterPhase)
{
    if (earlier.launches.empty() != later.launches.empty())
        return 0;
    const bool sameKernels = kernelsOf(trace, earlier) == kernelsOf(trace, later);
    const auto turnsOf = [](const Section& section, const Phase& phase) {
        return section.isLoop ? std::max(1.0, static_cast<double>(phase.steps.count)) : 1;
    };
    for (const double times : {1.0, turnsOf(later, laterPhase) / turnsOf(earlier, earlierPhase)}) {
        const auto movesAsMuch = [&](std::size_t way) {
            return isNear(earlier.bytes[way] * times, later.bytes[way], sameBytesFactor);
        };
        const bool movesMuch = std::min(earlier.bytes[0], earlier.bytes[1]) >= leastDataBytes;
        const bool movesAny = earlier.bytes[0] + earlier.bytes[1] >= leastDataBytes;
        if (movesAsMuch(0) && movesAsMuch(1) &&
            (movesMuch ||
             (sameKernels &&
              (movesAny || earlier.launchCount() == later.launchCount() ||
               isNear(earlier.kernelTime * times, later.kernelTime, sameKernelTimeFactor)))))
            return times;
    }
    return 0;
}

/// Of the group of like phases that takes longest, the one with the most streams, and the last of
/// those: programs work toward their best version.
Index chooseMain(const std::vector<Section>& sections, const std::vector<Phase>& phases)
{
    const auto leaderOf = [&](Index index) { return std::min(index, phases[index].sameWorkAs); };
    std::vector<double> weights(phases.size(), -1);
    for (const Index index : indicesOf(phases).all()) {
        const auto span = static_cast<double>(phases[index].part.span.length());
        if (phases[index].kind == PhaseKind::Work)
            weights[leaderOf(index)] +=
                1 + (phases[index].steps.count > 0
                         ? span
                         : std::min(span, mostSpanOverBusy * sections[index].busy));
    }
    const auto leader = static_cast<Index>(std::ranges::max_element(weights) - weights.begin());
    Index main = leader;
    for (const Index index : indicesOf(phases).all()) {
        if (leaderOf(index) == leader && phases[index].streams >= phases[main].streams)
            main = index;
    }
    return main;
}

} // namespace

std::vector<PhaseKind> kindsOf(const Trace& trace, const std::vector<Section>& sections,
                               const std::vector<NamedPart>& named)
{
    std::vector<std::optional<PhaseKind>> told(sections.size());
    std::ranges::transform(sections, told.begin(), [&](const Section& section) {
        const NamedPart* holder = holderOf(section, named);
        return section.isColdStart ? PhaseKind::WarmUp
               : holder != nullptr ? kindByName(trace.names[holder->name])
                                   : std::nullopt;
    });
    const auto isNamed = [&](std::size_t index) {
        return !givenName(trace, sections[index], named).empty();
    };
    // Loading the data can take longer than the work on it.
    const auto weightOf = [&](Index index) {
        const Section& section = sections[index];
        return std::tuple(!told[index],
                          section.downloads
                              ? section.busy
                              : section.kernelTime + section.busy / kernelsOverLoading,
                          index);
    };
    const Index heaviest = std::ranges::max(indicesOf(sections).all(), {}, weightOf);
    std::vector<PhaseKind> kinds(sections.size(), PhaseKind::Work);
    for (const Index index : indicesOf(sections).all()) {
        if (index != heaviest)
            kinds[index] = told[index].value_or(kindOf(sections, index, heaviest, isNamed(index)));
    }
    // Light kernels right before a warm-up prepare its data, as when PyTorch makes a model.
    for (std::size_t i = 0; i + 2 < sections.size(); ++i) {
        const Section& own = sections[i];
        if (kinds[i] == PhaseKind::Work && kinds[i + 1] == PhaseKind::WarmUp && i != heaviest &&
            !isNamed(i) && !own.downloads && !own.endsWithTimer &&
            own.kernelTime * preparationFactor < sections[i + 2].kernelTime)
            kinds[i] = PhaseKind::SetUp;
    }
    return kinds;
}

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
    phases.main = chooseMain(sections, all);
}

} // namespace core
