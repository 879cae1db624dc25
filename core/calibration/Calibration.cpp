#include "core/calibration/Calibration.h"

#include "core/base/Error.h"
#include "core/calibration/LeastSquares.h"
#include "core/engine/CopyTime.h"
#include "core/engine/Simulator.h"
#include "core/source/Lowering.h"
#include "core/trace/Activity.h"
#include "core/workload/Workload.h"

#include <cmath>
#include <numeric>

namespace core {
namespace {

using enum OperationKind;

struct Observation {
    const Trace& trace;
    const RunInfo& run;
    Script script;
    Activity activity;
};
using Observations = std::vector<Observation>;

double medianOf(std::vector<double> values)
{
    std::ranges::sort(values);
    return (values[values.size() / 2] + values[(values.size() - 1) / 2]) / 2;
}

class CurveSamples {
public:
    void add(double bytes, double nanos) { m_times[bytes].push_back(std::max(nanos, 1.0)); }

    Curve curve() const
    {
        Curve made;
        for (const auto& [bytes, times] : m_times) {
            const double least = made.points.empty() ? 0 : made.points.back().nanos;
            made.points.push_back({bytes, std::max(medianOf(times), least)});
        }
        return made;
    }

private:
    std::map<double, std::vector<double>> m_times;
};

bool isCopyProbe(const Observation& seen, const char* memory, std::int64_t streams)
{
    const Settings& settings = seen.run.parameters;
    return seen.run.workload == "copies" && settings.is("memory", memory) &&
           settings.number("streams") == streams && std::ssize(seen.script.streams) == streams + 1;
}

void readPinnedCurves(const Observations& all, Link& link)
{
    CurveSamples up;
    CurveSamples down;
    CurveSamples both;
    for (const Observation& seen : all) {
        const auto& operations = seen.trace.operations;
        if (isCopyProbe(seen, "pinned", 2) && seen.run.parameters.is("direction", "opposite")) {
            both.add(static_cast<double>(2 * operations.at(0).bytes),
                     2 * static_cast<double>(seen.activity.span.length()) /
                         static_cast<double>(operations.size()));
        }
        // The link's speed differs from one allocation to the next, so every large copy that ran
        // alone has a say, at the nearest size of the curve.
        const bool probesCurve = isCopyProbe(seen, "pinned", 1);
        for (const OperationKind kind : {Upload, Download}) {
            std::vector<double> times;
            double bytes = 0;
            for (const Operation& op : operations) {
                if (op.kind == kind &&
                    (op.source == MemoryKind::Pinned || op.target == MemoryKind::Pinned)) {
                    times.push_back(static_cast<double>(op.end - op.start));
                    bytes = static_cast<double>(op.bytes);
                }
            }
            const bool isLongAndAlone = seen.activity.streams == 1 && bytes >= MiB;
            if (times.empty() || (!probesCurve && !isLongAndAlone))
                continue;
            const double size = bytes < MiB ? bytes : std::pow(4, std::round(std::log2(bytes) / 2));
            (kind == Upload ? up : down).add(size, medianOf(times) * size / bytes);
        }
    }
    link.upload = up.curve();
    link.download = down.curve();
    link.bothWays = both.curve();
}

void readPageableCurves(const Observations& all, Link& link)
{
    constexpr double outweighsTheCall = 512 * KiB;
    const Costs typical;
    std::array<CurveSamples, 2> calls;
    std::array<CurveSamples, 2> staging;
    for (const Observation& seen : all) {
        if (!isCopyProbe(seen, "pageable", 1))
            continue;
        for (const Operation& op : seen.trace.operations) {
            const HostCall& call = seen.trace.calls.at(op.call);
            const auto bytes = static_cast<double>(op.bytes);
            const auto held = static_cast<double>(call.end - call.start);
            const bool up = op.kind == Upload;
            calls[up ? 0 : 1].add(bytes, held);
            if (bytes < outweighsTheCall)
                continue;
            const double piece =
                (up ? link.upload : link.download).timeFor(std::min(bytes, stagingPiece));
            const double rest =
                typical.copyCall + typical.stageOutCall +
                (up && bytes <= stagingPiece ? 0 : piece + typical.submission + typical.wake);
            const auto copies = static_cast<double>(seen.trace.operations.size());
            staging[up ? 0 : 1].add(bytes * copies, std::max(held - rest, held / 10) * copies);
        }
    }
    link.pageableUpload = calls[0].curve();
    link.pageableDownload = calls[1].curve();
    link.stagingIn = staging[0].curve();
    link.stagingOut = staging[1].curve();
}

/// All the time that large copies took beyond their time alone is put down to the overlap.
void readSharing(const Observations& all, Link& link)
{
    double overlap = 0;
    std::array<double, 2> lost{};
    for (const Observation& seen : all) {
        const Operation& first = seen.trace.operations.at(0);
        if (first.bytes < MiB || first.source != MemoryKind::Pinned ||
            seen.activity.bothDirections == 0)
            continue;
        overlap += static_cast<double>(seen.activity.bothDirections);
        for (const Operation& op : seen.trace.operations) {
            if (op.kind == Upload || op.kind == Download)
                lost[op.kind == Upload ? 0 : 1] += static_cast<double>(op.end - op.start) -
                                                   (op.kind == Upload ? link.upload : link.download)
                                                       .timeFor(static_cast<double>(op.bytes));
        }
    }
    if (overlap > 0) {
        link.uploadBeside = std::clamp(1 - lost[0] / overlap, 0.05, 1.0);
        link.downloadBeside = std::clamp(1 - lost[1] / overlap, 0.05, 1.0);
    }
}

template <typename Owner, std::size_t Count, typename ErrorsOf>
Owner fitFields(const Owner& typical, const std::array<Fitted<Owner>, Count>& fields, double pull,
                int steps, const ErrorsOf& errorsOf)
{
    const auto ownerOf = [&](const std::vector<double>& values) {
        Owner made;
        for (std::size_t i = 0; i < Count; ++i)
            made.*fields[i].second = values[i];
        return made;
    };
    std::vector<double> values(Count);
    std::ranges::transform(fields, values.begin(),
                           [&](const auto& field) { return typical.*field.second; });
    return ownerOf(fitValues(values, pull, steps, [&](const std::vector<double>& tried) {
        return errorsOf(ownerOf(tried));
    }));
}

void fitKernels(const Observations& all, Profile& profile)
{
    struct Sample {
        KernelJob job;
        std::vector<double> times;
    };
    std::map<std::string, std::vector<Sample>> samples;
    for (const Observation& seen : all) {
        // In one stream, kernels run alone and in the order of their calls.
        const Lowered lowered = lower(seen.script, profile);
        const Program& program = lowered.program;
        const std::vector<KernelJob>& jobs = lowered.jobs;
        if (seen.activity.streams != 1 || program.tasks.size() != seen.trace.operations.size())
            continue;
        std::map<std::string, Sample> own;
        for (std::size_t i = 0; const Task& task : program.tasks) {
            const Operation& op = seen.trace.operations[i++];
            if (task.kind == TaskKind::Kernel)
                own.try_emplace(jobs[task.grid].rateKey(), Sample{jobs[task.grid], {}})
                    .first->second.times.push_back(static_cast<double>(op.end - op.start));
        }
        for (const auto& [key, sample] : own)
            samples[key].push_back({sample.job, {medianOf(sample.times)}});
    }
    for (const auto& [key, found] : samples) {
        const auto errorsOf = [&, &list = found](const KernelRate& rate) {
            std::vector<double> errors(list.size());
            std::ranges::transform(list, errors.begin(), [&](const Sample& sample) {
                return std::log(estimateKernel(sample.job, rate, profile.hardware).time /
                                sample.times[0]);
            });
            return errors;
        };
        // A kernel that scatters its accesses is too far from the typical one to be found from it.
        const KernelRate typical = typicalRate(found[0].job, profile);
        KernelRate scattered = typical;
        scattered.smItem *= 8;
        const auto misfit = [&](const KernelRate& rate) {
            const std::vector<double> errors = errorsOf(rate);
            return std::inner_product(errors.begin(), errors.end(), errors.begin(), 0.0);
        };
        const KernelRate first = fitFields(typical, kernelRateFields, 0.01, 40, errorsOf);
        const KernelRate second = fitFields(scattered, kernelRateFields, 0.01, 40, errorsOf);
        profile.kernels[key] = misfit(second) + 0.01 < misfit(first) ? second : first;
    }
}

/// The host absorbs a short burst of partial cache lines, and takes a steady flow of them more
/// slowly. So a probe whose zero-copy kernels keep the link busy has the last word on their rate.
void fitBusyLink(const Observations& all, Profile& profile)
{
    for (const Observation& seen : all) {
        if (seen.activity.streams == 1)
            continue;
        const std::vector<KernelJob> jobs = lower(seen.script, profile).jobs;
        if (jobs.empty() || jobs.back().link == LinkUse::None)
            continue;
        const auto rate = profile.kernels.find(jobs.back().rateKey());
        if (rate == profile.kernels.end())
            continue;
        const auto errorsOf = [&](const std::vector<double>& values) {
            Profile tried = profile;
            tried.kernels[rate->first].memoryItem = values[0];
            return std::vector{std::log(simulate(lower(seen.script, tried).program, tried).span /
                                        static_cast<double>(seen.activity.span.length()))};
        };
        rate->second.memoryItem = fitValues({rate->second.memoryItem}, 0.01, 8, errorsOf)[0];
    }
}

struct EventTime {
    double predicted = 0;
    Nanos measured = 0;
};

/// The host's time in event calls, each until the next call. It is too small a part of any run for
/// the run's own time to tell it well. Nothing, unless the trace has one call for each step.
EventTime timeInEvents(const Program& program, const Timeline& timeline, const Trace& trace)
{
    EventTime time;
    if (trace.calls.size() != program.steps.size())
        return time;
    for (std::size_t i = 0; i + 1 < program.steps.size(); ++i) {
        const Action action = program.steps[i].action;
        if (action == Action::RecordEvent || action == Action::WaitEvent) {
            time.predicted += timeline.steps[i + 1].start - timeline.steps[i].start;
            time.measured += trace.calls[i + 1].start - trace.calls[i].start;
        }
    }
    return time;
}

Costs fitCosts(const Observations& all, const std::vector<Program>& programs,
               const Profile& profile, const Costs& typical, bool traced)
{
    return fitFields(typical, costFields, 0.04, 5, [&](const Costs& costs) {
        Profile tried = profile;
        tried.traced = costs;
        std::vector<double> errors;
        for (std::size_t i = 0; i < all.size(); ++i) {
            const Timeline timeline = simulate(programs[i], tried);
            const auto compare = [&](double predicted, Nanos measured) {
                errors.push_back(
                    std::log(predicted / static_cast<double>(std::max<Nanos>(measured, 1))));
            };
            compare(timeline.byEvents(costs), traced ? all[i].run.traced : all[i].run.untraced);
            if (!traced)
                continue;
            compare(timeline.span, all[i].activity.span.length());
            if (const EventTime events = timeInEvents(programs[i], timeline, all[i].trace);
                events.measured > 0)
                compare(events.predicted, events.measured);
        }
        return errors;
    });
}

} // namespace

Profile fitProfile(const Device& device, const std::vector<Trace>& probes)
{
    Profile profile{.basis = Basis::Measured,
                    .note = "Calibrated on this GPU and its host.",
                    .device = device,
                    .hardware = hardwareOf(device)};
    Observations all;
    for (const Trace& trace : probes) {
        if (!trace.run || trace.operations.empty())
            throw Error(Fault::Cuda, "A calibration run left no trace. Calibrate again.");
        Script script = unroll(workload(trace.run->workload).code(trace.run->parameters));
        if (std::ranges::count_if(trace.streams,
                                  [](const Stream& one) { return one.number != 0; }) == 1 &&
            script.streams.size() > 2)
            script = inOneStream(std::move(script));
        all.push_back({trace, *trace.run, std::move(script), analyse(trace).at(0)});
        for (const auto& [name, value] : trace.environment) {
            if (name == "CUDA_DEVICE_MAX_CONNECTIONS")
                profile.hardware.queues =
                    std::clamp<std::int64_t>(parseCount(value).value_or(8), 1, 32);
        }
    }
    for (std::size_t i = 0; i + 1 < all.size(); ++i) {
        if (!probes[i].title.empty())
            profile.pairs.emplace_back(
                probes[i].title, static_cast<double>(all[i + 1].run.untraced) /
                                     static_cast<double>(std::max<Nanos>(all[i].run.untraced, 1)));
    }
    readPinnedCurves(all, profile.link);
    readPageableCurves(all, profile.link);
    readSharing(all, profile.link);
    fitKernels(all, profile);
    fitBusyLink(all, profile);

    std::vector<Program> programs;
    for (const Observation& seen : all)
        programs.push_back(lower(seen.script, profile).program);
    profile.traced = fitCosts(all, programs, profile, {}, true);
    profile.untraced = fitCosts(all, programs, profile, profile.traced, false);
    return profile;
}

} // namespace core
