#include "core/workload/Lowering.h"
#include "core/engine/CopyTime.h"
#include "core/engine/TracedFlow.h"
#include "core/lift/Submissions.h"

#include <utility>

namespace core {
namespace {

Action actionOf(Api api)
{
    switch (api) {
    case Api::CopyAsync: return Action::AsyncCopy;
    case Api::Copy: return Action::BlockingCopy;
    case Api::Memset: return Action::Memset;
    case Api::Launch: return Action::Launch;
    case Api::RunFft: return Action::LibraryCall;
    case Api::LaunchGraph: return Action::GraphLaunch;
    case Api::RecordEvent: return Action::RecordEvent;
    case Api::WaitEvent: return Action::WaitEvent;
    case Api::SyncStream:
    case Api::SyncDevice: return Action::Sync;
    case Api::Allocate:
    case Api::Free: return Action::Allocation;
    default: return Action::Other;
    }
}

class Lowerer {
public:
    Lowerer(const Plan& plan, const Profile& profile) : m_plan(plan), m_profile(profile)
    {
        constexpr std::uint32_t process = 1;
        m_program.threads = {{process, 1}};
        m_program.streams = {{{process, 0, 1, 0}, StreamKind::Default}};
        for (Index number = 1; number <= plan.streams; ++number) {
            const bool urgent = plan.options.lastStreamUrgent && number == plan.streams;
            m_program.streams.push_back(
                {{process, 0, 1, number},
                 plan.options.nonBlockingStreams ? StreamKind::NonBlocking : StreamKind::Blocking,
                 urgent ? -1 : 0,
                 number});
        }
        if (!plan.options.connections.empty())
            m_program.queues = std::stoi(plan.options.connections);
        m_program.knowsAllWaits = true;
        for (const Buffer& buffer : plan.buffers) {
            m_program.buffers.push_back(buffer.name);
            if (buffer.location == Location::Pageable)
                m_pageableBytes += static_cast<double>(buffer.bytes());
            m_hasSharedBlock |=
                buffer.location == Location::Device && buffer.bytes() <= smallAllocation;
        }
    }

    Lowered finish() &&
    {
        forEachCall(m_plan, m_plan.setup, [this](const Call& call) { return setUp(call); });
        forEachCall(m_plan, m_plan.body, [this](const Call& call) { return add(call); });
        return {std::move(m_program), std::move(m_jobs)};
    }

private:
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
        // A trace shows the launches that cuFFT makes, and not the call to cuFFT.
        Step step{
            .name = m_program.name(call.api == Api::RunFft ? "cuLaunchKernel" : apiNames[call.api]),
            .stream = call.stream ? static_cast<Index>(*call.stream) + 1 : 0,
            .action = actionOf(call.api)};
        switch (call.api) {
        case Api::RecordEvent:
            m_records[call.handle] = static_cast<Index>(m_program.steps.size());
            break;
        case Api::WaitEvent:
            step.waitsFor = m_records.try_emplace(call.handle, none).first->second;
            break;
        case Api::SyncStream: step.awaits = Await::Stream; break;
        case Api::SyncDevice: step.awaits = Await::Device; break;
        case Api::Allocate:
            step.mapsPages = m_mapped = call.count > smallAllocation || !m_hasSharedBlock;
            break;
        case Api::Free:
            step.mapsPages = m_mapped;
            drainFirst(step);
            break;
        case Api::LaunchGraph:
            for (const Call& node : m_graphs.at(call.handle))
                addWork(node, step);
            break;
        default: addWork(call, step);
        }
        m_program.steps.push_back(step);
        return true;
    }

