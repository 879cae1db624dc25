#include "core/diagnosis/Explanation.h"

#include "core/trace/Names.h"

#include <fmt/format.h>

namespace core {
namespace {

/// Calls are searched back this far, so that a hover stays quick.
constexpr Index searchedCalls = 10'000;

std::string nameAndStream(const Trace& trace, Index index)
{
    const Operation& op = trace.operations[index];
    const bool onDefault = trace.streams[op.stream].kind == StreamKind::Default;
    return operationName(trace, op) +
           (onDefault ? " on the default stream" : " in " + trace.streamName(op.stream));
}

std::string hostPlace(const Trace& trace, Index call)
{
    return call == none ? "its own code" : printable(trace.names[trace.calls[call].name], 80);
}

/// Completes "It waited…".
std::string dependencyClause(const Trace& trace, const Wait& wait)
{
    if (wait.after == none)
        return "for earlier work";
    const std::string other = nameAndStream(trace, wait.after);
    if (wait.dependency == Hold::DefaultStream)
        return fmt::format("for {}, as the default stream and blocking streams wait for each other",
                           other);
    if (wait.dependency == Hold::Event)
        return fmt::format("for an event after {}{}", other,
                           wait.inferred ? ", to judge by the timing" : "");
    return fmt::format("for {} before it in its stream",
                       operationName(trace, trace.operations[wait.after]));
}

/// Completes "It was ready, but…".
std::string hardwareClause(const Trace& trace, const Wait& wait)
{
    if (wait.hold == Hold::Unknown && wait.followsFunction)
        return "a host function before it held its stream";
    if (wait.followsBacklog)
        return "the GPU was most likely still busy with work from before the trace";
    const std::string other = wait.rival == none ? "" : nameAndStream(trace, wait.rival);
    switch (wait.rival == none ? Hold::Unknown : wait.hold) {
    case Hold::CopyEngine: return other + " had the copy engine";
    case Hold::FullGpu: return other + " filled the SMs";
    case Hold::SharedQueue: return other + " stood ahead of it in a shared hardware queue";
    case Hold::IssueOrder:
        if (trace.operations[wait.rival].kind == OperationKind::Kernel)
            return "the copy engine heard of its kernel only once the last one issued with it, " +
                   other + ", had ended";
        return "the copy engine kept to the issue order and served " + other + " first";
    case Hold::Host:
    case Hold::Stream:
    case Hold::Event:
    case Hold::DefaultStream:
    case Hold::Unknown: break;
    }
    return "the trace does not show what held it";
}

bool isDependency(Hold hold)
{
    return hold == Hold::Stream || hold == Hold::Event || hold == Hold::DefaultStream;
}

/// When the GPU could have taken it, had the host submitted it.
Nanos freeSince(const Trace& trace, Index op, const Wait& wait)
{
    return wait.after != none ? trace.operations[wait.after].end
                              : trace.operations[op > 0 ? op - 1 : 0].start;
}

} // namespace

Index delayingCall(const Trace& trace, Index op, const Wait& wait)
{
    const Index own = trace.operations[op].call;
    if (own == none)
        return none;
    const Nanos since = std::min(freeSince(trace, op, wait), trace.calls[own].start);
    const Nanos until = trace.operations[op].start;
    Index longest = none;
    Nanos longestTime = 0;
    Nanos longestGap = 0;
    Nanos later = trace.calls[own].end;
    for (Index back = 0; back <= std::min(own, searchedCalls) && later > since; ++back) {
        const Index i = own - back;
        const HostCall& call = trace.calls[i];
        if (call.thread != trace.calls[own].thread)
            continue;
        const Nanos time = std::min(call.end, until) - std::max(call.start, since);
        longestGap = std::max(longestGap, later - std::max(call.end, since));
        later = call.start;
        if (time > longestTime) {
            longest = i;
            longestTime = time;
        }
    }
    return longestTime >= longestGap ? longest : none;
}

std::string explainWait(const Trace& trace, Index op, const Wait& wait)
{
    const Operation& own = trace.operations[op];
    const std::optional<Nanos> submitted = submittedAt(trace, own, wait);
    const Nanos ready = readyAt(trace, own, wait);
    if (isDependency(wait.hold)) {
        return fmt::format("It waited {}{}.",
                           submitted ? formatDuration(ready - *submitted) + ' ' : "",
                           dependencyClause(trace, wait));
    }
    if (!submitted) {
        return wait.hold == Hold::Unknown
                   ? "The trace lacks its host call, so it cannot show why it started no sooner."
                   : fmt::format("It most likely waited because {}.", hardwareClause(trace, wait));
    }
    if (wait.hold != Hold::Host) {
        return fmt::format("It was ready for {}, but {}.", formatDuration(own.start - ready),
                           hardwareClause(trace, wait));
    }
    if (op == 0)
        return "It is the first work, and started as soon as the host submitted it.";
    return fmt::format("Only the host held it, which was in {} until it submitted it.",
                       hostPlace(trace, delayingCall(trace, op, wait)));
}

std::string explainIdle(const Trace& trace, Index op, const Wait& wait, Nanos time)
{
    const Operation& own = trace.operations[op];
    const std::string next = "The next work here, " + operationName(trace, own) + ',';
    const std::optional<Nanos> submitted = submittedAt(trace, own, wait);
    if (submitted && time < *submitted) {
        const auto after =
            static_cast<Index>(std::ranges::upper_bound(trace.calls, time, {}, &HostCall::start) -
                               trace.calls.begin());
        Index call = none;
        for (Index i = after; call == none && i > after - std::min(after, searchedCalls); --i)
            call = trace.calls[i - 1].thread == trace.calls[own.call].thread ? i - 1 : none;
        return fmt::format(
            "{} was not submitted yet. The host was in {}.", next,
            hostPlace(trace, call != none && trace.calls[call].end > time ? call : none));
    }
    if (time < readyAt(trace, own, wait))
        return fmt::format("{} was waiting {}.", next, dependencyClause(trace, wait));
    if (wait.hold == Hold::Host || isDependency(wait.hold))
        return next + " was on its way to the hardware.";
    if (!submitted)
        return next + " has no host call in the trace, so it may not have been submitted yet.";
    return fmt::format("{} was ready, but {}.", next, hardwareClause(trace, wait));
}

} // namespace core
