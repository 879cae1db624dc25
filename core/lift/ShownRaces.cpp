#include "core/lift/ShownRaces.h"

namespace core {
namespace {

/// The bars that the same line issues in the same way, in the order of their calls.
std::vector<Record> likesOf(Record bar, const Trace& trace)
{
    const auto callOf = [&](Record one) {
        return one.source == Source::Operation ? trace.operations[one.index].call : one.index;
    };
    const Place* place = trace.placeOf(callOf(bar));
    if (place == nullptr)
        return {bar};
    const auto keyOf = [&](Record one) {
        if (one.source != Source::Operation)
            return std::tuple(trace.calls[one.index].name, OperationKind(), std::int64_t{0});
        const Operation& op = trace.operations[one.index];
        return std::tuple(op.name, op.kind, op.node);
    };
    std::vector<Record> likes;
    const std::size_t count =
        bar.source == Source::Operation ? trace.operations.size() : trace.calls.size();
    for (Record other{bar.source, 0}; other.index < count; ++other.index) {
        const Place* own = keyOf(other) == keyOf(bar) ? trace.placeOf(callOf(other)) : nullptr;
        if (own != nullptr && *own == *place)
            likes.push_back(other);
    }
    std::ranges::sort(likes, {}, [&](Record one) { return std::pair(callOf(one), one.index); });
    return likes;
}

void addWrite(Record bar, Index buffer, const Trace& trace, DataMap& data)
{
    const auto add = [&](Index& list) {
        std::vector<Access> accesses = data.accesses.copyOf(list);
        accesses.push_back({.to = 1, .buffer = buffer, .writes = true});
        list = data.accesses.add(accesses);
    };
    if (bar.source == Source::Operation) {
        add(data.operations[bar.index]);
        return;
    }
    // The host's access comes after that call, and so before its thread's next.
    const HostCall& call = trace.calls[bar.index];
    Index next = bar.index + 1;
    while (next < trace.calls.size() &&
           (trace.calls[next].thread != call.thread || trace.calls[next].start < call.end))
        ++next;
    if (next < trace.calls.size())
        add(data.hostWork
                .emplace(std::ranges::upper_bound(data.hostWork, std::pair(next, none)), next, none)
                ->second);
}

} // namespace

void addShownRaces(const Trace& trace, DataMap& data)
{
    for (const Race& race : trace.races) {
        if (!race.isShown || race.first.source == Source::Range ||
            race.second.source == Source::Range)
            continue;
        const std::vector<Record> firsts = likesOf(race.first, trace);
        const std::vector<Record> seconds = likesOf(race.second, trace);
        const std::ptrdiff_t first = std::ranges::find(firsts, race.first) - firsts.begin();
        const std::ptrdiff_t second = std::ranges::find(seconds, race.second) - seconds.begin();
        // Lines that run about as often as each other are in one loop.
        const bool inLoop = std::abs(std::ssize(firsts) - std::ssize(seconds)) <= 1;
        const std::ptrdiff_t turns =
            inLoop ? std::min(std::ssize(firsts) - first, std::ssize(seconds) - second) : 1;
        for (std::ptrdiff_t turn = 0; turn < turns; ++turn) {
            const auto buffer = static_cast<Index>(data.buffers.size());
            data.buffers.push_back(race.buffer);
            addWrite(firsts.begin()[first + turn], buffer, trace, data);
            addWrite(seconds.begin()[second + turn], buffer, trace, data);
        }
    }
}

} // namespace core
