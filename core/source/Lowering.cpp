#include "core/source/Lowering.h"

#include "core/engine/CopyTime.h"
#include "core/engine/Sharing.h"

#include <cmath>
#include <set>
#include <utility>

namespace core {
namespace {

constexpr std::uint32_t process = 1;
/// In nanoseconds: the median of 87 host functions on the host of an H200.
constexpr double driverThreadWakes = 100'000;

class Lowerer {
public:
    Lowerer(const Script& script, const Profile& profile)
        : m_script(script),
          m_profile(profile),
          m_program(m_lowered.program),
          m_yields(!profile.hardware.isIdeal && script.hasUrgentStream()),
          m_records(script.events.size(), none),
          m_allocations(script.threads.size())
    {
        // Labels keep their indices, and the calls' names follow.
        m_program.names = script.labels;
        m_program.buffers = script.buffers;
        m_program.knowsAllWaits = true;
        m_program.queues = script.queues;
        for (const Index thread : indicesOf(script.threads).all())
            m_program.threads.push_back({process, thread + 1});
        for (const NamedStream& named : script.streams)
            addStream(named);
        for (const Buffer& buffer : script.memory) {
            // Pinned copies push pageable memory out of the CPU's cache too.
            if (buffer.location != Location::Device)
                m_hostBytes += static_cast<double>(buffer.bytes());
            else
                m_hasSharedBlock |= buffer.bytes() <= smallAllocation;
        }
        m_program.functionDelay = profile.hardware.isIdeal ? 0 : driverThreadWakes;
    }

    Lowered finish() &&
    {
        for (const Call& call : m_script.calls)
            add(call);
        return std::move(m_lowered);
    }

private:
    Index addStream(const NamedStream& named)
    {
        const auto number = static_cast<Index>(m_program.streams.size());
        m_program.streams.push_back(
            {{process, 0, 1, number}, named.kind, named.isUrgent ? -1 : 0, number, named.name});
        return number;
    }

    Index append(const Step& step, const Call& call)
    {
        m_program.steps.push_back(step);
        m_lowered.ofStep.push_back(&call);
        return static_cast<Index>(m_program.steps.size() - 1);
    }

    /// Adds a step that no trace shows as a call. Returns its host work.
    Index addHostWork(Index thread, HostWork work, const Call& call)
    {
        const auto index = static_cast<Index>(m_program.hostWork.size());
        work.end = 1;
        m_program.hostWork.push_back(work);
        m_lowered.ofHostWork.push_back(&call);
        append({.work = call.time, .cost = 0, .thread = thread, .hostWork = index}, call);
        return index;
    }

    Index nameOf(std::string_view name)
    {
        const auto [found, isNew] =
            m_names.try_emplace(name, static_cast<Index>(m_program.names.size()));
        if (isNew)
            m_program.names.emplace_back(name);
        return found->second;
    }

    Step stepFor(const Call& call, Action action)
    {
        const bool isOfHandle = !givesWork(call.verb) && action != Action::Allocation;
        // A trace shows the launches that cuFFT makes, and not the call to cuFFT.
        return {.name = nameOf(call.verb == Verb::Fft ? "cuLaunchKernel" : call.api()),
                .thread = call.thread,
                .stream = call.stream == none ? 0 : call.stream,
                .handle = isOfHandle ? call.name : none,
                .action = action};
    }

    void add(const Call& call)
    {
        switch (call.verb) {
        case Verb::Upload:
        case Verb::Download:
        case Verb::Copy:
            submit(call,
                   call.isBlocking && !call.needsSync() ? Action::BlockingCopy : Action::AsyncCopy);
            break;
        case Verb::Memset: submit(call, Action::Memset); break;
        case Verb::Kernel: submit(call, Action::Launch); break;
        case Verb::Function: submit(call, Action::HostFunction); break;
        case Verb::Fft: submit(call, Action::LibraryCall); break;
        case Verb::Record:
            m_records[call.name] = append(stepFor(call, Action::RecordEvent), call);
            break;
        case Verb::Wait: wait(call, Action::WaitEvent, Await::Nothing); break;
        case Verb::AwaitEvent: wait(call, Action::Sync, Await::Event); break;
        case Verb::Launch: launch(call); break;
        case Verb::Sync: sync(call); break;
        case Verb::Allocate:
        case Verb::Free: allocateOrFree(call); break;
        case Verb::Work:
            addHostWork(call.thread,
                        {.name = call.name, .accesses = m_program.accesses.add(call.uses)}, call);
            break;
        case Verb::Start: addHostWork(call.name, {.after = addHostWork(0, {}, call)}, call); break;
        case Verb::Join: addHostWork(0, {.after = addHostWork(call.name, {}, call)}, call); break;
        }
    }

