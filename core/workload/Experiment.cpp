#include "core/workload/Experiment.h"

#include "core/scenario/Labels.h"
#include "core/workload/Listing.h"
#include "core/workload/ScenarioWorkload.h"

#include <fmt/ranges.h>

#include <algorithm>

namespace core {
namespace {

std::optional<Error> memoryExcess(const Experiment& experiment, const FreeMemory& free)
{
    // The baseline reuses the run's buffers where they are the same.
    const auto& [run, baseline] = experiment;
    std::vector<Buffer> buffers = run.script.memory;
    for (const Buffer& buffer : baseline.script.memory) {
        if (std::ranges::find(buffers, buffer) == buffers.end())
            buffers.push_back(buffer);
    }
    FreeMemory needed{run.code.workAreas + baseline.code.workAreas + run.script.allocated};
    for (const Buffer& buffer : buffers)
        (buffer.location == Location::Device ? needed.gpu : needed.host) += buffer.bytes();
    // The host keeps the baseline's results, and a copy of any result that stays on the GPU.
    for (const Buffer& buffer : run.script.memory)
        needed.host += buffer.resultBytes() * (buffer.location == Location::Device ? 2 : 1);
    const auto shortOf = [](Fault fault, const char* kind, std::int64_t need, std::int64_t have) {
        return Error(fault, fmt::format("This run needs {} of {} memory, and {} is free.",
                                        formatBytes(need), kind, formatBytes(have)));
    };
    if (needed.gpu > free.gpu)
        return shortOf(Fault::GpuMemory, "GPU", needed.gpu, free.gpu);
    if (needed.host > free.host)
        return shortOf(Fault::HostMemory, "host", needed.host, free.host);
    return std::nullopt;
}

/// Of a real kernel, roughly.
double timeOf(const KernelLaunch<std::int64_t>& launch, const Rates& rates)
{
    // A grid too small to fill the GPU takes as long as one of its threads.
    const auto steps =
        static_cast<double>(launch.work.rounds * std::max(launch.work.steps, memoryAccessCost));
    const auto threads = static_cast<double>(launch.blocks * launch.threads);
    return std::max({steps * threads / rates.gpuSteps, steps / rates.threadSteps,
                     static_cast<double>(launch.work.linkBytes) / rates.upload});
}

/// Unrolling has seen to a scenario's calls and its total time.
std::optional<Error> workExcess(const Variant& variant, const Device& device)
{
    const bool drivesDisplay = device.kernelTimeLimit.value_or(false);
    std::size_t calls = 0;
    double longest = 0;
    double total = 0;
    variant.script.forEachCall([&](const Call& call) {
        if (call.holdsSms() && drivesDisplay && call.time > longestKernelWithDisplay)
            variant.code.fail(
                call.where,
                fmt::format("this GPU also drives a display, so kernels are limited to {}.",
                            formatDuration(longestKernelWithDisplay)));
        const double time = call.launch.kernel.empty() ? 0 : timeOf(call.launch, device.rates);
        longest = std::max(longest, time);
        total += time;
        ++calls;
    });

    const auto duration = [](double time) {
        return formatDuration(static_cast<Nanos>(std::min(time, 1e18)));
    };
    if (calls > mostBuiltCalls) {
        return Error(Fault::BadInput,
                     fmt::format("This run would make more than the limit of {} CUDA calls.",
                                 formatCount(mostBuiltCalls)));
    }
    if (drivesDisplay && longest > longestKernelWithDisplay) {
        return Error(Fault::BadInput,
                     fmt::format("One kernel would run for about {}. This GPU also drives a "
                                 "display, so kernels are limited to {}.",
                                 duration(longest), formatDuration(longestKernelWithDisplay)));
    }
    if (total > longestRepetition) {
        return Error(Fault::BadInput,
                     fmt::format("The kernels would run for about {} in each repetition, and the "
                                 "limit is {}.",
                                 duration(total), formatDuration(longestRepetition)));
    }
    return std::nullopt;
}

struct Planner {
    const Workload& workload;
    const Device& device;
    FreeMemory free;
    UnrollOptions options;

    Experiment experiment(const Settings& requested) const
    {
        const Settings plain = workload.baseline.settings(requested);
        Experiment planned{variantOf(workload, requested, device, options), {}};
        planned.baseline =
            plain == requested ? planned.run : variantOf(workload, plain, device, options);
        if (workload.baseline.sharesOneStream)
            planned.baseline.script = inOneStream(std::move(planned.baseline.script));
        return planned;
    }

    std::optional<Error> excess(const Experiment& planned) const
    {
        if (auto error = memoryExcess(planned, free))
            return error;
        if (auto error = workExcess(planned.run, device))
            return error;
        return workExcess(planned.baseline, device);
    }

