#include "core/lift/LiftTasks.h"

#include "core/base/Parallel.h"
#include "core/engine/HandOver.h"

#include <numeric>
#include <set>

namespace core {
namespace {

/// Finds the hardware queue of each task. That is its channel, where the trace has channels. Else
/// each stream has a queue to itself, unless the timing shows that it shared one.
class QueueFinder {
public:
    QueueFinder(const Schedule& schedule, Program& program)
        : m_schedule(schedule),
          m_trace(schedule.trace),
          m_program(program),
          m_sharesWith(m_trace.streams.size()),
          m_copiesInOrder(schedule.gpus.size())
    {
        std::iota(m_sharesWith.begin(), m_sharesWith.end(), 0);
    }

    void assign()
    {
        for (Index op = 0; op < m_trace.operations.size(); ++op)
            survey(op);
        // The copy engines take the queues in turn, so the numbers keep the channels' order.
        Index count = 0;
        for (auto& [key, channel] : m_channels)
            channel.queue = count++;
        const Index ofStreams = count;
        const Index shared = ofStreams + static_cast<Index>(m_trace.streams.size());
        const Index ofEngines = shared + static_cast<Index>(m_trace.streams.size());
        std::vector<Nanos> lastStarts(ofEngines + m_schedule.gpus.size() * unitsPerGpu);

        for (const Index index : m_schedule.submissions.all()) {
            const Operation& op = m_trace.operations[index];
            Task& task = m_program.tasks[index];
            if (op.channel != none) {
                const Channel& channel = channelOf(op);
                task.queue = channel.queue;
                task.inlined = channel.isForKernels && op.kind == OperationKind::Upload;
            } else if (op.kind == OperationKind::Upload || op.kind == OperationKind::Download) {
                task.queue = m_copiesInOrder[m_schedule.gpuOf[op.stream]]
                                 ? ofEngines + m_schedule.unitOf(op)
                                 : ofStreams + op.stream;
            } else {
                task.queue = shared + leaderOf(op.stream);
            }
            // One that started before those ahead of it cannot have stood behind them.
            if (op.start + m_trace.resolution < lastStarts[task.queue])
                task.queue = ofStreams + op.stream;
            else
                lastStarts[task.queue] = op.start;
        }
    }

private:
    struct Channel {
        Index queue = none;
        bool isForKernels = false;
    };

    Channel& channelOf(const Operation& op)
    {
        return m_channels[{m_schedule.rules.contexts[op.stream], op.channel}];
    }

    Index leaderOf(Index stream)
    {
        while (m_sharesWith[stream] != stream)
            stream = m_sharesWith[stream] = m_sharesWith[m_sharesWith[stream]];
        return stream;
    }

    void survey(Index index)
    {
        const Operation& op = m_trace.operations[index];
        const Wait& wait = m_schedule.waits[index];
        if (op.channel != none) {
            // The kernels' channels have the lowest numbers.
            const bool isLow =
                op.channel < m_program.queues.value_or(m_schedule.hardwareOf(op).queues);
            channelOf(op).isForKernels |=
                op.kind == OperationKind::Upload
                    ? isLow && op.bytes <= 64 * KiB
                    : op.kind == OperationKind::Kernel || op.kind == OperationKind::Memset;
        } else if (wait.hold == Hold::SharedQueue && op.kind == OperationKind::Kernel) {
            const Index leader = leaderOf(m_trace.operations[wait.rival].stream);
            m_sharesWith[leaderOf(op.stream)] = leader;
        } else if (wait.hold == Hold::SharedQueue || wait.hold == Hold::IssueOrder) {
            m_copiesInOrder[m_schedule.gpuOf[op.stream]] = true;
        }
    }

    const Schedule& m_schedule;
    const Trace& m_trace;
    Program& m_program;
    std::map<std::pair<Index, std::uint32_t>, Channel> m_channels; ///< by context and channel
    std::vector<Index> m_sharesWith;   ///< by stream: a union-find forest
    std::vector<bool> m_copiesInOrder; ///< by GPU
};

/// Follows one GPU's operations by start, and adds up the work that each does as if alone.
class WorkMeter {
public:
    WorkMeter(const Schedule& schedule, const Profile& profile, const std::vector<Grid>& grids,
              std::span<Task> tasks)
        : m_trace(schedule.trace), m_profile(profile), m_occupancy(profile, grids), m_tasks(tasks)
    {
    }

