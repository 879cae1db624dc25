#include "core/scenario/Matching.h"

#include "core/lift/Submissions.h"

#include <cmath>
#include <set>

namespace core::scenario {
namespace {

/// Functions run in a thread of the driver's, which has this id here.
constexpr std::uint32_t driverThread = 0;

Index threadWithId(std::uint32_t id, Trace& trace)
{
    std::vector<Thread>& threads = trace.threads;
    const auto index =
        static_cast<Index>(std::ranges::find(threads, id, &Thread::id) - threads.begin());
    if (index == threads.size())
        threads.push_back({threads.empty() ? 0 : threads.front().process, id});
    return index;
}

/// False if a step has no call.
bool matchCalls(const Trace& trace, const Program& program, Bars& bars)
{
    std::vector<std::vector<Index>> toCome(trace.threads.size()); // the last step first
    for (auto step = static_cast<Index>(program.steps.size()); step-- > 0;) {
        if (program.steps[step].name != none)
            toCome[bars.threads[program.steps[step].thread]].push_back(step);
    }
    for (const Index index : indicesOf(trace.calls).all()) {
        const HostCall& call = trace.calls[index];
        std::vector<Index>& steps = toCome[call.thread];
        if (!steps.empty() &&
            trace.names[call.name] == program.names[program.steps[steps.back()].name]) {
            bars.calls[steps.back()] = index;
            steps.pop_back();
        }
    }
    return std::ranges::all_of(toCome, &std::vector<Index>::empty);
}

/// Of the step's tasks that could start next, the one that is most like the operation.
Index likeliestTask(const Trace& trace, const Operation& op, const Program& program, Index first,
                    const std::vector<bool>& isTaken)
{
    // The driver starts a graph's nodes roughly in their order.
    constexpr int mostCompared = 256;
    const auto distance = [](double a, double b) { return std::abs(std::log((a + 1) / (b + 1))); };
    std::set<Index> branches;
    std::pair best{never, none};
    for (Index index = first, compared = 0; index != none && compared < mostCompared;
         index = program.tasks[index].next) {
        const Task& task = program.tasks[index];
        if (isTaken[index] || task.kind == TaskKind::HostFunction)
            continue;
        ++compared;
        if (!branches.insert(task.stream).second || task.kind != taskKindOf(op.kind))
            continue;
        // Other kernels can make one take longer, but never shorter.
        const auto time = static_cast<double>(op.end - op.start);
        const bool isTooEarly = std::ranges::any_of(program.edges[task.edges], [&](Edge edge) {
            return !isTaken[edge.task] && program.tasks[edge.task].kind != TaskKind::HostFunction;
        });
        const double unlike =
            task.grid == none || op.shape == none
                ? distance(static_cast<double>(op.bytes), static_cast<double>(task.bytes))
                : distance(time, task.time) * (time < task.time ? 10 : 1) +
                      (trace.shapes[op.shape].blocks() == program.grids[task.grid].shape.blocks()
                           ? 0
                           : 10);
        best = std::min(best, {unlike + (isTooEarly ? 100 : 0), index});
    }
    return best.second;
}

void matchOperations(const Trace& trace, const Program& program, Bars& bars)
{
    std::vector<Index> firstLeft(trace.calls.size(), none); // by call: a task
    for (const Index step : indicesOf(program.steps).all()) {
        if (bars.calls[step] != none)
            firstLeft[bars.calls[step]] = program.steps[step].task;
    }
    std::vector<bool> isTaken(program.tasks.size());
    for (const Index index : indicesOf(trace.operations).all()) {
        const Operation& op = trace.operations[index];
        if (op.call == none)
            continue;
        Index& first = firstLeft[op.call];
        if (const Index task = likeliestTask(trace, op, program, first, isTaken); task != none) {
            isTaken[task] = true;
            bars.tasks[task].index = index;
        }
        while (first != none && isTaken[first])
            first = program.tasks[first].next;
    }
}

/// Ranges of one statement, thread and call are matched in order, as a graph's function is for each
/// launch.
void matchRanges(const Trace& trace, const Lowered& lowered, Bars& bars)
{
    const Program& program = lowered.program;
    std::multimap<std::tuple<Index, Index, std::uint32_t, std::uint32_t>, Index*> wanted;
    const auto want = [&](const Call& call, std::uint32_t thread, std::uint32_t id, Index& bar) {
        wanted.emplace(std::tuple(call.where.line, call.written().turn, thread, id), &bar);
    };
    for (const Index index : indicesOf(program.steps).all()) {
        const Step& step = program.steps[index];
        if (step.hostWork != none && program.hostWork[step.hostWork].name != none)
            want(*lowered.ofStep[index], trace.threads[bars.threads[step.thread]].id, 0,
                 bars.ranges[step.hostWork]);
        for (Index task = step.task; task != none; task = program.tasks[task].next) {
            if (program.tasks[task].kind != TaskKind::HostFunction || bars.calls[index] == none)
                continue;
            bars.tasks[task].source = Source::Range;
            want(*lowered.ofTask[task], driverThread,
                 program.tasks[task].isNode ? 0 : trace.calls[bars.calls[index]].correlation,
                 bars.tasks[task].index);
        }
    }
    for (const Index index : indicesOf(trace.scenario.ranges).all()) {
        const HostCall& range = trace.ranges[index];
        const auto [line, turn] = trace.scenario.ranges[index];
        const auto [first, last] =
            wanted.equal_range({line, turn, trace.threads[range.thread].id, range.correlation});
        if (first != last)
            *wanted.extract(first).mapped() = index;
    }
}

/// The host may work before its first call, and time 0 is a trace's earliest record.
void startAt(Nanos first, Trace& trace)
{
    const Nanos by = std::max<Nanos>(0, trace.epoch - first);
    const auto shift = [by](auto& records) {
        for (auto& record : records) {
            record.start += by;
            record.end += by;
        }
    };
    shift(trace.operations);
    shift(trace.calls);
    shift(trace.overheads);
    trace.epoch -= by;
}

void addRanges(Trace& trace, const Script& script, const Lowered& lowered,
               const Correspondence& seen, const Bars& bars)
{
    std::map<const Call*, std::uint32_t> correlations;
    for (const Index step : indicesOf(lowered.ofStep).all()) {
        if (bars.calls[step] != none)
            correlations[lowered.ofStep[step]] = trace.calls[bars.calls[step]].correlation;
    }
    if (!seen.spells.empty())
        startAt(seen.spells.front().span.start, trace);
    const auto firstLabel = static_cast<Index>(trace.names.size());
    std::ranges::copy(script.labels, std::back_inserter(trace.names));
    trace.ranges.clear();
    trace.scenario.ranges.clear();
    for (const auto& [call, span] : seen.spells) {
        const Index thread = call->verb == Verb::Work ? bars.threads[call->thread]
                                                      : threadWithId(driverThread, trace);
        trace.ranges.push_back({span.start - trace.epoch, span.end - trace.epoch,
                                firstLabel + call->name, thread, correlations[call]});
        trace.scenario.ranges.push_back(call->written());
    }
}

} // namespace

Bars matchMeasured(Trace& trace, const Script& script, const Lowered& lowered,
                   const Correspondence& seen)
{
    Bars bars(lowered.program);
    for (const std::uint32_t id : seen.threads)
        bars.threads.push_back(threadWithId(id, trace));
    matchCalls(trace, lowered.program, bars);
    matchOperations(trace, lowered.program, bars);
    addRanges(trace, script, lowered, seen, bars);
    matchRanges(trace, lowered, bars);
    return bars;
}

std::optional<Bars> matchLabelled(Trace& trace, const Script& script, const Lowered& lowered)
{
    Bars bars(lowered.program);
    // A name can be used again after a join, by a thread with a higher id.
    std::map<std::int64_t, std::string> threads = trace.scenario.threads;
    for (const std::string& name : script.threads) {
        const auto found =
            std::ranges::find_if(threads, [&](const auto& one) { return one.second == name; });
        if (found == threads.end())
            return std::nullopt;
        bars.threads.push_back(
            threadWithId(static_cast<std::uint32_t>(threads.extract(found).key()), trace));
    }
    if (!matchCalls(trace, lowered.program, bars))
        return std::nullopt;
    matchOperations(trace, lowered.program, bars);
    matchRanges(trace, lowered, bars);
    return bars;
}

std::optional<Bars> matchInOrder(const Trace& trace, const Program& program)
{
    const Submissions submissions(trace);
    if (submissions.all().size() != program.tasks.size())
        return std::nullopt;
    Bars bars(program);
    bars.threads = {0};
    for (const Index step : indicesOf(program.steps).all()) {
        for (Index task = program.steps[step].task; task != none; task = program.tasks[task].next) {
            const Operation& op = trace.operations[submissions.all()[task]];
            if (taskKindOf(op.kind) != program.tasks[task].kind)
                return std::nullopt;
            bars.tasks[task].index = submissions.all()[task];
            bars.calls[step] = op.call;
        }
    }
    return bars;
}

} // namespace core::scenario
