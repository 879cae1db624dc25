#include "core/lift/EventFences.h"

#include "core/lift/Tolerances.h"

#include <algorithm>
#include <map>

namespace core {
namespace {

/// The calls that record an event on a stream that the trace does not name. It stops where streams
/// begin to wait for events, since that explains the same timing.
std::vector<Index> unplacedRecords(const Trace& trace, const std::vector<CallType>& types,
                                   const StreamRules& rules)
{
    std::vector<Index> records;
    for (Index call = 0; call < trace.calls.size(); ++call) {
        const CallType type = types[trace.calls[call].name];
        if (type == CallType::EventWait || type == CallType::GraphLaunch)
            break;
        if (type == CallType::EventRecord &&
            !std::ranges::binary_search(rules.uses, call, {}, &SyncUse::call))
            records.push_back(call);
    }
    return records;
}

/// When the work submitted so far ends.
class BlockingWork {
public:
    BlockingWork(const Trace& trace, const StreamRules& rules)
        : m_trace(trace), m_rules(rules), m_streams(trace.streams.size())
    {
    }

    /// The last to end of the work in blocking streams, or null.
    const Operation* last() const { return m_last; }

    void add(const Operation& op)
    {
        m_streams[op.stream] = op.end;
        m_kinds[op.kind] = std::max(m_kinds[op.kind], op.end);
        if (blocks(op) && (m_last == nullptr || op.end > m_last->end))
            m_last = &op;
    }

    bool wouldFence(const Operation& before, const Operation& op) const
    {
        return blocks(op) && m_rules.contexts[op.stream] == m_rules.contexts[before.stream];
    }

    /// It started as `before` ended, though its call, stream, engine and queue let it go sooner.
    bool heldOnlyBy(const Operation& before, const Operation& op)
    {
        if (op.call == none || (op.channel != none && op.channel == before.channel))
            return false;
        const Nanos free =
            std::max({m_trace.calls[op.call].end, m_streams[op.stream], m_kinds[op.kind]});
        const bool sameEngine = op.kind != OperationKind::Kernel &&
                                before.kind != OperationKind::Kernel && hasOneCopyEngine();
        return free + longestHandOver < before.end && op.start <= before.end + longestHandOver &&
               !sameEngine;
    }

private:
    bool blocks(const Operation& op) const
    {
        return m_rules.kind(op.stream) == StreamKind::Blocking;
    }

    bool hasOneCopyEngine() const
    {
        return std::ranges::count(m_trace.devices, 1, &Device::copyEngines) > 0;
    }

    const Trace& m_trace;
    const StreamRules& m_rules;
    std::vector<Nanos> m_streams;
    std::map<OperationKind, Nanos> m_kinds;
    const Operation* m_last = nullptr;
};

} // namespace

std::vector<SyncUse> inferEventFences(const Trace& trace, const Submissions& submissions,
                                      const std::vector<CallType>& types, const StreamRules& rules)
{
    const std::vector<Index> records = unplacedRecords(trace, types, rules);
    std::vector<SyncUse> fences;
    BlockingWork submitted(trace, rules);
    Index call = 0;
    for (std::size_t i = 0; i < records.size(); ++i) {
        for (; call < records[i]; ++call) {
            for (const Index op : submissions.at(call))
                submitted.add(trace.operations[op]);
        }
        const Operation* before = submitted.last();
        const std::size_t end = i + 1 < records.size() ? records[i + 1] : trace.calls.size();
        bool held = false;
        bool passed = false;
        for (; before != nullptr && call < end; ++call) {
            for (const Index index : submissions.at(call)) {
                const Operation& op = trace.operations[index];
                if (submitted.wouldFence(*before, op)) {
                    held = held || submitted.heldOnlyBy(*before, op);
                    passed = passed || op.start + clockError + trace.resolution < before->end;
                }
                submitted.add(op);
            }
        }
        if (held && !passed)
            fences.push_back({.call = records[i],
                              .kind = SyncKind::EventRecord,
                              .stream = before->stream,
                              .inferred = true});
    }
    return fences;
}

} // namespace core
