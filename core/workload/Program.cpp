#include "core/workload/Program.h"

#include <numeric>
#include <utility>

namespace core {
namespace {

/// Smaller allocations share the driver's blocks, and need no new pages while one has room.
constexpr std::int64_t smallAllocation = MiB;

class Compiler {
public:
    Compiler(const Plan& plan, const Profile& profile)
        : m_plan(plan),
          m_profile(profile),
          m_program{profile.hardware, plan.streams},
          m_streams(static_cast<std::size_t>(plan.streams) + 1)
    {
        if (!plan.options.connections.empty())
            m_program.hardware.queues = std::stoi(plan.options.connections);
        for (const Buffer& buffer : plan.buffers) {
            if (buffer.location == Location::Pageable)
                m_pageableBytes += static_cast<double>(buffer.bytes());
            m_hasSharedBlock |=
                buffer.location == Location::Device && buffer.bytes() <= smallAllocation;
        }
    }

    Program finish() &&
    {
        forEachCall(m_plan, m_plan.setup, [this](const Call& call) { return setUp(call); });
        forEachCall(m_plan, m_plan.body, [this](const Call& call) { return add(call); });
        std::ranges::sort(m_program.edges, {}, &Edge::from);
        m_program.firstEdges.assign(m_program.tasks.size() + 1, 0);
        for (const Edge& edge : m_program.edges) {
            ++m_program.firstEdges[edge.from + 1];
            ++m_program.tasks[edge.to].dependencies;
        }
        std::partial_sum(m_program.firstEdges.begin(), m_program.firstEdges.end(),
                         m_program.firstEdges.begin());
        return std::move(m_program);
    }

private:
    struct StreamState {
        Index last = none;
        std::vector<Index> awaited; ///< by events, for its next task
        bool used = false;
    };
    struct EventState {
        std::vector<Index> tasks;
        std::int64_t record = 0;
    };

    bool setUp(const Call& call)
    {
        if (call.api == Api::PlanFft)
            m_fftLengths[call.handle] = call.numbers.at(0);
        else if (call.api == Api::EndCapture)
            m_graphs[call.handle] = std::exchange(m_captured, {});
        else if (call.api != Api::BeginCapture)
            m_captured.push_back(call);
        return true;
    }

    bool add(const Call& call)
    {
        Step step{.api = call.api,
                  .stream = call.stream ? static_cast<Index>(*call.stream) + 1 : 0,
                  .firstTask = static_cast<Index>(m_program.tasks.size())};
        StreamState& stream = m_streams[step.stream];
        switch (call.api) {
        case Api::RecordEvent: {
            EventState& event = m_events[call.handle] = {stream.awaited, step.event = ++m_records};
            if (stream.last != none)
                event.tasks.push_back(stream.last);
            break;
        }
        case Api::WaitEvent:
            step.event = m_events[call.handle].record;
            std::ranges::copy(m_events[call.handle].tasks, std::back_inserter(stream.awaited));
            break;
        case Api::SyncStream:
            step.awaited = stream.last;
            // A blocking stream also waits for the default stream's earlier work.
            if (const Index fence = m_streams[0].last;
                fence != none && !m_plan.options.nonBlockingStreams)
                step.awaited = stream.last == none ? fence : std::max(fence, stream.last);
            step.blocking = Blocking::OnTask;
            break;
        case Api::SyncDevice: step.blocking = Blocking::OnAll; break;
        case Api::Allocate:
            step.maps = m_mapped = call.count > smallAllocation || !m_hasSharedBlock;
            break;
        case Api::Free:
            step.maps = m_mapped;
            step.blocking = Blocking::Drain;
            break;
        case Api::LaunchGraph:
            for (const Call& node : m_graphs.at(call.handle))
                addWork(node, step);
            break;
        default: addWork(call, step);
        }
        step.tasks = static_cast<Index>(m_program.tasks.size()) - step.firstTask;
        step.firstUse = step.tasks > 0 && !std::exchange(stream.used, true);
        m_program.steps.push_back(step);
        return true;
    }

    void addWork(const Call& call, Step& step)
    {
        if (call.api == Api::Launch || call.api == Api::RunFft) {
            addKernels(call, step);
            return;
        }
        const Buffer& target = m_plan.buffers[call.pointers.at(0).buffer];
        Task task{.bytes = call.count * target.type.bytes};
        if (call.api == Api::Memset) {
            task.kind = OperationKind::Memset;
            task.time = KernelRate().start;
            task.demand.alone = task.time;
        } else {
            const Location source = m_plan.buffers[call.pointers.at(1).buffer].location;
            task.kind =
                source == Location::Device ? OperationKind::Download : OperationKind::Upload;
            task.pageable = source == Location::Pageable || target.location == Location::Pageable;
            timeCopy(task, step);
        }
        append(task, step);
    }