    void submit(const Call& call, Action action)
    {
        Step step = stepFor(call, action);
        addWork(call, step.stream, step);
        append(step, call);
        if (call.needsSync())
            sync(call);
    }

    void wait(const Call& call, Action action, Await awaits)
    {
        Step step = stepFor(call, action);
        step.awaits = awaits;
        step.waitsFor = m_records[call.name];
        append(step, call);
    }

    void sync(const Call& call)
    {
        Step step = stepFor({.verb = Verb::Sync, .thread = call.thread, .stream = call.stream},
                            Action::Sync);
        step.awaits = call.stream == none ? Await::Device : Await::Stream;
        append(step, call);
    }

    void allocateOrFree(const Call& call)
    {
        Step step = stepFor(call, Action::Allocation);
        std::vector<bool>& held = m_allocations[call.thread];
        if (call.verb == Verb::Allocate)
            held.push_back(call.bytes > smallAllocation || !m_hasSharedBlock);
        step.mapsPages = held.back();
        if (call.verb == Verb::Free) {
            held.pop_back();
            drainFirst(step);
        }
        append(step, call);
    }

    /// As in kernels/device/Hold.cuh: where a stream is urgent, a kernel of all the SMs comes in
    /// short blocks.
    double wavesOf(const Call& kernel) const
    {
        return m_yields && kernel.share >= 1
                   ? std::floor(std::clamp(kernel.time / 50'000, 1.0, 64.0))
                   : 1;
    }

    Index gridFor(double share)
    {
        const auto [found, isNew] =
            m_grids.try_emplace(share, static_cast<Index>(m_program.grids.size()));
        if (isNew) {
            const auto sms = static_cast<double>(m_profile.hardware.multiprocessors);
            const double blocks = std::max(1.0, std::floor(share * sms + 1e-9));
            m_program.grids.push_back({{{static_cast<std::uint32_t>(blocks), 1, 1},
                                        {1, 1, 1},
                                        0,
                                        sharedBytesOfWholeSm(m_profile.device)},
                                       holding(m_profile.hardware.isIdeal ? share : blocks / sms)});
        }
        return found->second;
    }

    /// What a kernel takes however little it does.
    double startTime() const { return m_profile.hardware.isIdeal ? 0 : KernelRate().start; }

    Task copyTask(const Call& call, Step& step) const
    {
        const MemoryKind onHost = call.isPageable ? MemoryKind::Pageable : MemoryKind::Pinned;
        Task task{.bytes = call.bytes,
                  .kind = call.verb == Verb::Upload     ? TaskKind::Upload
                          : call.verb == Verb::Download ? TaskKind::Download
                          : call.verb == Verb::Copy     ? TaskKind::OtherCopy
                                                        : TaskKind::Memset,
                  .source = call.verb == Verb::Upload ? onHost : MemoryKind::Device,
                  .target = call.verb == Verb::Download ? onHost : MemoryKind::Device,
                  .needsSms =
                      call.verb == Verb::Copy && m_profile.hardware.queueing == Queueing::HyperQ};
        if (task.source != task.target)
            timeCopy(task, step, m_profile, m_hostBytes);
        else if (call.isBlocking) // cudaMemset, with which a workload clears a few counters
            task.time = std::max(startTime(), 1.0);
        else
            task.time = startTime() + static_cast<double>(call.bytes) /
                                          speedOf(call.verb, m_profile.device.rates);
        if (call.time > 0 && m_profile.hardware.isIdeal)
            task.time = call.time;
        return task;
    }

    Task kernelTask(const KernelJob& job)
    {
        const auto known = m_profile.kernels.find(job.rateKey());
        const KernelEstimate estimate = estimateKernel(
            job, known != m_profile.kernels.end() ? known->second : typicalRate(job, m_profile),
            m_profile.hardware);
        m_program.grids.push_back({{{static_cast<std::uint32_t>(job.blocks), 1, 1},
                                    {static_cast<std::uint32_t>(job.threads), 1, 1}},
                                   estimate.demand});
        m_lowered.jobs.push_back(job);
        return {.time = estimate.time,
                .name = nameOf(job.name),
                .grid = indicesOf(m_program.grids).last - 1};
    }

    void addWork(const Call& call, Index stream, Step& step)
    {
        const auto give = [&, accesses = m_program.accesses.add(call.uses)](Task task) {
            task.stream = stream;
            task.accesses = accesses;
            (step.task == none ? step.task : m_program.tasks.back().next) =
                static_cast<Index>(m_program.tasks.size());
            m_program.tasks.push_back(task);
            m_lowered.ofTask.push_back(&call);
        };
        if (movesBytes(call.verb)) {
            give(copyTask(call, step));
        } else if (call.verb == Verb::Function) {
            give({.time = call.time, .name = call.name, .kind = TaskKind::HostFunction});
        } else if (call.holdsSms()) {
            give({.time = call.time + startTime(),
                  .name = call.name,
                  .grid = gridFor(call.share * wavesOf(call))});
        } else {
            step.argumentBytes = static_cast<std::uint16_t>(call.launch.padding);
            if (m_script.coldKernel && m_lowered.jobs.empty())
                drainFirst(step);
            for (const KernelJob& job : kernelsOf(m_script, call))
                give(kernelTask(job));
        }
    }

    void launch(const Call& call)
    {
        const Graph& graph = m_script.graphs[call.name];
        const bool isUrgent = m_script.streams[call.stream].isUrgent;
        const auto [second, isNew] = m_branchStreams.try_emplace(
            {call.name, isUrgent}, static_cast<Index>(m_program.streams.size()));
        for (std::size_t branch = 1; isNew && branch < graph.branches.size(); ++branch)
            addStream({.name = graph.name + '.' + graph.branches[branch],
                       .kind = StreamKind::NonBlocking,
                       .isUrgent = isUrgent});
        Step step = stepFor(call, Action::GraphLaunch);
        std::vector<std::set<Index>> awaited(graph.branches.size()); // by each one's next task
        std::map<Index, std::set<Index>> marked;                     // by event
        for (const Call& node : graph.nodes) {
            std::set<Index>& tasks = awaited[node.stream];
            if (node.verb == Verb::Record) {
                marked[node.name] = tasks;
            } else if (node.verb == Verb::Wait) {
                tasks.merge(std::set(marked.at(node.name)));
            } else {
                std::vector<Edge> edges(tasks.size());
                std::ranges::transform(tasks, edges.begin(), [](Index task) { return Edge{task}; });
                tasks = {static_cast<Index>(m_program.tasks.size())};
                addWork(node, node.stream == 0 ? step.stream : second->second + node.stream - 1,
                        step);
                m_program.tasks.back().edges = m_program.edges.add(edges);
                m_program.tasks.back().isNode = true;
            }
        }
        append(step, call);
    }

    const Script& m_script;
    const Profile& m_profile;
    Lowered m_lowered;
    Program& m_program;
    bool m_yields;
    std::vector<Index> m_records;                 ///< by event: the step that last recorded it
    std::vector<std::vector<bool>> m_allocations; ///< by thread: whether each needed new pages
    /// The stream of a graph's second branch, by graph and priority. The first runs in the launch's
    /// stream, and the others take that stream's priority.
    std::map<std::pair<Index, bool>, Index> m_branchStreams;
    std::map<std::string_view, Index> m_names;
    std::map<double, Index> m_grids; ///< by share
    double m_hostBytes = 0;
    bool m_hasSharedBlock = false;
};

/// False if no wait changed.
bool tieWaits(Lowered& lowered, const Timeline& timeline)
{
    std::vector<Step>& steps = lowered.program.steps;
    std::map<Index, Index> records;
    bool changed = false;
    for (const Index step : timeline.entered) {
        const Call& call = *lowered.ofStep[step];
        if (call.verb == Verb::Record) {
            records[call.name] = step;
        } else if (call.verb == Verb::Wait || call.verb == Verb::AwaitEvent) {
            const Index record = records.try_emplace(call.name, none).first->second;
            changed |= std::exchange(steps[step].waitsFor, record) != record;
        }
    }
    return changed;
}

} // namespace

Lowered lower(const Script& script, const Profile& profile)
{
    return Lowerer(script, profile).finish();
}

Timeline play(Lowered& lowered, const Profile& profile)
{
    // A wait that is tied anew can move a later record, but this soon settles.
    constexpr int mostRounds = 8;
    Timeline timeline = simulate(lowered.program, profile);
    for (int round = 0;
         round < mostRounds && lowered.program.threads.size() > 1 && tieWaits(lowered, timeline);
         ++round)
        timeline = simulate(lowered.program, profile);
    return timeline;
}

} // namespace core
