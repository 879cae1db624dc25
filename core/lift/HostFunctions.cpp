#include "core/lift/HostFunctions.h"

#include "core/lift/Tolerances.h"

#include <algorithm>
#include <utility>

namespace core {
namespace {

/// One thread of the driver runs them all, so an untimed one began once the one before had ended.
void takeTurns(const Trace& trace, std::vector<HostFunction>& functions)
{
    std::multimap<Nanos, HostFunction*> byEnd;
    for (HostFunction& function : functions) {
        if (function.end > function.start)
            byEnd.emplace(function.end, &function);
    }
    std::map<std::uint32_t, Nanos> lastEnds; // by process
    for (const auto& [end, function] : byEnd) {
        const Nanos free =
            std::exchange(lastEnds[trace.threads[trace.calls[function->call].thread].process], end);
        if (function->range == none)
            function->start = std::max(function->start, free);
        function->overlaps = function->start < free;
    }
}

} // namespace

std::vector<HostFunction> findHostFunctions(const Trace& trace, const Submissions& submissions,
                                            const std::vector<CallType>& types,
                                            const StreamRules& rules)
{
    std::vector<HostFunction> functions;
    std::multimap<Index, Index> nodes; // by call: their ranges
    for (const auto& work :
         trace.flow ? std::span(trace.flow->streamWork) : std::span<const DataFlow::StreamWork>()) {
        if (work.isNode && work.bar.source == Source::Range)
            nodes.emplace(work.call, work.bar.index);
    }
    if (nodes.empty() && std::ranges::count(types, CallType::HostFunction) == 0)
        return functions;
    const auto keyOf = [&](const HostCall& call) {
        return std::pair(trace.threads[call.thread].process, call.correlation);
    };
    std::map<std::pair<std::uint32_t, std::uint32_t>, Index> ranges;
    for (const Index range : indicesOf(trace.ranges).all()) {
        if (trace.ranges[range].correlation != 0)
            ranges[keyOf(trace.ranges[range])] = range;
    }
    const auto addTimed = [&](Index call, Index stream, Index range, bool isNode) {
        functions.push_back(
            {call, stream, trace.ranges[range].start, trace.ranges[range].end, range, isNode});
    };

    struct StreamState {
        Nanos busyUntil = 0;
        Index untimed = none; ///< a function that waits to learn its end from the next operation
    };
    std::vector<StreamState> streams(rules.streams.size());
    std::vector<Index> lastStreams(trace.threads.size(), none);
    for (Index index = 0; index < trace.calls.size(); ++index) {
        const HostCall& call = trace.calls[index];
        for (const Index submitted : submissions.at(index)) {
            const Operation& op = trace.operations[submitted];
            StreamState& stream = streams[op.stream];
            // Where the operation came late from the host, the pause says nothing of the function.
            if (stream.untimed != none && op.start > call.end + longestHandOver)
                functions[stream.untimed].end = std::max(functions[stream.untimed].end, op.start);
            stream = {op.end};
            lastStreams[call.thread] = op.stream;
        }
        if (types[call.name] != CallType::HostFunction && !nodes.contains(index))
            continue;
        const auto use = std::ranges::lower_bound(rules.uses, index, {}, &SyncUse::call);
        const bool isNamed = use != rules.uses.end() && use->call == index;
        const Index stream = isNamed ? use->stream : lastStreams[call.thread];
        if (stream == none)
            continue;
        if (nodes.contains(index)) {
            for (auto [node, last] = nodes.equal_range(index); node != last; ++node)
                addTimed(index, stream, node->second, true);
        } else if (const auto range = ranges.find(keyOf(call)); range != ranges.end()) {
            addTimed(index, stream, range->second, false);
        } else {
            const Nanos start = std::max(call.end, streams[stream].busyUntil);
            streams[stream].untimed = static_cast<Index>(functions.size());
            functions.push_back({index, stream, start, start});
        }
    }
    takeTurns(trace, functions);
    return functions;
}

} // namespace core