    void timeCopy(Task& task, Step& step) const
    {
        const Link& link = m_profile.link;
        const bool up = task.kind == OperationKind::Upload;
        const auto bytes = static_cast<double>(task.bytes);
        task.time = (up ? link.upload : link.download).timeFor(bytes);
        // A pageable upload that fits one piece is left in the driver's buffer, even by cudaMemcpy.
        if (task.pageable ? !up || bytes > stagingPiece : step.api == Api::Copy) {
            step.blocking = Blocking::OnTask;
            step.awaited = static_cast<Index>(m_program.tasks.size());
        }
        if (!task.pageable)
            return;
        if (step.api == Api::Copy && step.blocking == Blocking::No)
            step.blocking = Blocking::Drain;
        const Curve& staging = up ? link.stagingIn : link.stagingOut;
        const double inUse = std::max(m_pageableBytes, staging.points.front().bytes);
        const double perByte = staging.timeFor(inUse) / inUse;
        const double piece = std::min(bytes, stagingPiece);
        (up ? step.before : step.after) = piece * perByte;
        task.time = std::max(task.time, (up ? link.upload : link.download).timeFor(piece) +
                                            (bytes - piece) * perByte);
    }

    void addKernels(const Call& call, Step& step)
    {
        step.argumentKiB = static_cast<double>(call.padding) / KiB;
        step.firstLaunch |= !std::exchange(m_launched, true);
        if (step.firstLaunch && m_plan.options.coldKernel)
            step.blocking = Blocking::Drain;
        const std::int64_t length = call.api == Api::RunFft ? m_fftLengths.at(call.handle) : 0;
        for (const KernelJob& job : kernelsOf(m_plan, call, length)) {
            const auto known = m_profile.kernels.find(job.rateKey());
            const KernelDemand demand = demandOf(
                job, known != m_profile.kernels.end() ? known->second : typicalRate(job, m_profile),
                m_program.hardware);
            append({.time = demand.alone, .job = job, .demand = demand}, step);
        }
    }

    void append(Task task, Step& step)
    {
        const auto index = static_cast<Index>(m_program.tasks.size());
        StreamState& stream = m_streams[step.stream];
        task.stream = step.stream;
        task.step = static_cast<Index>(m_program.steps.size());
        task.previous = stream.last;
        task.inGraph = step.api == Api::LaunchGraph;
        task.urgent = m_plan.options.lastStreamUrgent && step.stream == m_plan.streams;
        m_program.tasks.push_back(task);
        if (task.kind == OperationKind::Kernel &&
            (index == 0 || m_program.tasks[index - 1].kind != OperationKind::Kernel))
            m_kernelRuns.emplace_back(index, index);
        else if (task.kind == OperationKind::Kernel)
            m_kernelRuns.back().second = index;

        if (stream.last != none)
            depend(stream.last, index);
        for (const Index earlier : std::exchange(stream.awaited, {}))
            depend(earlier, index);
        // The default stream waits for all blocking streams, and they for it.
        const std::size_t others = m_plan.options.nonBlockingStreams ? 0
                                   : step.stream == 0                ? m_streams.size()
                                                                     : 1;
        for (std::size_t other = 0; other < others; ++other) {
            const Index last = m_streams[other].last;
            if (last != none && (stream.last == none || last > stream.last)) {
                depend(last, index);
                ++step.fenced;
            }
        }
        stream.last = index;
    }

    void depend(Index from, Index to)
    {
        m_program.edges.push_back({from, to});
        // To let them run side by side, an in-order GPU tells its copy engines of kernels issued
        // back to back only once the last of them has ended.
        const Hardware& hardware = m_program.hardware;
        if (hardware.queueing != Queueing::InOrder || hardware.concurrentKernels == 1 ||
            m_program.tasks[from].kind != OperationKind::Kernel ||
            m_program.tasks[to].kind == OperationKind::Kernel)
            return;
        const Index last =
            std::ranges::lower_bound(m_kernelRuns, from, {}, &std::pair<Index, Index>::second)
                ->second;
        if (last != from)
            m_program.edges.push_back({last, to});
    }

    const Plan& m_plan;
    const Profile& m_profile;
    Program m_program;
    std::vector<StreamState> m_streams;
    std::map<std::int64_t, EventState> m_events;
    std::map<std::int64_t, std::int64_t> m_fftLengths;
    std::map<std::int64_t, std::vector<Call>> m_graphs;
    std::vector<Call> m_captured;
    std::vector<std::pair<Index, Index>> m_kernelRuns; ///< the first and the last of each
    double m_pageableBytes = 0;
    std::int64_t m_records = 0;
    bool m_hasSharedBlock = false;
    bool m_mapped = false;
    bool m_launched = false;
};

} // namespace

Program compile(const Plan& plan, const Profile& profile)
{
    return Compiler(plan, profile).finish();
}

double floorOf(const Program& program, const Link& link)
{
    double up = 0;
    double down = 0;
    double compute = 0;
    double longest = 0;
    for (const Task& task : program.tasks) {
        (task.kind == OperationKind::Upload ? up : down) +=
            task.kind == OperationKind::Memset ? 0 : static_cast<double>(task.bytes);
        compute += task.demand.alone * task.demand.share;
        longest = std::max(longest, task.demand.alone);
    }
    up /= link.upload.peakSpeed();
    down /= link.download.peakSpeed();
    if (program.hardware.copyEngines == 0)
        return up + down + std::max(compute, longest);
    // Side by side, the two directions gain only what they do not lose to each other.
    const double together = std::min(up / link.uploadBeside, down / link.downloadBeside);
    const double gain = program.hardware.copyEngines == 1
                            ? 0
                            : std::max(0.0, link.uploadBeside + link.downloadBeside - 1);
    return std::max({up + down - together * gain, compute, longest});
}

} // namespace core
