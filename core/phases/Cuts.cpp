#include "core/phases/Cuts.h"

#include "core/phases/Phase.h"
#include "core/phases/Tuning.h"

#include <utility>

namespace core {
namespace {

/// A pause counts once it is one in this many parts of the work beside it. A shorter one is taken
/// for the host's ordinary work between two calls.
constexpr Nanos pauseFactor = 2;
/// The same against the longer neighbour, so that a short burst cannot cut a long phase in two.
constexpr Nanos longerPauseFactor = 20;
/// A loop must be this many times as long as the work before it for that to be its preparation.
constexpr double loopFactor = 4;

/// Copies belong to the kernels that use or make their data, even where a program times each.
bool carriesDataOf(const Section& copies, const Section& work, const Boundary& between)
{
    const Nanos together = copies.span.length() + work.span.length();
    return copies.launches.empty() && !between.isContext &&
           between.ownPause() <= std::max(shortestPause, together / pauseFactor);
}

bool isLongPause(const Section& before, const Section& after)
{
    const auto [shorter, longer] = std::minmax({before.span.length(), after.span.length()});
    const Nanos pause = after.boundary.ownPause();
    return pause >= shortestPause && pause >= shorter / pauseFactor &&
           pause >= longer / longerPauseFactor;
}

/// Both do the whole job, from upload to kernel, with the same kernels in another way.
bool areVersions(const Section& before, const Section& after)
{
    // Threads that race each other give a new signature every time.
    const bool differ = before.threads.size() > 1 ? before.streams.size() != after.streams.size()
                                                  : before.signature != after.signature;
    return differ && before.bytes[0] > 0 && after.bytes[0] > 0 &&
           before.downloads == after.downloads && before.shareOfKernelsIn(after) == 1 &&
           after.shareOfKernelsIn(before) == 1;
}

/// A few of the same kernels, or negligible others that only wake the GPU.
bool isRehearsal(const Section& before, const Section& after)
{
    if (before.shareOfKernelsIn(after) < 1)
        return !before.launches.empty() && !before.downloads &&
               before.busy * negligibleFactor < after.busy;
    return before.operations.size() * warmUpFactor <= after.operations.size() ||
           (!before.downloads && before.launchCount() * warmUpFactor <= after.launchCount());
}

/// A turn that matches a loop's turns belongs to that loop: it has the loop's kernels and streams,
/// and comes after such a pause as the loop has.
bool isLastTurn(const Section& loop, const Section& turn)
{
    constexpr Nanos pausesVary = 2;
    const bool timesEachTurn = loop.timers > 1;
    return loop.isLoop && turn.shareOfKernelsIn(loop) == 1 &&
           turn.launchCount() * 2 <= loop.launchCount() && turn.kernelTime * 2 <= loop.kernelTime &&
           std::ranges::includes(loop.streams, turn.streams) &&
           loop.usesGraphs == turn.usesGraphs &&
           turn.boundary.ownPause() <= std::max(shortestPause, pausesVary * loop.longestPause) &&
           (!turn.boundary.hasTimer || (timesEachTurn && turn.signature == loop.signature));
}

/// And a loop ends with its last turn: not with a checksum that the host gets round to later.
bool isAfterword(const Section& loop, const Section& after)
{
    return (loop.isLoop || (loop.repeats() && loop.bytes[0] == 0)) && after.boundary.isJoin &&
           after.boundary.pause >= std::max(shortestPause, 2 * loop.longestPause) &&
           after.shareOfKernelsIn(loop) == 0 &&
           after.kernelTime * negligibleFactor < loop.kernelTime;
}

bool endsPhase(const Section& before, const Section& after)
{
    const Boundary& boundary = after.boundary;
    if (boundary.isContext || boundary.isNamed)
        return true;
    if (isLastTurn(before, after))
        return false;
    if (boundary.hasTimer || isLongPause(before, after) || isAfterword(before, after))
        return true;
    if (!boundary.isJoin)
        return boundary.switchesStreams && areVersions(before, after) && before.downloads &&
               std::max(before.streams.size(), after.streams.size()) > 2;
    const bool areOtherLoops =
        before.repeats() && after.repeats() &&
        (before.kernels != after.kernels || before.usesGraphs != after.usesGraphs);
    const bool preparesLoop =
        after.isLoop && !before.isLoop && before.busy * loopFactor < after.busy;
    return isRehearsal(before, after) || areOtherLoops || preparesLoop ||
           areVersions(before, after);
}

std::vector<Section> attachCopies(const Trace& trace, const std::vector<Block>& blocks)
{
    std::vector<Section> sections;
    for (const Block& block : blocks) {
        const Section next(trace, block);
        if (sections.empty()) {
            sections.push_back(next);
            continue;
        }
        Section& last = sections.back();
        last.endsWithTimer = next.boundary.hasTimer;
        // What is uploaded once before a loop is no part of it, unless one range holds both.
        const bool sharesRange = last.boundary.isNamed && !next.boundary.isNamed;
        const bool feeds = last.onlyPrepares() &&
                           (!next.isLoop || next.onlyPrepares() || sharesRange) &&
                           carriesDataOf(last, next, next.boundary);
        // Nor is what is fetched once after repetitions were timed.
        const bool wasTimedAlone =
            next.boundary.hasTimer && (last.isLoop || (last.repeats() && last.bytes[0] == 0));
        const bool fetches = next.downloads && next.bytes[0] == 0 && !wasTimedAlone &&
                             !isAfterword(last, next) && carriesDataOf(next, last, next.boundary);
        if (feeds || fetches)
            last.absorb(next);
        else
            sections.push_back(next);
    }
    return sections;
}

/// Joins the lightest section to its nearer neighbour, until few enough are left.
void thinOut(std::vector<Section>& sections)
{
    constexpr std::size_t most = mostPhases - 2;
    while (sections.size() > most) {
        std::vector<double> weights;
        for (std::size_t i = 1; i < sections.size(); ++i)
            weights.push_back(sections[i - 1].steadyTime() + sections[i].steadyTime());
        // Many go in one round, so that the rounds are few.
        std::size_t surplus = (sections.size() - most + 1) / 2;
        std::vector<double> sorted = weights;
        std::ranges::sort(sorted);
        const double lightest = sorted[surplus - 1];
        std::vector<Section> fewer{sections.front()};
        for (std::size_t i = 1; i < sections.size(); ++i) {
            if (surplus > 0 && weights[i - 1] <= lightest) {
                fewer.back().absorb(sections[i]);
                --surplus;
            } else {
                fewer.push_back(std::move(sections[i]));
            }
        }
        sections = std::move(fewer);
    }
}

} // namespace

std::vector<Section> cutIntoSections(const Trace& trace, const std::vector<Block>& blocks)
{
    std::vector<Section> sections;
    for (Section& next : attachCopies(trace, blocks)) {
        if (sections.empty() || endsPhase(sections.back(), next))
            sections.push_back(std::move(next));
        else
            sections.back().absorb(next);
    }
    joinTuning(trace, sections);
    thinOut(sections);
    return sections;
}

} // namespace core
