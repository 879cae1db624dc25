#include "core/chart/details/Moment.h"

#include <fmt/ranges.h>

namespace core {
namespace {

std::string workName(const Chart& chart, Index op)
{
    return shortKernelName(chart.nameOf({Source::Operation, op}));
}

/// "a, b, c and 4 more".
std::string inBrief(std::vector<std::string> names, bool isCut)
{
    constexpr std::size_t mostNamed = 4;
    const std::size_t more = names.size() - std::min(names.size(), mostNamed);
    names.resize(names.size() - more);
    return fmt::format("{}{}", fmt::join(names, ", "),
                       more == 0 ? "" : fmt::format(" and {}{} more", isCut ? "over " : "", more));
}

std::string engineAt(const Chart& chart, const Row& row, Nanos time)
{
    std::vector<std::string> running;
    for (const Lane& lane : row.lanes) {
        const std::size_t next = lane.spans.firstEndingAfter(time);
        if (next == lane.spans.size() || lane.spans[next].start > time)
            continue;
        const Span span = lane.spans[next];
        running.push_back(
            fmt::format("{} ({}% done)",
                        chart.trace->streamName(chart.trace->operations[lane.records[next]].stream),
                        static_cast<int>(100.0 * static_cast<double>(time - span.start) /
                                         static_cast<double>(span.length()))));
    }
    return running.empty() ? "idle" : inBrief(running, false);
}

std::string streamAt(const Chart& chart, const Row& row, Nanos time)
{
    constexpr std::size_t mostCounted = 104;
    const Trace& trace = *chart.trace;
    std::vector<std::string> running;
    std::vector<std::string> waiting;
    for (const Lane& lane : row.lanes) {
        for (std::size_t i = lane.spans.firstEndingAfter(time);
             i < lane.spans.size() && waiting.size() < mostCounted; ++i) {
            const Operation& op = trace.operations[lane.records[i]];
            if (op.start > time && (op.call == none || trace.calls[op.call].start > time))
                break;
            (op.start <= time ? running : waiting).push_back(workName(chart, lane.records[i]));
        }
    }
    if (waiting.empty())
        return running.empty() ? "empty" : "runs " + inBrief(running, false);
    const std::string queue = inBrief(waiting, waiting.size() >= mostCounted);
    return running.empty() ? "waiting: " + queue
                           : fmt::format("runs {}; waiting: {}", inBrief(running, false), queue);
}

} // namespace

Moment momentAt(const Chart& chart, Nanos time)
{
    const Trace& trace = *chart.trace;
    Moment moment{trace.calls.empty() ? "not in this trace" : "in its own code"};
    if (const auto next = std::ranges::upper_bound(trace.calls, time, {}, &HostCall::start);
        next != trace.calls.begin()) {
        const HostCall& call = next[-1];
        moment.host = fmt::format("{} {}", time < call.end ? "in" : "back from",
                                  printable(trace.names[call.name], 80));
        moment.line = call.line < trace.code.size() ? call.line : none;
    }
    for (const Row& row : chart.rows) {
        const std::string gpu = chart.activities.size() > 1 && row.activity != none
                                    ? fmt::format("GPU {}, ", chart.activities[row.activity].device)
                                    : "";
        if (row.kind == RowKind::Engine)
            moment.engines.push_back({gpu + row.label, engineAt(chart, row, time)});
        else if (row.kind == RowKind::Stream)
            moment.streams.push_back({gpu + row.label, streamAt(chart, row, time)});
    }
    return moment;
}

std::optional<Nanos> stepByCall(const Trace& trace, Nanos from, bool backwards)
{
    const auto lastInstant = [](const HostCall& call) {
        return std::max(call.start, call.end - 1);
    };
    const auto& calls = trace.calls;
    auto call = std::ranges::upper_bound(calls, from, {}, &HostCall::start);
    if (!backwards) {
        if (call != calls.begin() && lastInstant(call[-1]) > from)
            --call;
        return call == calls.end() ? std::nullopt : std::optional(lastInstant(*call));
    }
    while (call != calls.begin()) {
        if (--call; lastInstant(*call) < from)
            return lastInstant(*call);
    }
    return std::nullopt;
}

std::optional<Nanos> stepByOperation(const Trace& trace, Nanos from)
{
    const auto next = std::ranges::upper_bound(trace.operations, from, {}, &Operation::start);
    if (next != trace.operations.end())
        return next->start;
    const Nanos end = gpuSpan(trace).end;
    return end > from ? std::optional(end) : std::nullopt;
}

} // namespace core
