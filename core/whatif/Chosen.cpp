#include "core/whatif/Chosen.h"

#include "core/program/StepEdits.h"
#include "core/trace/Names.h"
#include "core/whatif/Turns.h"

namespace core {
namespace {

/// `wantsStep` and `wantsTask` take an index.
template <typename WantsStep, typename WantsTask>
Chosen chooseBy(const Program& program, const WantsStep& wantsStep, const WantsTask& wantsTask)
{
    Chosen chosen;
    for (Index step = 0; step < program.steps.size(); ++step) {
        const bool isWanted = wantsStep(step);
        const std::size_t before = chosen.tasks.size();
        for (Index task = program.steps[step].task; task != none; task = program.tasks[task].next) {
            if (isWanted || wantsTask(task))
                chosen.tasks.push_back(task);
        }
        if (isWanted || chosen.tasks.size() > before)
            chosen.steps.push_back(step);
    }
    return chosen;
}

Chosen chooseByName(const std::string& name, const Program& program)
{
    const std::optional<OperationKind> kind = operationNames.find(name);
    std::vector<bool> fits(program.names.size());
    for (std::size_t i = 0; i < fits.size(); ++i)
        fits[i] = program.names[i] == name || shortKernelName(program.names[i]) == name;
    const bool isKernels = std::ranges::count(fits, true) > 0;
    if (!kind && !isKernels) {
        for (std::size_t i = 0; i < fits.size(); ++i)
            fits[i] = program.names[i].find(name) != std::string::npos;
    }
    const auto isNamed = [&](Index index) { return index != none && fits[index]; };
    return chooseBy(
        program, [&](Index step) { return isNamed(program.steps[step].name); },
        [&](Index index) {
            const Task& task = program.tasks[index];
            return isNamed(task.name) || (kind && !isKernels && task.kind == taskKindOf(*kind));
        });
}

Chosen chooseByStream(const Target& target, const Program& program)
{
    const auto isMeant = [&](Index stream) {
        return stream != none && targetOf(program.streams[stream]) == target;
    };
    return chooseBy(
        program,
        [&](Index index) {
            const Step& step = program.steps[index];
            return step.task == none && step.awaits != Await::Device &&
                   isMeant(edit::awaitedStream(step, program));
        },
        [&](Index task) { return isMeant(program.tasks[task].stream); });
}

/// The operation, and the one at its place in each like call.
std::vector<Index> likeOperations(Index op, const Program& original)
{
    const auto isOp = [op](Index task) { return task == op; };
    const Index step = chooseBy(original, [](Index) { return false; }, isOp).steps.at(0);
    std::size_t place = 0;
    for (Index task = original.steps[step].task; task != op; task = original.tasks[task].next)
        ++place;
    std::vector<Index> alike;
    for (const Index other : sameInEveryTurn(original, step)) {
        Index task = original.steps[other].task;
        for (std::size_t i = 0; i < place && task != none; ++i)
            task = original.tasks[task].next;
        if (task != none)
            alike.push_back(task);
    }
    return alike;
}

Chosen chooseByOrigin(const Target& target, const WhatIfBase& base, const Program& program)
{
    const Program& original = base.lifted().program;
    const bool isCall = target.kind == Target::Kind::HostCall;
    const Trace& trace = *base.original();
    if (target.number >= (isCall ? trace.calls.size() : trace.operations.size()))
        return {};
    const std::vector<bool> isMeant =
        edit::marked(!target.everyTurn ? std::vector{target.number}
                     : isCall          ? sameInEveryTurn(original, target.number)
                                       : likeOperations(target.number, original),
                     isCall ? original.steps.size() : original.tasks.size());
    const auto comesFrom = [&](Index origin) { return origin != none && isMeant[origin]; };
    return chooseBy(
        program, [&](Index step) { return isCall && comesFrom(program.origins.calls[step]); },
        [&](Index task) { return !isCall && comesFrom(program.origins.operations[task]); });
}

Chosen chooseAnywhere(const Target& target, const WhatIfBase& base, const Program& program)
{
    switch (target.kind) {
    case Target::Kind::All: break;
    case Target::Kind::Name: return chooseByName(target.name, program);
    case Target::Kind::Stream:
    case Target::Kind::DefaultStream: return chooseByStream(target, program);
    case Target::Kind::Operation:
    case Target::Kind::HostCall: return chooseByOrigin(target, base, program);
    }
    const auto all = [](Index) { return true; };
    return chooseBy(program, all, all);
}

} // namespace

Chosen choose(const Target& target, const Scope& scope, const WhatIfBase& base,
              const Program& program)
{
    Chosen chosen = chooseAnywhere(target, base, program);
    if (scope.isWhole())
        return chosen;
    const Part part = base.partIn(scope);
    const auto isInside = [&](Index task) {
        return part.operations.has(program.origins.operations[task]);
    };
    // A step that an edit has made up has no origin, so it goes by its place.
    Indices steps = standingFor(part.calls, program.origins.calls);
    for (const Index step : chooseBy(program, [](Index) { return false; }, isInside).steps)
        steps = {steps.empty() ? step : std::min(steps.first, step),
                 std::max(steps.last, step + 1)};
    std::vector<bool> isInScope(program.tasks.size());
    std::erase_if(chosen.steps, [&](Index step) {
        bool isKept = steps.has(step) && program.steps[step].task == none;
        for (Index task = program.steps[step].task; task != none; task = program.tasks[task].next) {
            isInScope[task] =
                isInside(task) ||
                (program.tasks[task].kind == TaskKind::HostFunction && steps.has(step));
            isKept |= isInScope[task];
        }
        return !isKept;
    });
    std::erase_if(chosen.tasks, [&](Index task) { return !isInScope[task]; });
    return chosen;
}

Target targetOf(const Stream& stream)
{
    if (stream.kind == StreamKind::Default)
        return {Target::Kind::DefaultStream};
    return {Target::Kind::Stream, {}, stream.number != 0 ? stream.number : stream.key.id};
}

} // namespace core
