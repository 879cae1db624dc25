#include "core/chart/model/EventMarks.h"

#include "core/engine/Ordering.h"
#include "core/lift/Submissions.h"

#include <set>

namespace core {
namespace {

struct Instants {
    using Point = Nanos;

    static Point join(Point own, Point other, Tie /*why*/) { return std::max(own, other); }
};

} // namespace

std::vector<EventMark> eventMarks(const Trace& trace)
{
    using EventKey = std::pair<std::uint32_t, std::int64_t>;
    std::set<EventKey> awaited;
    std::map<Index, const Sync*> uses; // by call
    for (const Sync& sync : trace.syncs) {
        if (sync.kind == SyncKind::StreamWait)
            awaited.emplace(sync.process, sync.event);
    }
    if (awaited.empty() && trace.scenario.events.empty())
        return {};
    for (const Sync& sync : trace.syncs) {
        if (sync.call != none && sync.stream != none)
            uses[sync.call] = &sync;
    }
    std::map<std::uint32_t, Nanos> functionEnds; // by correlation id
    for (const HostCall& range : trace.ranges)
        functionEnds[range.correlation] = range.end;

    Instants instants;
    Ordering<Instants> ordering(trace.streams, instants);
    const Submissions submissions(trace);
    std::map<EventKey, EventMark> records;
    std::vector<EventMark> marks;
    auto next = uses.begin();
    for (Index call = 0; next != uses.end(); ++call) {
        for (const Index op : submissions.at(call))
            ordering.add(trace.operations[op].stream, trace.operations[op].end);
        if (next->first != call)
            continue;
        const Sync& sync = *next++->second;
        const EventKey key{sync.process, sync.event};
        const Nanos reached = std::max(ordering.before(sync.stream), trace.calls[call].end);
        EventMark mark{.time = reached,
                       .reached = reached,
                       .stream = sync.stream,
                       .call = call,
                       .event = sync.event};
        if (sync.kind == SyncKind::EventRecord) {
            ordering.record(sync.stream);
            records[key] = mark;
            if (awaited.contains(key) || trace.scenario.events.contains(sync.event))
                marks.push_back(mark);
        } else if (sync.kind == SyncKind::StreamWait) {
            mark.isWait = true;
            if (const auto record = records.find(key); sync.event != 0 && record != records.end()) {
                mark.fromStream = record->second.stream;
                mark.fromTime = record->second.time;
                mark.time = std::max(reached, mark.fromTime);
            }
            if (mark.fromStream != none || !trace.flow)
                ordering.waitFor(sync.stream, mark.time);
            marks.push_back(mark);
        } else if (sync.kind == SyncKind::Unknown && functionEnds.contains(sync.correlation)) {
            ordering.add(sync.stream, functionEnds[sync.correlation]);
        }
    }
    std::ranges::sort(marks, {},
                      [](const EventMark& mark) { return std::pair(mark.time, mark.call); });
    return marks;
}

std::string eventName(const Trace& trace, const EventMark& mark)
{
    const auto found = trace.scenario.events.find(mark.event);
    return found == trace.scenario.events.end() ? "" : found->second;
}

} // namespace core
