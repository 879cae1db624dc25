#include "core/phases/Steps.h"

namespace core {
namespace {

constexpr std::size_t fewestSteps = 3;

/// Whether the places divide most of the operations into pieces of about one size.
bool areEven(const std::vector<Index>& places, Indices operations)
{
    if (places.size() < fewestSteps)
        return false;
    std::vector<Index> sizes(places.size() - 1);
    for (std::size_t i = 0; i < sizes.size(); ++i)
        sizes[i] = places[i + 1] - places[i];
    const auto middle = sizes.begin() + std::ssize(sizes) / 2;
    std::ranges::nth_element(sizes, middle);
    const std::size_t usual = *middle;
    return 3 * usual * places.size() >= std::size_t{2} * operations.size() &&
           2 * usual * places.size() <= std::size_t{3} * operations.size();
}

/// Work that starts together runs side by side, and makes no steps.
bool followEachOther(const std::vector<Index>& starts, const Trace& trace)
{
    std::size_t beside = 0;
    for (std::size_t i = 1; i < starts.size(); ++i) {
        const Operation& before = trace.operations[starts[i - 1]];
        beside += trace.operations[starts[i]].start - before.start < (before.end - before.start) / 2
                      ? 1U
                      : 0U;
    }
    return 2 * beside < starts.size();
}

} // namespace

StepFinder::StepFinder(const Trace& trace, const Submitted& submitted,
                       const std::vector<Index>& families, const std::vector<Stretch>& stretches)
    : m_trace(trace), m_submitted(submitted), m_families(families), m_stretches(stretches)
{
}

std::vector<Index> StepFinder::stepsOf(Indices operations) const
{
    const std::vector<Index> named = byRanges(operations);
    return named.empty() ? byWork(operations) : named;
}

/// Of the ranges that recur and hold nearly all the work, the innermost.
std::vector<Index> StepFinder::byRanges(Indices operations) const
{
    struct Family {
        std::vector<Index> starts;
        std::size_t covered = 0;
        bool isProfilers = false;
    };
    std::map<Index, Family> found;
    if (m_trace.calls.empty())
        return {};
    const auto timeOf = [&](Index op) {
        return m_trace
            .calls[std::min<std::size_t>(m_submitted.firstCallFrom(op), m_trace.calls.size() - 1)]
            .start;
    };
    const Span issued{timeOf(operations.first), timeOf(operations.last)};
    for (const HostCall& range : m_trace.ranges) {
        if (m_families[range.name] == none || range.end < issued.start || range.start > issued.end)
            continue;
        const Indices held = m_submitted.within({range.start, range.end});
        Family& family = found[m_families[range.name]];
        if (held.empty() || !operations.has(held.last - 1) ||
            (!family.starts.empty() && held.first <= family.starts.back()))
            continue;
        family.starts.push_back(std::max(held.first, operations.first));
        family.covered += held.size();
        family.isProfilers = isProfilerStep(m_trace.names[range.name]);
    }
    std::vector<Index> best;
    for (const auto& [number, family] : found) {
        if (family.isProfilers && family.starts.size() > 1)
            return family.starts;
        if (family.starts.size() >= std::max(fewestSteps, best.size() + 1) &&
            family.covered * 5 >= std::size_t{operations.size()} * 4)
            best = family.starts;
    }
    return best;
}

std::vector<Index> StepFinder::byJoins(Indices operations) const
{
    std::vector<Index> starts{operations.first};
    const auto firstOf = [](const Stretch& stretch) { return stretch.operations.first; };
    for (auto next = std::ranges::upper_bound(m_stretches, operations.first, {}, firstOf);
         next != m_stretches.end() && operations.has(firstOf(*next)); ++next) {
        if (next->boundary.isJoin && !next[-1].onlyPrepares())
            starts.push_back(firstOf(*next));
    }
    return starts;
}

std::vector<Index> StepFinder::placesOf(Index token, Indices operations) const
{
    std::vector<Index> places;
    for (const Index op : operations.all()) {
        const Operation& own = m_trace.operations[op];
        if (tokenOf(own) == token && m_trace.streams[own.stream].kind != StreamKind::Migrations)
            places.push_back(op);
    }
    return places;
}

std::vector<Index> StepFinder::byWork(Indices operations) const
{
    std::vector<Index> counts(tokenCount(m_trace));
    std::vector<Index> order; // the tokens, as each first comes
    for (const Operation& op : operations.of(m_trace.operations)) {
        if (m_trace.streams[op.stream].kind != StreamKind::Migrations && counts[tokenOf(op)]++ == 0)
            order.push_back(tokenOf(op));
    }
    std::map<Index, std::vector<Index>> byCount;
    for (const Index token : order) {
        if (counts[token] >= fewestSteps)
            byCount[counts[token]].push_back(token);
    }
    // The rarest work that comes evenly marks the outer loop. An inner loop is the step in its
    // place if it has far more kinds of work, as a batch has within an epoch.
    constexpr std::size_t mostTried = 8;
    constexpr std::size_t fewestInnerKinds = 5;
    std::vector<Index> best;
    std::size_t kinds = 0;
    for (std::size_t tried = 0; const auto& [count, tokens] : byCount) {
        if (!best.empty() && tokens.size() < std::max(fewestInnerKinds, 2 * kinds + 1))
            continue;
        if (++tried > mostTried)
            break;
        // Copies in a stream of their own can run far ahead of their steps, so a kernel is tried
        // too.
        const auto kernel = std::ranges::find_if(
            tokens, [](Index token) { return token >= operationNames.names.size(); });
        std::vector<Index> places = placesOf(tokens.front(), operations);
        if (kernel != tokens.begin() && kernel != tokens.end() && !areEven(places, operations))
            places = placesOf(*kernel, operations);
        if (areEven(places, operations) && followEachOther(places, m_trace)) {
            best = std::move(places);
            kinds = tokens.size();
        }
    }
    // Chunks that the host issues in one go are one step of the loop that waits for them.
    std::vector<Index> joins = byJoins(operations);
    const bool isOuter =
        best.empty() || (kinds < fewestInnerKinds && joins.size() * 3 < best.size() * 2);
    return isOuter && !byCount.empty() && areEven(joins, operations) ? joins : best;
}

Steps StepFinder::measure(const std::vector<Index>& starts) const
{
    if (starts.size() < 2)
        return {};
    std::vector<Span> steps(starts.size() - 1);
    for (std::size_t i = 0; i < steps.size(); ++i)
        steps[i] = {m_trace.operations[starts[i]].start, m_trace.operations[starts[i + 1]].start};
    const auto ranked = [&](std::size_t rank) {
        const auto place = steps.begin() + static_cast<std::ptrdiff_t>(rank);
        std::ranges::nth_element(steps, place, {},
                                 [](Span step) { return std::pair(step.length(), step.start); });
        return *place;
    };
    const Span typical = ranked((steps.size() - 1) / 2);
    return {.count = static_cast<Index>(starts.size()),
            .median = typical.length(),
            .ninetieth = ranked((steps.size() * 9 - 1) / 10).length(),
            .shortest = std::ranges::min(steps, {}, &Span::length).length(),
            .typical = typical,
            .slowest = ranked(steps.size() - 1),
            .starts = starts};
}

} // namespace core
