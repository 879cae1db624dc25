#include "core/lift/TraceProfile.h"

#include "core/engine/HandOver.h"

namespace core {
namespace {

/// By GPU, whether it was seen to copy both ways at once.
std::vector<bool> copiesBothWays(const Trace& trace, const std::vector<Index>& gpuOf)
{
    std::vector<bool> seen(gpuOf.size());
    std::vector<std::array<Nanos, 2>> busyUntil(gpuOf.size());
    for (const Operation& op : trace.operations) {
        if (!crossesLink(op) || isMigration(trace, op))
            continue;
        auto& until = busyUntil[gpuOf[op.stream]];
        if (std::min(until[1 - directionOf(op)], op.end) > op.start + longestHandOver)
            seen[gpuOf[op.stream]] = true;
        until[directionOf(op)] = std::max(until[directionOf(op)], op.end);
    }
    return seen;
}

/// Samples of one cost. They are thinned out as they come, so that a median stays cheap.
class Samples {
public:
    void add(Nanos value)
    {
        constexpr std::size_t most = 4096;
        m_sum += static_cast<double>(value);
        if (m_count++ % m_stride != 0)
            return;
        m_kept.push_back(value);
        if (m_kept.size() < most)
            return;
        for (std::size_t i = 0; i < most / 2; ++i)
            m_kept[i] = m_kept[2 * i];
        m_kept.resize(most / 2);
        m_stride *= 2;
    }

