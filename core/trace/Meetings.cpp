#include "core/trace/Meetings.h"

#include "core/trace/Names.h"

#include <bit>
#include <fmt/format.h>
#include <set>

namespace core {
namespace {

/// A short collective ends on all ranks within this time. A long one may differ by a quarter of its
/// length, as its last pieces go round.
constexpr Nanos usualSkew = 50'000;

Nanos medianOf(std::vector<Nanos> values)
{
    const auto middle = values.begin() + std::ssize(values) / 2;
    std::ranges::nth_element(values, middle);
    return *middle;
}

} // namespace

std::vector<Meeting> findMeetings(const Trace& trace)
{
    if (std::ranges::none_of(trace.names, isCollective))
        return {};
    const Collectives collectives(trace);
    const std::vector<Operation>& ops = trace.operations;
    std::vector<Index> byEnd;
    std::ranges::copy_if(indicesOf(ops).all(), std::back_inserter(byEnd),
                         [&](Index op) { return collectives.has(ops[op]); });
    std::ranges::sort(byEnd, {}, [&](Index op) { return std::pair(ops[op].end, op); });

    struct Open {
        std::size_t meeting = 0;
        Nanos firstEnd = 0;
        Nanos lastStart = 0;
        std::set<std::pair<std::uint32_t, std::uint32_t>> ranks{}; ///< by process and GPU
    };
    std::vector<Meeting> meetings;
    std::map<Index, Open> byName;
    for (const Index index : byEnd) {
        const Operation& op = ops[index];
        const StreamKey& key = trace.streams[op.stream].key;
        Open& open = byName[op.name];
        const Nanos transfer = open.firstEnd - std::max(open.lastStart, op.start);
        if (open.ranks.empty() || transfer < 0 || open.ranks.contains({key.process, key.device}) ||
            op.end - open.firstEnd > std::max(usualSkew, transfer / 4)) {
            open = {meetings.size(), op.end};
            meetings.emplace_back();
        }
        open.lastStart = std::max(open.lastStart, op.start);
        open.ranks.emplace(key.process, key.device);
        meetings[open.meeting].push_back(index);
    }
    std::erase_if(meetings, [](const Meeting& meeting) { return meeting.size() < 2; });
    std::ranges::for_each(meetings, std::ranges::sort);
    return meetings;
}

CollectiveEnds collectiveEnds(const Trace& rank)
{
    CollectiveEnds ends;
    const Collectives collectives(rank);
    for (const Operation& op : rank.operations) {
        // One GPU's will do, since those of a file share its clock.
        if (collectives.has(op) && rank.streams[op.stream].key.device ==
                                       rank.streams[rank.operations[0].stream].key.device)
            ends[rank.names[op.name]].push_back(op.end + rank.epoch);
    }
    return ends;
}

Nanos clockOffset(const CollectiveEnds& first, const CollectiveEnds& rank)
{
    // A rank's recording may begin a few collectives earlier or later than the first one's.
    constexpr std::ptrdiff_t mostShift = 64;
    constexpr std::ptrdiff_t mostPairs = 512;
    const auto commonest = std::ranges::max_element(rank, {}, [&](const auto& entry) {
        return first.contains(entry.first) ? entry.second.size() : 0;
    });
    if (commonest == rank.end() || !first.contains(commonest->first))
        return 0;
    const std::vector<Nanos>& own = commonest->second;
    const std::vector<Nanos>& theirs = first.at(commonest->first);
    const std::ptrdiff_t fewer = std::min(std::ssize(own), std::ssize(theirs));
    // The best has the steadiest offset, as far as clocks can tell, and then the most pairs.
    std::optional<std::tuple<int, std::ptrdiff_t, Nanos, Nanos>> best;
    for (std::ptrdiff_t shift = -mostShift; shift <= mostShift; ++shift) {
        const std::ptrdiff_t from = std::max<std::ptrdiff_t>(0, -shift);
        const std::ptrdiff_t pairs = std::min(std::ssize(own), std::ssize(theirs) - shift) - from;
        if (2 * pairs <= fewer ||
            (pairs < 3 && pairs < std::max(std::ssize(own), std::ssize(theirs))))
            continue;
        std::vector<Nanos> offsets;
        for (std::ptrdiff_t i = from; i < from + std::min(pairs, mostPairs); ++i)
            offsets.push_back(theirs.begin()[i + shift] - own.begin()[i]);
        const Nanos offset = medianOf(offsets);
        // Clocks that agree need no choice between turns that look alike.
        if (std::abs(offset) <= 2 * usualSkew)
            return 0;
        for (Nanos& one : offsets)
            one = std::abs(one - offset);
        const Nanos spread = medianOf(offsets);
        const std::tuple candidate(
            static_cast<int>(std::bit_width(static_cast<std::uint64_t>(spread / (usualSkew / 5)))),
            -pairs, std::abs(offset), offset);
        if (spread <= 4 * usualSkew && (!best || candidate < *best))
            best = candidate;
    }
    return best ? std::get<3>(*best) : 0;
}

std::string rankName(const Trace& trace, const Operation& op)
{
    const StreamKey& key = trace.streams[op.stream].key;
    const auto rank = trace.ranks.find(key.process);
    return rank != trace.ranks.end() ? fmt::format("rank {}", rank->second)
                                     : fmt::format("GPU {}", key.device);
}

} // namespace core
