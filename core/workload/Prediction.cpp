#include "core/workload/Prediction.h"

#include "core/trace/TraceBuilder.h"
#include "core/workload/Limits.h"
#include "core/workload/Listing.h"
#include "core/workload/Simulator.h"

#include <cmath>

namespace core {
namespace {

Experiment prepare(const Workload& workload, const Settings& requested, const Profile& profile)
{
    constexpr std::int64_t plenty = std::numeric_limits<std::int64_t>::max();
    try {
        return prepareExperiment(workload, requested, profile.unedited.value_or(profile.device),
                                 {profile.device.memoryBytes.value_or(plenty), plenty});
    } catch (const Error& error) {
        refuse("On the " + profile.label() + ": " + error.what());
    }
}

class TraceMaker {
public:
    TraceMaker(const Plan& plan, const Profile& profile)
        : m_plan(plan),
          m_profile(profile),
          m_program(compile(plan, profile)),
          m_playout(simulate(m_program, profile.link, profile.traced))
    {
    }

    Trace make(RunInfo run) &&
    {
        Trace& trace = m_builder.trace();
        trace.origin = Origin::Predicted;
        trace.devices = {m_profile.device};
        trace.devices[0].index = 0;
        trace.devices[0].name = m_profile.label();
        run.traced = std::llround(m_playout.byEvents(m_profile.traced));
        run.untraced = std::llround(
            simulate(m_program, m_profile.link, m_profile.untraced).byEvents(m_profile.untraced));
        trace.run = std::move(run);
        if (!m_plan.options.connections.empty())
            trace.environment.push_back(
                {"CUDA_DEVICE_MAX_CONNECTIONS", m_plan.options.connections});

        m_builder.describe(Stream{keyOf(0), StreamKind::Default});
        for (Index number = 1; number <= m_plan.streams; ++number) {
            const bool urgent = m_plan.options.lastStreamUrgent && number == m_plan.streams;
            m_builder.describe(Stream{keyOf(number),
                                      m_plan.options.nonBlockingStreams ? StreamKind::NonBlocking
                                                                        : StreamKind::Blocking,
                                      urgent ? -1 : 0, number});
        }
        m_builder.thread({process, 1});
        for (Index step = 0; step < m_program.steps.size(); ++step)
            addCall(step);
        for (Index task = 0; task < m_program.tasks.size(); ++task)
            addOperation(task);
        return std::move(m_builder).finish();
    }

private:
    static constexpr std::uint32_t process = 1;
    static StreamKey keyOf(Index stream) { return {process, 0, 1, stream}; }

    void addCall(Index index)
    {
        const Step& step = m_program.steps[index];
        const auto [start, end] = m_playout.steps[index];
        // A trace shows the launches that cuFFT makes, and not the call to cuFFT.
        const Index name =
            m_builder.name(step.api == Api::RunFft ? "cuLaunchKernel" : apiNames[step.api]);
        m_builder.add(HostCall{std::llround(start), std::llround(end), name, 0, index + 1});
        const SyncKind kind = step.api == Api::RecordEvent  ? SyncKind::EventRecord
                              : step.api == Api::WaitEvent  ? SyncKind::StreamWait
                              : step.api == Api::SyncStream ? SyncKind::StreamSync
                              : step.api == Api::SyncDevice ? SyncKind::DeviceSync
                                                            : SyncKind::Unknown;
        if (kind != SyncKind::Unknown)
            m_builder.add(Sync{kind, process, index + 1,
                               kind == SyncKind::DeviceSync ? none : step.stream, none,
                               step.event});
    }

    void addOperation(Index index)
    {
        const Task& task = m_program.tasks[index];
        Operation op{.start = std::llround(m_playout.tasks[index].start),
                     .end = std::llround(m_playout.tasks[index].end),
                     .bytes = task.bytes,
                     .stream = task.stream,
                     .correlation = task.step + 1,
                     .kind = task.kind};
        if (m_program.hardware.queueing == Queueing::HyperQ)
            op.channel = m_playout.queues[index];
        const MemoryKind host = task.pageable ? MemoryKind::Pageable : MemoryKind::Pinned;
        if (task.kind == OperationKind::Kernel) {
            op.name = m_builder.name(task.job.name);
            op.shape = m_builder.shape({{static_cast<std::uint32_t>(task.job.blocks), 1, 1},
                                        {static_cast<std::uint32_t>(task.job.threads), 1, 1}});
        } else {
            op.source = task.kind == OperationKind::Upload ? host : MemoryKind::Device;
            op.target = task.kind == OperationKind::Download ? host : MemoryKind::Device;
        }
        m_builder.add(op);
    }

    const Plan& m_plan;
    const Profile& m_profile;
    Program m_program;
    Playout m_playout;
    TraceBuilder m_builder{TraceBuilder::Zero::IsATime};
};

} // namespace

Trace predict(const Workload& workload, const Settings& requested, const Profile& profile,
              const Progress& progress)
{
    const Experiment experiment = prepare(workload, requested, profile);
    progress.report(0.2, "Predicting");
    Trace trace =
        TraceMaker(experiment.plan, profile).make({workload.id, requested, experiment.settings});
    progress.report(0.6, "Predicting");
    trace.baseline =
        std::make_shared<const Trace>(TraceMaker(experiment.baseline, profile)
                                          .make({workload.id, workload.baseline.settings(requested),
                                                 experiment.baselineSettings}));
    trace.baselineName = workload.baseline.name;
    if (workload.races(experiment.settings)) {
        trace.warnings.emplace_back("Nothing makes these streams wait for the data that they use, "
                                    "so a real run's result would be wrong, however fast.");
    }
    attachCode(experiment.plan, trace);
    addMetrics(workload, trace);
    return trace;
}

Forecast forecast(const Workload& workload, const Settings& requested, const Profile& profile)
{
    const Experiment experiment = prepare(workload, requested, profile);
    const Program program = compile(experiment.plan, profile);
    return {
        std::llround(simulate(program, profile.link, profile.traced).span()),
        std::llround(simulate(program, profile.link, profile.untraced).byEvents(profile.untraced)),
        static_cast<Nanos>(floorOf(program, profile.link)),
    };
}

} // namespace core
