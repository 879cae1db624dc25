#include "core/lift/HostFunctions.h"

#include "core/lift/Tolerances.h"

#include <algorithm>
#include <utility>

namespace core {

std::vector<HostFunction> findHostFunctions(const Trace& trace, const Submissions& submissions,
                                            const std::vector<CallType>& types,
                                            const StreamRules& rules)
{
    std::vector<HostFunction> functions;
    if (std::ranges::count(types, CallType::HostFunction) == 0)
        return functions;
    const auto keyOf = [&](const HostCall& call) {
        return std::pair(trace.threads[call.thread].process, call.correlation);
    };
    std::map<std::pair<std::uint32_t, std::uint32_t>, const HostCall*> ranges;
    for (const HostCall& range : trace.ranges) {
        if (range.correlation != 0)
            ranges[keyOf(range)] = &range;
    }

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
        if (types[call.name] != CallType::HostFunction)
            continue;
        const auto use = std::ranges::lower_bound(rules.uses, index, {}, &SyncUse::call);
        const bool isNamed = use != rules.uses.end() && use->call == index;
        const Index stream = isNamed ? use->stream : lastStreams[call.thread];
        if (stream == none)
            continue;
        if (const auto range = ranges.find(keyOf(call)); range != ranges.end()) {
            functions.push_back({index, stream, range->second->start, range->second->end});
        } else {
            const Nanos start = std::max(call.end, streams[stream].busyUntil);
            streams[stream].untimed = static_cast<Index>(functions.size());
            functions.push_back({index, stream, start, start});
        }
    }
    return functions;
}

} // namespace core
