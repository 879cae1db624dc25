#include "core/workload/RunProfile.h"

#include "core/lift/Lift.h"
#include "core/source/Lowering.h"
#include "core/workload/Experiment.h"

namespace core {
namespace {

KernelRate scaled(KernelRate rate, double factor)
{
    for (const auto& [key, member] : kernelRateFields)
        rate.*member *= member == &KernelRate::knee ? 1 : factor;
    return rate;
}

/// Both Programs submit the same tasks in the same order. False if they turn out not to.
bool matchKernels(const Lowered& typical, const Lifted& measured, const Schedule& schedule,
                  Profile& profile)
{
    struct Times {
        const KernelJob* job = nullptr;
        double typical = 0;
        double measured = 0;
    };
    std::map<std::string, Times> kernels;
    const std::span<const Index> order = schedule.submissions.all();
    if (order.size() != typical.program.tasks.size())
        return false;
    for (std::size_t i = 0; i < order.size(); ++i) {
        const Task& task = typical.program.tasks[i];
        const Task& ran = measured.program.tasks[order[i]];
        if (task.kind != ran.kind)
            return false;
        if (task.kind != TaskKind::Kernel)
            continue;
        Times& times = kernels[typical.jobs[task.grid].rateKey()];
        times = {&typical.jobs[task.grid], times.typical + task.time, times.measured + ran.time};
    }
    for (const auto& [key, times] : kernels)
        profile.kernels[key] = scaled(typicalRate(*times.job, profile),
                                      std::clamp(times.measured / times.typical, 0.01, 100.0));
    return true;
}

} // namespace

std::optional<Profile> profileOfRun(const Trace& trace)
{
    const Workload* known = trace.run ? findWorkload(trace.run->workload) : nullptr;
    if (!trace.run || known == nullptr || trace.operations.empty() || trace.devices.empty())
        return std::nullopt;
    if (trace.models.size() == 1 && !trace.models.begin()->second->kernels.empty())
        return *trace.models.begin()->second;
    const Schedule schedule(trace, {});
    const Lifted lifted = lift(schedule);
    Profile profile = lifted.gpus.front();
    if (!profile.device.rates.measured())
        return std::nullopt;
    const Script script = prepareExperiment(*known, trace.run->requested, profile).run.script;
    const Lowered typical = lower(script, profile);
    return matchKernels(typical, lifted, schedule, profile) ? std::optional(profile) : std::nullopt;
}

} // namespace core
