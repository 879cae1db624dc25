#include "core/trial/Timing.h"

#include "core/trace/Activity.h"
#include "core/trace/TraceBuilder.h"

namespace core::rerun {
namespace {

/// The first and the last call that submitted any of them, and for which `counts` holds.
template <typename Counts>
std::pair<Index, Index> endsOf(const Trace& trace, Indices operations, const Counts& counts)
{
    std::pair<Index, Index> ends{none, 0};
    for (const Operation& op : operations.of(trace.operations)) {
        if (op.call != none && counts(op.call))
            ends = {std::min(ends.first, op.call), std::max(ends.second, op.call)};
    }
    return ends;
}

Trace between(const Trace& trace, Index first, Index last)
{
    return excerpt(trace, trace.epoch + trace.calls[first].start,
                   trace.epoch + trace.calls[last].start + 1);
}

/// Returns how much it has cut out of the GPU's span.
Nanos cutOutSetUp(Trace& trace, const Log& log)
{
    SpanSet busy;
    for (const Operation& op : trace.operations)
        busy.merge({op.start, op.end});
    std::vector<Span> pauses;
    for (const NamedCall& call : log.calls) {
        if (call.setUp.length() > 0)
            pauses.push_back({call.setUp.start - trace.epoch, call.setUp.end - trace.epoch});
    }
    std::ranges::sort(pauses, {}, &Span::start);
    SpanSet cuts;
    for (auto [start, end] : pauses) {
        for (std::size_t next = busy.firstEndingAfter(start); start < end; ++next) {
            cuts.merge({start, next < busy.size() ? std::min(end, busy[next].start) : end});
            start = next < busy.size() ? busy[next].end : end;
        }
    }
    const Nanos before = gpuSpan(trace).length();
    const auto shift = [&cuts](auto& records) {
        for (auto& record : records) {
            for (Nanos* time : {&record.start, &record.end})
                *time -= cuts.busyWithin({0, *time});
        }
    };
    shift(trace.operations);
    shift(trace.calls);
    shift(trace.overheads);
    return before - gpuSpan(trace).length();
}

} // namespace

Trace excerptOf(const Trace& trace, Indices operations)
{
    const auto [first, last] = endsOf(trace, operations, [](Index) { return true; });
    return between(trace, first, last);
}

Stopwatch::Stopwatch(const Trace& recorded, const Part& part, const NamedCalls& calls)
{
    const auto [first, last] =
        endsOf(recorded, part.operations, [&](Index call) { return calls.of(call) != nullptr; });
    if (first != none)
        m_ends = {calls.of(first)->name, calls.of(last)->name};
}

void Stopwatch::add(Run run)
{
    const Trace trace = run.trace();
    const NamedCalls calls(trace, run.log);
    std::array ends{none, none};
    for (const Index call : indicesOf(trace.calls).all()) {
        const NamedCall* named = calls.of(call);
        for (std::size_t end = 0; named != nullptr && end < ends.size(); ++end)
            ends.at(end) =
                named->name == m_ends.at(end) ? std::min(ends.at(end), call) : ends.at(end);
    }
    // Two threads can take these turns in either order.
    const auto [first, last] = std::ranges::minmax(ends);
    Timed timed{.trace = last == none ? Trace() : between(trace, first, last)};
    m_hasMissed |= timed.trace.operations.empty() || trace.loss != Loss();
    if (m_hasMissed)
        return;
    timed.setUp = cutOutSetUp(timed.trace, run.log);
    timed.run = std::move(run);
    timed.time = gpuSpan(timed.trace).length();
    m_runs.insert(std::ranges::upper_bound(m_runs, timed.time, {}, &Timed::time), std::move(timed));
}

std::optional<Times> Stopwatch::times() const
{
    if (m_hasMissed || m_runs.empty())
        return std::nullopt;
    return Times{middle().time, m_runs.front().time, m_runs.back().time};
}

} // namespace core::rerun
