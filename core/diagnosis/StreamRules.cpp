#include "core/diagnosis/StreamRules.h"

#include "core/diagnosis/EventFences.h"
#include "core/diagnosis/Tolerances.h"

#include <algorithm>
#include <map>
#include <utility>

namespace core {
namespace {

void inferKinds(const Trace& trace, const Submissions& submissions, StreamRules& rules)
{
    struct Latest {
        Nanos defaultEnd = 0;
        const Operation* unknown = nullptr;
    };
    std::vector<Latest> contexts(trace.streams.size());
    for (const Index index : submissions.all()) {
        const Operation& op = trace.operations[index];
        Latest& latest = contexts[rules.contexts[op.stream]];
        const Nanos start = op.start + clockError + trace.resolution;
        if (rules.kinds[op.stream] == StreamKind::Default) {
            if (latest.unknown != nullptr && latest.unknown->end > start)
                rules.kinds[std::exchange(latest.unknown, nullptr)->stream] =
                    StreamKind::NonBlocking;
            latest.defaultEnd = op.end;
        } else if (rules.kinds[op.stream] == StreamKind::Unknown) {
            if (latest.defaultEnd > start)
                rules.kinds[op.stream] = StreamKind::NonBlocking;
            else if (latest.unknown == nullptr || op.end > latest.unknown->end)
                latest.unknown = &op;
        }
    }
    std::ranges::replace(rules.kinds, StreamKind::Unknown, StreamKind::Blocking);
}

void readEvents(const Trace& trace, StreamRules& rules)
{
    std::map<std::pair<std::uint32_t, std::int64_t>, Index> events;
    for (const Sync& sync : trace.syncs) {
        const bool records = sync.kind == SyncKind::EventRecord;
        if ((!records && sync.kind != SyncKind::StreamWait) || sync.call == none ||
            sync.stream == none)
            continue;
        const Index event =
            sync.event == 0
                ? none
                : events.try_emplace({sync.process, sync.event}, events.size()).first->second;
        rules.eventUses.push_back({sync.call, sync.stream, event, records});
    }
    std::ranges::sort(rules.eventUses, {}, &EventUse::call);
    rules.eventCount = static_cast<Index>(events.size());
}

} // namespace

StreamRules::StreamRules(const Trace& trace, const Submissions& submissions)
{
    std::map<StreamKey, Index> known;
    for (const Stream& stream : trace.streams) {
        const StreamKey context{stream.key.process, stream.key.device, stream.key.context};
        contexts.push_back(known.try_emplace(context, known.size()).first->second);
        kinds.push_back(stream.kind);
    }
    inferKinds(trace, submissions, *this);
    readEvents(trace, *this);
    const std::vector<EventUse> fences = inferEventFences(trace, submissions, *this);
    std::vector<EventUse> all(eventUses.size() + fences.size());
    std::ranges::merge(eventUses, fences, all.begin(), {}, &EventUse::call, &EventUse::call);
    eventUses = std::move(all);
}

std::vector<Index> homeStreams(const Trace& trace, const Submissions& submissions)
{
    const auto order = submissions.all();
    const auto at = [&](std::size_t place) -> const Operation& {
        return trace.operations[order[place]];
    };
    const auto onDefault = [&](std::size_t place) {
        return trace.streams[at(place).stream].kind == StreamKind::Default;
    };
    // Issued stage by stage, the n-th of a run belongs with the n-th of the run beside it.
    struct Stretch {
        std::size_t first = 0;
        std::size_t count = 0;
    };
    const auto stretchFrom = [&](std::size_t first) {
        std::size_t end = first;
        while (end < order.size() && onDefault(end) == onDefault(first) &&
               at(end).kind == at(first).kind)
            ++end;
        return Stretch{first, end - first};
    };

    std::vector<Index> homes(order.size());
    std::ranges::transform(trace.operations, homes.begin(), &Operation::stream);
    std::vector<Stretch> strays;
    Stretch before;
    for (Stretch next = stretchFrom(0); next.count > 0;
         next = stretchFrom(next.first + next.count)) {
        if (onDefault(next.first)) {
            if (before.count > 0)
                strays.push_back(next);
            continue;
        }
        for (const Stretch& stray : strays) {
            const OperationKind kind = at(stray.first).kind;
            const bool prepares = kind == OperationKind::Upload || kind == OperationKind::Memset;
            const Stretch& beside = prepares ? next : before;
            for (std::size_t i = 0; i < stray.count; ++i)
                homes[order[stray.first + i]] =
                    at(beside.first + i * beside.count / stray.count).stream;
        }
        strays.clear();
        before = next;
    }
    return homes;
}

} // namespace core