    /// The largest value below `refused` that passes, if changing this parameter alone can.
    std::optional<std::int64_t> largest(const Settings& requested, const Parameter& parameter,
                                        std::int64_t refused) const
    {
        const auto passes = [&](std::int64_t value) {
            return !excess(experiment(requested.with(parameter.key, value)));
        };
        std::int64_t good = parameter.minimum;
        if (!passes(good))
            return std::nullopt;
        while (refused - good > parameter.multiple) {
            const std::int64_t middle =
                good + (refused - good) / 2 / parameter.multiple * parameter.multiple;
            (passes(middle) ? good : refused) = middle;
        }
        return good;
    }
};

/// Sizes are rounded down and written in full, so that the advice works when typed back in.
std::string advice(const Parameter& parameter, std::int64_t value)
{
    std::string text = parameter.format(value);
    if (parameter.type == ParameterType::Bytes) {
        text = value >= 16 * MiB ? fmt::format("{} MiB", value / MiB) : fmt::format("{} B", value);
    }
    return fmt::format("{} ({}) to {} or less", parameter.label, parameter.key, text);
}

Experiment prepareWith(const Planner& planner, const Settings& requested)
{
    Experiment experiment = planner.experiment(requested);
    const std::optional<Error> excess = planner.excess(experiment);
    if (!excess)
        return experiment;
    if (planner.workload.isScenario())
        throw Error(
            excess->fault(),
            fmt::format("{} Make its largest copies and allocations smaller.", excess->what()));

    std::vector<std::string> ways;
    for (const Parameter& parameter : planner.workload.parameters) {
        if (parameter.type == ParameterType::Choice)
            continue;
        const std::int64_t refused =
            std::min(experiment.run.info.parameters.number(parameter.key), parameter.maximum + 1);
        if (const auto value = planner.largest(requested, parameter, refused))
            ways.push_back(advice(parameter, *value));
    }
    const std::string wayOut = ways.empty()
                                   ? "Lower more than one setting, or close other programs."
                                   : fmt::format("Set {}.", fmt::join(ways, ", or "));
    throw Error(excess->fault(), fmt::format("{} {}", excess->what(), wayOut));
}

/// Only the sizes and the order of the calls matter for matching, so rough costs will do.
Profile roughlyLike(const Trace& trace)
{
    Profile rough = idealProfile();
    if (!trace.devices.empty() && trace.devices.front().rates.measured()) {
        rough.device.rates = trace.devices.front().rates;
        rough.hardware.multiprocessors = hardwareOf(trace.devices.front()).multiprocessors;
    }
    return rough;
}

/// `seen` is null for a trace that has its labels already.
void match(Trace& trace, const Variant& variant, const scenario::Correspondence* seen)
{
    const Profile rough = roughlyLike(trace);
    Lowered lowered = lower(variant.script, rough);
    if (lowered.program.threads.size() > 1)
        play(lowered, rough);
    const std::optional<Bars> bars =
        !variant.code.isText ? scenario::matchInOrder(trace, lowered.program)
        : seen != nullptr    ? scenario::matchMeasured(trace, variant.script, lowered, *seen)
                             : scenario::matchLabelled(trace, variant.script, lowered);
    if (!bars)
        return;
    if (seen != nullptr)
        label(trace, variant, lowered, *bars);
    attachFlow(trace, lowered.program, *bars);
}

} // namespace

Variant variantOf(const Workload& workload, const Settings& requested, const Device& device,
                  const UnrollOptions& options)
{
    Variant made{{workload.id, requested, workload.resolve(requested, device)}};
    made.code = workload.code(made.info.parameters);
    made.script = unroll(made.code, options);
    if (workload.isScenario()) {
        made.info.scenario = scenarioText(workload, requested);
        made.info.title = workload.title;
    }
    return made;
}

Experiment prepareExperiment(const Workload& workload, const Settings& requested,
                             const Device& device, const FreeMemory& free)
{
    return prepareWith({workload, device, free, {device.rates, longestRun}}, requested);
}

Experiment prepareExperiment(const Workload& workload, const Settings& requested,
                             const Profile& profile)
try {
    constexpr std::int64_t plenty = std::numeric_limits<std::int64_t>::max();
    return prepareWith({workload,
                        profile.unedited.value_or(profile.device),
                        {profile.device.memoryBytes.value_or(plenty), plenty},
                        {profile.device.rates}},
                       requested);
} catch (const TextError&) {
    throw;
} catch (const Error& error) {
    refuse("On the " + profile.label() + ": " + error.what());
}

void label(Trace& trace, const Variant& variant, const Lowered& lowered, const Bars& bars)
{
    const std::string& title = variant.info.title;
    if (variant.code.isText)
        scenario::label(trace, variant.code, variant.script, lowered, bars,
                        title.ends_with(".streams") ? title : "");
}

void labelMeasured(Trace& trace, const Variant& variant, const scenario::Correspondence& seen)
{
    match(trace, variant, &seen);
}

void attachFlow(Trace& saved)
try {
    const std::optional<Workload> known = saved.run ? workloadOf(*saved.run) : std::nullopt;
    if (!known || !saved.run || saved.flow || saved.operations.empty())
        return;
    // A scenario's text has the values that it ran with.
    const Settings settings =
        known->isScenario() ? Settings() : known->validated(saved.run->parameters);
    const Device device = roughlyLike(saved).device;
    match(saved, variantOf(*known, settings, device, {device.rates}), nullptr);
} catch (const Error&) {
    // A later release's settings or statements may be unknown to this one.
    saved.flow.reset();
}

void completeRun(Trace& trace, Trace baseline, const Workload& workload, const Variant& run,
                 std::optional<Verdict> verdict)
{
    // The baseline's are the same, or are artefacts of putting all in one stream.
    baseline.warnings.clear();
    baseline.races.clear();
    baseline.flow.reset();
    baseline.scenario = {};
    trace.baseline = std::make_shared<const Trace>(std::move(baseline));
    trace.baselineName = workload.baseline.name;
    attachCode(run.code, run.script, trace);
    // A scenario's data is the same in any order, so passing the check does not clear a race.
    if (trace.run && verdict && (!run.code.isText || !verdict->correct || trace.races.empty()))
        trace.run->verdict = std::move(verdict);
}

} // namespace core
