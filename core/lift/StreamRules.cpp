#include "core/lift/StreamRules.h"

#include "core/lift/EventFences.h"
#include "core/lift/Tolerances.h"
#include "core/program/Program.h"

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
        if (isHostToHost(op))
            continue;
        Latest& latest = contexts[rules.contexts[op.stream]];
        const Nanos start = op.start + clockError + trace.resolution;
        if (rules.kind(op.stream) == StreamKind::Default) {
            if (latest.unknown != nullptr && latest.unknown->end > start)
                rules.streams[std::exchange(latest.unknown, nullptr)->stream].kind =
                    StreamKind::NonBlocking;
            latest.defaultEnd = op.end;
        } else if (rules.kind(op.stream) == StreamKind::Unknown) {
            if (latest.defaultEnd > start)
                rules.streams[op.stream].kind = StreamKind::NonBlocking;
            else if (latest.unknown == nullptr || op.end > latest.unknown->end)
                latest.unknown = &op;
        }
    }
    for (Stream& stream : rules.streams) {
        if (stream.kind == StreamKind::Unknown)
            stream.kind = StreamKind::Blocking;
    }
}

void readSyncs(const Trace& trace, StreamRules& rules)
{
    std::map<std::pair<std::uint32_t, std::int64_t>, Index> events;
    for (const Sync& sync : trace.syncs) {
        if (sync.call == none)
            continue;
        const Index event =
            sync.event == 0
                ? none
                : events.try_emplace({sync.process, sync.event}, events.size()).first->second;
        rules.uses.push_back({sync.call, sync.kind, sync.stream, event});
    }
    if (!std::ranges::is_sorted(rules.uses, {}, &SyncUse::call))
        std::ranges::sort(rules.uses, {}, &SyncUse::call);
    rules.eventCount = static_cast<Index>(events.size());
}

/// The default stream of the context of `stream`. It is added if the trace lacks it.
Index defaultBeside(Index stream, StreamRules& rules)
{
    for (Index other = 0; other < rules.streams.size(); ++other) {
        if (rules.contexts[other] == rules.contexts[stream] &&
            rules.kind(other) == StreamKind::Default)
            return other;
    }
    Stream added{rules.streams[stream].key, StreamKind::Default};
    added.key.id = freeStreamId(rules.streams);
    added.parent = rules.streams[stream].parent;
    rules.streams.push_back(added);
    rules.contexts.push_back(rules.contexts[stream]);
    return static_cast<Index>(rules.streams.size() - 1);
}

} // namespace

StreamRules::StreamRules(const Trace& trace, const Submissions& submissions,
                         const std::vector<CallType>& types)
    : streams(trace.streams), contexts(numberContexts(streams))
{
    inferKinds(trace, submissions, *this);
    readSyncs(trace, *this);
    std::vector<SyncUse> fences = inferEventFences(trace, submissions, types, *this);
    if (fences.empty())
        return;
    std::map<Index, Index> defaults; // by context
    for (SyncUse& fence : fences) {
        const auto [found, isNew] = defaults.try_emplace(contexts[fence.stream]);
        if (isNew)
            found->second = defaultBeside(fence.stream, *this);
        fence.stream = found->second;
    }
    std::vector<SyncUse> all(uses.size() + fences.size());
    std::ranges::merge(uses, fences, all.begin(), {}, &SyncUse::call, &SyncUse::call);
    uses = std::move(all);
}

} // namespace core