    /// Each leaves the cost as it is if there was no sample.
    void giveMedian(double& cost)
    {
        if (m_kept.empty())
            return;
        const auto middle = m_kept.begin() + std::ssize(m_kept) / 2;
        std::ranges::nth_element(m_kept, middle);
        cost = std::clamp(static_cast<double>(*middle), 0.0, static_cast<double>(hostPause));
    }
    void giveMean(double& cost) const
    {
        if (m_count > 0)
            cost = std::clamp(m_sum / static_cast<double>(m_count), 0.0,
                              static_cast<double>(hostPause));
    }

private:
    std::vector<Nanos> m_kept;
    std::size_t m_count = 0;
    std::size_t m_stride = 1;
    double m_sum = 0;
};

/// Visits all indices below `count`, or else a quarter to half a million, in runs from all over
/// them.
template <typename Visit>
void forEnough(std::size_t count, const Visit& visit)
{
    constexpr std::size_t run = 1024;
    const std::size_t stride = run * std::max<std::size_t>(1, count >> 18U);
    for (std::size_t first = 0; first < count; first += stride) {
        for (std::size_t index = first; index < std::min(first + run, count); ++index)
            visit(static_cast<Index>(index));
    }
}

void readCallCosts(const Schedule& schedule, Costs& costs)
{
    const Trace& trace = schedule.trace;
    Samples launches;
    Samples copies;
    Samples wakes;
    forEnough(trace.calls.size(), [&](Index index) {
        const HostCall& call = trace.calls[index];
        const CallFacts& facts = schedule.calls[index];
        const Nanos length = call.end - call.start;
        if (facts.awaited != none && !facts.awaitsFirst) {
            const Nanos ended = trace.operations[facts.awaited].end;
            if (ended > call.start && call.end - ended < longestHandOver)
                wakes.add(call.end - ended);
        } else if (facts.submitted != none && length < slowCall) {
            if (facts.type == CallType::Launch)
                launches.add(length);
            else if (facts.type == CallType::AsyncCopy &&
                     !isPageable(trace.operations[facts.submitted]))
                copies.add(length);
        }
    });
    launches.giveMedian(costs.launchCall);
    copies.giveMedian(costs.copyCall);
    wakes.giveMedian(costs.wake);
}

void readSubmission(const Schedule& schedule, Costs& costs)
{
    const Trace& trace = schedule.trace;
    Samples samples;
    forEnough(trace.operations.size(), [&](Index index) {
        const Operation& op = trace.operations[index];
        const Wait& wait = schedule.waits[index];
        if (wait.hold == Hold::Host && op.call != none && !wait.inBlockingCall &&
            schedule.calls[op.call].submitted == index)
            samples.add(op.start - trace.calls[op.call].end);
    });
    samples.giveMedian(costs.submission);
}

/// A chain of many short operations is as long as the sum of its gaps, so these are means.
void readGaps(const Schedule& schedule, const std::vector<Task>& tasks, Costs& costs)
{
    constexpr std::array gaps{&Costs::kernelGap,   &Costs::graphGap,  &Costs::copyGap,
                              &Costs::toKernelGap, &Costs::toCopyGap, &Costs::briefGap,
                              &Costs::crossingGap, &Costs::memsetGap};
    const Trace& trace = schedule.trace;
    const auto routeAt = [&](Index op) { return routeOf(tasks[op].kind, tasks[op].inlined); };
    std::array<Samples, gaps.size()> samples;
    forEnough(trace.operations.size(), [&](Index index) {
        const Operation& op = trace.operations[index];
        const Wait& wait = schedule.waits[index];
        const bool atEngine = wait.hold == Hold::CopyEngine;
        if (wait.hold > Hold::CopyEngine || (!atEngine && wait.after == none) ||
            workStart(trace, op, wait) > op.start)
            return;
        const Operation& earlier = trace.operations[atEngine ? wait.rival : wait.after];
        const bool inGraph =
            op.call != none && schedule.calls[op.call].type == CallType::GraphLaunch;
        // An operation that had only just arrived may have been waiting for that instead.
        if (op.start - earlier.end > longestHandOver + trace.resolution ||
            (op.call != none && op.call != earlier.call &&
             static_cast<double>(earlier.end - submittedAt(trace, op, wait).value_or(0)) <
                 costs.submission))
            return;
        // Likewise one whose dependency had only just ended.
        if (atEngine && earlier.end - readyAt(trace, op, wait) < 2 * usualCall)
            return;
        double Costs::* gap = &Costs::copyGap;
        if (!atEngine)
            gap = HandOver{.from = routeAt(wait.after),
                           .to = routeAt(index),
                           .earlierTime = static_cast<double>(earlier.end - earlier.start),
                           .sameStream = earlier.stream == op.stream,
                           .toMemset = op.kind == OperationKind::Memset,
                           .inGraph = inGraph}
                      .gap();
        samples[static_cast<std::size_t>(std::ranges::find(gaps, gap) - gaps.begin())].add(
            std::max<Nanos>(0, op.start - earlier.end));
    });
    for (std::size_t i = 0; i < gaps.size(); ++i)
        samples[i].giveMean(costs.*gaps[i]);
}

} // namespace

std::vector<Profile> readHardware(const Trace& trace, const std::vector<Index>& gpuOf)
{
    const std::vector<bool> bothWays = copiesBothWays(trace, gpuOf);
    std::vector<Profile> gpus;
    for (Index stream = 0; stream < trace.streams.size(); ++stream) {
        if (gpuOf[stream] < gpus.size())
            continue;
        const Device device = trace.device(trace.streams[stream].key.device);
        if (const auto model = trace.models.find(device.index); model != trace.models.end()) {
            gpus.push_back(*model->second);
            continue;
        }
        Hardware hardware = hardwareOf(device);
        hardware.multiprocessors = std::min(hardware.multiprocessors, mostMultiprocessors);
        hardware.threadsPerMultiprocessor =
            std::clamp<std::int64_t>(hardware.threadsPerMultiprocessor, 32, 65'536);
        hardware.copyEngines = device.copyEngines == 1 && !bothWays[gpuOf[stream]] ? 1 : 2;
        // A prediction of format 1.0 has no profile, and names queues only if it had Hyper-Q.
        if (trace.origin == Origin::Predicted)
            hardware.queueing =
                trace.operations.front().channel == none ? Queueing::InOrder : Queueing::HyperQ;
        gpus.push_back(
            {.basis = trace.origin == Origin::Predicted ? Basis::Estimate : Basis::Measured,
             .note = "Inferred from a trace.",
             .device = device,
             .hardware = hardware});
    }
    return gpus;
}

Costs readCosts(const Schedule& schedule, const std::vector<Task>& tasks)
{
    // The trace's own figures already hold these extras.
    Costs costs;
    costs.sustained = costs.crowding = costs.firstLaunch = costs.firstUse = costs.fenceCall =
        costs.engineSwitch = costs.crowdingGap = costs.coldGraphNode = 0;
    if (schedule.trace.calls.empty())
        costs.submission = costs.wake = 0;
    readCallCosts(schedule, costs);
    readSubmission(schedule, costs);
    readGaps(schedule, tasks, costs);
    return costs;
}

} // namespace core