    void addWork(const Call& call, Step& step)
    {
        m_accesses = accessesOf(call);
        if (call.api == Api::Launch || call.api == Api::RunFft) {
            addKernels(call, step);
            return;
        }
        const Buffer& target = m_plan.buffers[call.pointers.at(0).buffer];
        Task task{.time = m_profile.hardware.isIdeal ? 1 : KernelRate().start,
                  .bytes = call.count * target.type.bytes,
                  .kind = TaskKind::Memset,
                  .source = MemoryKind::Device,
                  .target = MemoryKind::Device};
        if (call.api != Api::Memset) {
            const Location source = m_plan.buffers[call.pointers.at(1).buffer].location;
            const bool down = source == Location::Device;
            task.kind = down ? TaskKind::Download : TaskKind::Upload;
            (down ? task.target : task.source) =
                (down ? target.location : source) == Location::Pageable ? MemoryKind::Pageable
                                                                        : MemoryKind::Pinned;
            timeCopy(task, step, m_profile, m_pageableBytes);
        }
        append(task, step);
    }

    /// A kernel that does not list what it touches gives each item its own element.
    Index accessesOf(const Call& call)
    {
        std::vector<Access> accesses;
        const auto note = [&](const Address<std::int64_t>& first, std::int64_t count, bool writes) {
            accesses.push_back({first.offset, first.offset + count,
                                static_cast<Index>(first.buffer), writes, call.touches.empty()});
        };
        for (const auto& [first, count, writes] : call.touches)
            note(first, count, writes);
        for (std::size_t i = 0; call.touches.empty() && i < call.pointers.size(); ++i)
            note(call.pointers[i], call.api == Api::Launch ? call.work.items : call.count, i == 0);
        return m_program.accesses.add(accesses);
    }

    void addKernels(const Call& call, Step& step)
    {
        step.argumentBytes = static_cast<std::uint16_t>(call.padding);
        if (!std::exchange(m_launched, true) && m_plan.options.coldKernel)
            drainFirst(step);
        const std::int64_t length = call.api == Api::RunFft ? m_fftLengths.at(call.handle) : 0;
        for (const KernelJob& job : kernelsOf(m_plan, call, length)) {
            const auto known = m_profile.kernels.find(job.rateKey());
            const KernelEstimate estimate = estimateKernel(
                job, known != m_profile.kernels.end() ? known->second : typicalRate(job, m_profile),
                m_profile.hardware);
            append({.time = estimate.time,
                    .name = m_program.name(job.name),
                    .grid = static_cast<Index>(m_jobs.size())},
                   step);
            m_program.grids.push_back({{{static_cast<std::uint32_t>(job.blocks), 1, 1},
                                        {static_cast<std::uint32_t>(job.threads), 1, 1}},
                                       estimate.demand});
            m_jobs.push_back(job);
        }
    }

    void append(Task task, Step& step)
    {
        task.stream = step.stream;
        task.accesses = m_accesses;
        (step.task == none ? step.task : m_program.tasks.back().next) =
            static_cast<Index>(m_program.tasks.size());
        m_program.tasks.push_back(task);
    }

    const Plan& m_plan;
    const Profile& m_profile;
    Program m_program;
    std::vector<KernelJob> m_jobs;
    Index m_accesses = none;                 ///< of the call whose tasks are being added
    std::map<std::int64_t, Index> m_records; ///< by event: the step that last recorded it
    std::map<std::int64_t, std::int64_t> m_fftLengths;
    std::map<std::int64_t, std::vector<Call>> m_graphs;
    std::vector<Call> m_captured;
    double m_pageableBytes = 0;
    bool m_hasSharedBlock = false;
    bool m_mapped = false;
    bool m_launched = false;
};

} // namespace

Lowered lower(const Plan& plan, const Profile& profile)
{
    return Lowerer(plan, profile).finish();
}

void attachFlow(Trace& measured, const Program& program)
{
    // A Plan has one thread, so its tasks are in the order in which they were submitted.
    const Submissions submissions(measured);
    if (submissions.all().size() != program.tasks.size())
        return;
    Bars bars(program);
    bars.threads = {0};
    for (const Index step : indicesOf(program.steps).all()) {
        for (Index task = program.steps[step].task; task != none; task = program.tasks[task].next) {
            const Operation& op = measured.operations[submissions.all()[task]];
            if (taskKindOf(op.kind) != program.tasks[task].kind)
                return;
            bars.tasks[task].index = submissions.all()[task];
            bars.calls[step] = op.call;
        }
    }
    attachFlow(measured, program, bars);
}

} // namespace core
