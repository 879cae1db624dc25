#include "core/formats/FlowRecords.h"

#include "core/formats/ScenarioRecords.h"

#include <nlohmann/json.hpp>

namespace core {
namespace {

constexpr std::size_t buffersInALine = 1000;
/// Every thread follows every stream in a search for races, and a scenario has far fewer of both.
constexpr std::size_t mostThreadsTimesStreams = 1'000'000;

// An access is four numbers: its buffer, these flags, and its range.
constexpr std::int64_t writesFlag = 1;
constexpr std::int64_t piecewiseFlag = 2;
constexpr std::int64_t inexactFlag = 4;

Json toJson(const std::vector<Access>& accesses)
{
    Json numbers = Json::array();
    for (const Access& access : accesses) {
        const std::int64_t flags = (access.writes ? writesFlag : 0) |
                                   (access.isPiecewise ? piecewiseFlag : 0) |
                                   (access.isExact ? 0 : inexactFlag);
        for (const std::int64_t number :
             {std::int64_t{access.buffer}, flags, access.from, access.to})
            numbers.push_back(number);
    }
    return numbers;
}

std::vector<Access> accessesFrom(const Fields& fields)
{
    const std::vector<std::int64_t> numbers = fields.integers("accesses");
    std::vector<Access> accesses;
    for (std::size_t i = 0; i + 3 < numbers.size(); i += 4) {
        const std::int64_t flags = numbers[i + 1];
        accesses.push_back({numbers[i + 2], numbers[i + 3],
                            static_cast<Index>(std::min<std::int64_t>(numbers[i], none)),
                            (flags & writesFlag) != 0, (flags & piecewiseFlag) != 0,
                            (flags & inexactFlag) == 0});
    }
    return accesses;
}

bool fitsBuffers(const std::vector<Access>& accesses, const DataFlow& flow)
{
    return std::ranges::all_of(accesses, [&](const Access& access) {
        return access.buffer < flow.buffers.size() && access.from <= access.to;
    });
}

/// Each operation has one entry, and the nodes of a graph are all that their call submits.
bool fitsStreams(const DataFlow& flow, const Trace& trace)
{
    std::vector<bool> isListed(trace.operations.size() + trace.ranges.size());
    std::map<Index, bool> areNodes; // by call
    std::size_t operations = 0;
    for (Index entry = 0; const DataFlow::StreamWork& work : flow.streamWork) {
        const bool isRange = work.bar.source == Source::Range;
        if (work.bar.index >= (isRange ? trace.ranges.size() : trace.operations.size()) ||
            work.call >= trace.calls.size() || !fitsBuffers(work.accesses, flow) ||
            std::ranges::any_of(work.edges, [&](Index earlier) { return earlier >= entry; }) ||
            areNodes.try_emplace(work.call, work.isNode).first->second != work.isNode ||
            (!isRange && trace.operations[work.bar.index].call != work.call))
            return false;
        auto listed = isListed[work.bar.index + (isRange ? trace.operations.size() : 0)];
        if (listed)
            return false;
        listed = true;
        operations += isRange ? 0 : 1;
        ++entry;
    }
    return operations == trace.operations.size() &&
           (flow.handles.empty() || flow.handles.rbegin()->first < trace.calls.size());
}

/// Work comes in its thread's order, and waits only for work that was done before its next call.
bool fitsThreads(const DataFlow& flow, const Trace& trace)
{
    std::vector<Index> nextCalls(trace.threads.size());
    for (Index entry = 0; const DataFlow::ThreadWork& work : flow.threadWork) {
        const bool fitsCall =
            work.before == none ||
            (work.before < trace.calls.size() && trace.calls[work.before].thread == work.thread);
        if (!fitsCall || work.before < std::exchange(nextCalls[work.thread], work.before) ||
            (work.range != none && work.range >= trace.ranges.size()) ||
            (work.after != none && work.after >= entry) || !fitsBuffers(work.accesses, flow))
            return false;
        ++entry;
    }
    return trace.threads.size() * trace.streams.size() <= mostThreadsTimesStreams;
}

} // namespace

void writeFlow(const Trace& trace, const Sink& sink)
{
    if (!trace.flow)
        return;
    const auto& [buffers, streamWork, threadWork, handles] = *trace.flow;
    sink(recordLine("flow", {{"entries", streamWork.size() + threadWork.size() + handles.size()}}));
    for (std::size_t first = 0; first < buffers.size(); first += buffersInALine) {
        const std::size_t count = std::min(buffersInALine, buffers.size() - first);
        sink(recordLine("flow-buffers", {{"names", std::span(buffers).subspan(first, count)}}));
    }
    for (const auto& [bar, call, isNode, edges, accesses] : streamWork) {
        Json fields = toJson(bar);
        fields.update({{"call", call}, {"accesses", toJson(accesses)}});
        if (isNode || !edges.empty())
            fields.update({{"node", isNode}, {"edges", edges}});
        sink(recordLine("flow-stream", fields));
    }
    for (const auto& [thread, before, range, after, accesses] : threadWork) {
        Json fields{{"process", trace.threads[thread].process},
                    {"thread", trace.threads[thread].id},
                    {"accesses", toJson(accesses)}};
        for (const auto& [key, index] :
             {std::pair("before", before), {"range", range}, {"after", after}}) {
            if (index != none)
                fields[key] = index;
        }
        sink(recordLine("flow-thread", fields));
    }
    for (const auto& [call, handle] : handles)
        sink(recordLine("flow-handle", {{"call", call}, {"handle", handle}}));
}

bool FlowReader::add(std::string_view type, const Fields& fields)
{
    if (type == "flow") {
        m_entries = fields.required("entries");
    } else if (type == "flow-buffers") {
        for (const std::string& name : fields.texts("names"))
            m_flow.buffers.push_back(printable(name, 80));
    } else if (type == "flow-stream") {
        std::vector<Index> edges;
        for (const std::int64_t entry : fields.integers("edges", none))
            edges.push_back(static_cast<Index>(entry));
        m_flow.streamWork.push_back({barFrom(fields), fields.id("call", none),
                                     fields.flag("node").value_or(false), std::move(edges),
                                     accessesFrom(fields)});
    } else if (type == "flow-thread") {
        m_threads.push_back({fields.id("process"), fields.id("thread")});
        m_flow.threadWork.push_back({0, fields.id("before", none), fields.id("range", none),
                                     fields.id("after", none), accessesFrom(fields)});
    } else if (type == "flow-handle") {
        m_flow.handles[fields.id("call")] = fields.id("handle");
    } else {
        return false;
    }
    return true;
}

void FlowReader::finish(Trace& trace) &&
{
    if (m_entries !=
            std::ssize(m_flow.streamWork) + std::ssize(m_threads) + std::ssize(m_flow.handles) ||
        trace.loss != Loss())
        return;
    // A thread that only starts and ends has no other record.
    std::map<Thread, Index> threads;
    for (const Index index : indicesOf(trace.threads).all())
        threads[trace.threads[index]] = index;
    for (const Index entry : indicesOf(m_threads).all()) {
        const auto [known, isNew] =
            threads.try_emplace(m_threads[entry], static_cast<Index>(trace.threads.size()));
        if (isNew)
            trace.threads.push_back(known->first);
        m_flow.threadWork[entry].thread = known->second;
    }
    if (fitsStreams(m_flow, trace) && fitsThreads(m_flow, trace))
        trace.flow = std::move(m_flow);
}

} // namespace core
