#include "core/lift/Guesses.h"

#include "core/program/StepEdits.h"

#include <utility>

namespace core {
namespace {

/// Each node may wait for what had ended in the launch's other streams when it started.
bool addPossibleEdges(const Schedule& schedule, Index launch, Program& program)
{
    constexpr std::size_t mostStreams = 64;
    const std::vector<Operation>& ops = schedule.trace.operations;
    std::map<Index, std::vector<Index>> byStream;
    bool isChanged = false;
    for (const Index node : schedule.submissions.at(launch)) {
        Task& task = program.tasks[node];
        if (ops[node].call != launch || byStream.size() > mostStreams)
            break;
        std::vector<Edge> edges = program.edges.copyOf(task.edges);
        const std::size_t known = edges.size();
        for (const auto& [stream, earlier] : byStream) {
            const auto running = std::ranges::upper_bound(earlier, ops[node].start, {},
                                                          [&](Index op) { return ops[op].end; });
            if (!task.isNode && stream != task.stream && running != earlier.begin())
                edges.push_back({running[-1], WaitKind::Guessed});
        }
        if (edges.size() > known) {
            task.edges = program.edges.add(edges);
            isChanged = true;
        }
        byStream[task.stream].push_back(node);
    }
    return isChanged;
}

} // namespace

bool dropGuessedWaits(const Schedule& schedule, Program& program)
{
    const Trace& trace = schedule.trace;
    bool isChanged = false;
    std::vector<Nanos> returned(trace.threads.size(), -1);
    for (const Index index : indicesOf(trace.calls).all()) {
        const HostCall& call = trace.calls[index];
        Step& step = program.steps[index];
        if (step.name == none)
            continue;
        const Nanos since = std::exchange(returned[call.thread], call.end);
        // A thread's first call cannot have come before the thread was started.
        const bool wasWoken = step.follows != none && !step.followsSurely && since >= 0;
        const bool hasPolled = schedule.calls[index].type == CallType::Poll &&
                               step.awaits != Await::Nothing && step.waitKind == WaitKind::Guessed;
        if (hasPolled) {
            edit::leaveOut(step);
            step.cost = static_cast<float>(call.end - call.start);
        }
        if ((wasWoken || hasPolled) && since >= 0) {
            step.follows = none;
            step.work = static_cast<double>(std::max<Nanos>(0, call.start - since));
            isChanged = true;
        }
    }
    for (Task& task : program.tasks) {
        edit::changeEdges(task, program, [&](std::vector<Edge>& edges) {
            isChanged |=
                std::erase_if(edges, [](Edge edge) { return edge.kind == WaitKind::Guessed; }) > 0;
        });
    }
    return isChanged;
}

bool addPossibleWaits(const Schedule& schedule, Program& program)
{
    bool isChanged = false;
    for (const Index index : indicesOf(schedule.calls).all()) {
        const CallFacts& facts = schedule.calls[index];
        Step& step = program.steps[index];
        if (facts.type == CallType::GraphLaunch) {
            isChanged |= addPossibleEdges(schedule, index, program);
        } else if (facts.mayHaveWaited) {
            step.action = Action::Sync;
            step.awaits = facts.waitsFor != none ? Await::Event : Await::Stream;
            step.stream = facts.stream;
            step.waitsFor = facts.waitsFor;
            isChanged = true;
        }
    }
    return isChanged;
}

} // namespace core