    void start(Index index, Nanos time)
    {
        // No GPU runs more at once. The rest keep their measured times, so the cost stays linear.
        constexpr std::size_t mostAtOnce = 160;
        const Operation& op = m_trace.operations[index];
        Task& task = m_tasks[index];
        advanceTo(time);
        task.time = static_cast<double>(op.end - time);
        if (op.end == time || m_load.tasks().size() == mostAtOnce)
            return;
        task.time = 0;
        m_load.add({.task = index,
                    .kind = task.kind,
                    .unit = unitOf(task, m_profile.hardware),
                    .givesWay = givesWay(task, m_profile.hardware),
                    .priority = m_trace.streams[op.stream].priority,
                    .demand = &m_occupancy.demandOf(task)});
    }

    void advanceTo(Nanos time)
    {
        const auto endOf = [&](const Running& one) { return m_trace.operations[one.task].end; };
        while (m_now < time && !m_load.tasks().empty()) {
            Nanos until = time;
            for (const Running& one : m_load.tasks())
                until = std::min(until, endOf(one));
            m_load.shareOut(m_profile, true);
            m_load.removeIf([&](const Running& one) {
                m_tasks[one.task].time += static_cast<double>(until - m_now) * one.speed;
                return endOf(one) == until;
            });
            m_now = until;
        }
        m_now = time;
    }

private:
    const Trace& m_trace;
    const Profile& m_profile;
    Occupancy m_occupancy;
    std::span<Task> m_tasks;
    Load m_load;
    Nanos m_now = std::numeric_limits<Nanos>::min();
};

/// A kernel in a green context can fill only that context's SMs.
void confineToContexts(const Schedule& schedule, Program& program)
{
    if (std::ranges::none_of(program.streams, &Stream::multiprocessors))
        return;
    std::map<std::pair<Index, std::uint32_t>, Index> confined; // by grid and SMs
    for (Task& task : program.tasks) {
        const std::uint32_t own = program.streams[task.stream].multiprocessors;
        if (own == 0 || task.grid == none)
            continue;
        const auto [grid, isNew] = confined.try_emplace({task.grid, own}, program.grids.size());
        if (isNew) {
            const Profile& gpu = schedule.gpus[schedule.gpuOf[task.stream]];
            const double most = own / std::max<double>(gpu.knownMultiprocessors(), own);
            const Demand usual = Occupancy(gpu, schedule.grids).demandOf(task);
            program.grids.push_back(
                {program.grids[task.grid].shape,
                 Demand{std::min(usual.share, most), std::min(usual.waves, most)}});
        }
        task.grid = grid->second;
    }
}

/// Kernels that write the host's memory share the link with uploads, so streams hide little of
/// them. No record shows that, but a workload's settings do.
void noteZeroCopy(const Schedule& schedule, Program& program)
{
    const std::optional<RunInfo>& run = schedule.trace.run;
    if (!run || !run->parameters.values.contains("transfer") ||
        run->parameters.values.at("transfer") != Value("zero-copy-out"))
        return;
    for (const Task& task : program.tasks) {
        if (task.grid == none)
            continue;
        Occupancy occupancy(schedule.gpus[schedule.gpuOf[task.stream]], schedule.grids);
        program.grids[task.grid].demand.emplace(occupancy.demandOf(task)).writesToHost = true;
    }
}

/// No other operation may run at the same time as any of these.
void meterWork(Indices operations, const Schedule& schedule, const std::vector<Profile>& gpus,
               const std::vector<Grid>& grids, std::span<Task> tasks)
{
    const Trace& trace = schedule.trace;
    std::vector<WorkMeter> meters;
    meters.reserve(gpus.size());
    for (const Profile& gpu : gpus)
        meters.emplace_back(schedule, gpu, grids, tasks);
    // Of kernels that start at one instant, the one that was ready first gets the SMs first.
    const auto turnOf = [&](Index op) {
        return std::pair(readyAt(trace, trace.operations[op], schedule.waits[op]), op);
    };
    // Those whose work begins after their start take their turn then.
    std::set<std::pair<Nanos, Index>> early;
    const auto startUntil = [&](Nanos time) {
        for (; !early.empty() && early.begin()->first <= time; early.erase(early.begin())) {
            const auto [start, index] = *early.begin();
            meters[schedule.gpuOf[trace.operations[index].stream]].start(index, start);
        }
    };
    bool hasEarly = false;
    std::vector<Index> together;
    for (Index next = operations.first; next < operations.last; together.clear()) {
        const Nanos start = trace.operations[next].start;
        for (; next < operations.last && trace.operations[next].start == start; ++next)
            together.push_back(next);
        startUntil(start);
        if (together.size() > 1)
            std::ranges::sort(together, {}, turnOf);
        for (const Index index : together) {
            const Operation& op = trace.operations[index];
            if (const Nanos begun = workStart(trace, op, schedule.waits[index]); begun > start)
                hasEarly = early.emplace(begun, index).second;
            else if (!isMigration(trace, op))
                meters[schedule.gpuOf[op.stream]].start(index, start);
        }
    }
    startUntil(std::numeric_limits<Nanos>::max());
    for (WorkMeter& meter : meters)
        meter.advanceTo(std::numeric_limits<Nanos>::max());
    if (!hasEarly && schedule.meetings.empty())
        return;
    for (const Index index : operations.all()) {
        const Operation& op = trace.operations[index];
        Task& task = tasks[index];
        const Nanos begun = workStart(trace, op, schedule.waits[index]);
        if (const Nanos met = trace.operations[schedule.lastToMeet(index)].start; met > begun)
            task.time *= static_cast<double>(op.end - met) / static_cast<double>(op.end - begun);
        if (begun > op.start) {
            task.time = std::max(task.time, 1.0);
            task.overlap = static_cast<float>(static_cast<double>(begun - op.start) / task.time);
        }
    }
}

} // namespace

void liftTasks(const Schedule& schedule, Program& program)
{
    const Trace& trace = schedule.trace;
    program.grids = schedule.grids;
    for (const Index index : indicesOf(schedule.waits).all()) {
        const Wait& wait = schedule.waits[index];
        if (wait.event != none && !trace.flow)
            program.tasks[index].edges = program.edges.add({{wait.event, WaitKind::Guessed}});
        if (const Operation& op = trace.operations[index];
            wait.hold == Hold::FullGpu && op.kind == OperationKind::OtherCopy)
            program.tasks[index].needsSms = schedule.hardwareOf(op).copyEngines > 0;
    }
    for (const auto& [op, list] : schedule.nodes) {
        std::vector<Edge> edges = program.edges.copyOf(program.tasks[op].edges);
        for (const Index awaited : schedule.nodeEdges[list])
            edges.push_back({awaited});
        program.tasks[op].edges = program.edges.add(edges);
        program.tasks[op].isNode = true;
    }
    program.meetings = static_cast<Index>(schedule.meetings.size());
    for (const Index op : indicesOf(schedule.meetingOf).all())
        program.tasks[op].meeting = schedule.meetingOf[op];
    confineToContexts(schedule, program);
    noteZeroCopy(schedule, program);
    Index nodeStream = none; // the driver's thread runs a graph's functions in no stream
    for (const HostFunction& function : schedule.hostFunctions) {
        if (function.isNode && nodeStream == none)
            nodeStream = program.addStream(function.stream, StreamKind::NonBlocking);
        program.tasks.push_back(
            {.time = static_cast<double>(function.end - function.start),
             .stream = function.isNode ? nodeStream : function.stream,
             .name = function.range == none ? none : trace.ranges[function.range].name,
             .kind = TaskKind::HostFunction,
             .hasOwnThread = function.overlaps});
    }
    QueueFinder(schedule, program).assign();
}

void removeSharing(const Schedule& schedule, const std::vector<Profile>& gpus,
                   const std::vector<Grid>& grids, std::span<Task> tasks)
{
    // An instant at which nothing runs parts the work for two threads.
    const std::vector<Operation>& ops = schedule.trace.operations;
    const Index count = indicesOf(ops).size();
    Index middle = 0;
    for (Nanos busyUntil = 0;
         middle < count && (middle < count / 2 || ops[middle].start <= busyUntil);)
        busyUntil = std::max(busyUntil, ops[middle++].end);
    sideBySide(
        count, [&] { meterWork({0, middle}, schedule, gpus, grids, tasks); },
        [&] { meterWork({middle, count}, schedule, gpus, grids, tasks); });
}

} // namespace core
