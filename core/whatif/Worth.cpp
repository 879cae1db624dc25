#include "core/whatif/Worth.h"

#include "core/trace/Names.h"
#include "core/whatif/Apply.h"
#include "core/whatif/Chosen.h"

namespace core {
namespace {

Nanos whole(double time)
{
    return static_cast<Nanos>(std::min(time, 1e18));
}

std::vector<Worth> partsOf(const WhatIfBase& base, const Scope& scope, const Program& program)
{
    const auto halving = [](ChangeKind kind, std::string_view name) {
        return Change{kind, {Target::Kind::Name, std::string(name)}, {}, 0.5};
    };
    std::map<Index, double> byName;
    std::map<TaskKind, double> byKind;
    for (const Index index : choose({}, scope, base, program).tasks) {
        const Task& task = program.tasks[index];
        (task.kind == TaskKind::Kernel ? byName[task.name] : byKind[task.kind]) += task.time;
    }
    // Instances of one template look alike in a list, and are sped up together.
    std::map<std::string, double> kernels;
    for (const auto& [name, time] : byName)
        kernels[name == none ? "kernel" : shortKernelName(program.names[name])] += time;
    std::vector<Worth> parts;
    parts.reserve(kernels.size());
    for (const auto& [name, time] : kernels)
        parts.push_back({printable(name, 80), halving(ChangeKind::KernelTime, name), whole(time)});
    std::ranges::sort(parts, std::greater(), &Worth::time);
    parts.resize(std::min(parts.size(), mostKernelsRanked));

    using enum OperationKind;
    for (const auto& [kind, name] : {std::pair(Upload, "Uploads"),
                                     {Download, "Downloads"},
                                     {OtherCopy, "Other copies"},
                                     {Memset, "Memsets"}}) {
        if (const auto found = byKind.find(taskKindOf(kind)); found != byKind.end())
            parts.push_back(
                {name, halving(ChangeKind::CopyTime, operationNames[kind]), whole(found->second)});
    }
    parts.push_back({"The host's work", {.kind = ChangeKind::HostTime, .factor = 0.5}});
    return parts;
}

/// From the first submission to the last, since work outside those cannot delay the GPU.
double hostWorkOf(const Program& program)
{
    double sum = 0;
    double upToLast = 0;
    bool hasBegun = false;
    for (const Step& step : program.steps) {
        sum += hasBegun ? step.work : 0;
        hasBegun |= step.task != none;
        upToLast = step.task != none ? sum : upToLast;
    }
    return upToLast;
}

} // namespace

std::vector<Worth> rankWorth(const WhatIfBase& base, const std::vector<Change>& changes,
                             const Progress& progress, const Scope& scope)
{
    const Edited now = editedWith(changes, base, progress);
    const Nanos span = simulatedSpan(now, progress);
    std::vector<Worth> parts = partsOf(base, scope, now.model.program);
    Edited faster;
    for (double done = 0; Worth & part : parts) {
        progress.report(done++ / static_cast<double>(parts.size()), "Ranking");
        faster = now;
        part.change.scope = scope;
        applyChange(part.change, base, faster, progress);
        part.gain = span - simulatedSpan(faster, progress);
        if (part.change.kind == ChangeKind::HostTime)
            part.time =
                whole(2 * (hostWorkOf(now.model.program) - hostWorkOf(faster.model.program)));
    }
    std::ranges::sort(parts, {}, [](const Worth& one) { return std::pair(-one.gain, -one.time); });
    return parts;
}

std::string describeWorth(const Worth& part)
{
    return part.gain > part.time / 200 ? formatDuration(part.gain) : "nothing";
}

} // namespace core
