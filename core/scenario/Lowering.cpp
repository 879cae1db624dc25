#include "core/scenario/Lowering.h"

#include "core/engine/CopyTime.h"
#include "core/engine/Sharing.h"

#include <cmath>
#include <numeric>
#include <set>
#include <utility>

namespace core::scenario {
namespace {

constexpr std::uint32_t process = 1;
/// In nanoseconds: the median of 87 host functions on the host of an H200.
constexpr double driverThreadWakes = 100'000;

TaskKind kindOfTask(Verb verb)
{
    switch (verb) {
    case Verb::Upload: return TaskKind::Upload;
    case Verb::Download: return TaskKind::Download;
    case Verb::Copy: return TaskKind::OtherCopy;
    case Verb::Memset: return TaskKind::Memset;
    case Verb::Kernel: return TaskKind::Kernel;
    default: return TaskKind::HostFunction;
    }
}

Action actionOf(const Order& order)
{
    switch (order.verb) {
    case Verb::Upload:
    case Verb::Download:
    case Verb::Copy:
        return order.isBlocking && !needsSync(order) ? Action::BlockingCopy : Action::AsyncCopy;
    case Verb::Memset: return Action::Memset;
    case Verb::Kernel: return Action::Launch;
    case Verb::Function: return Action::HostFunction;
    case Verb::Record: return Action::RecordEvent;
    case Verb::Wait: return Action::WaitEvent;
    case Verb::Launch: return Action::GraphLaunch;
    case Verb::Sync:
    case Verb::AwaitEvent: return Action::Sync;
    case Verb::Allocate:
    case Verb::Free: return Action::Allocation;
    default: return Action::Other;
    }
}

class ScriptLowerer {
public:
    ScriptLowerer(const Script& script, const Profile& profile)
        : m_script(script),
          m_profile(profile),
          m_program(m_lowered.program),
          m_yields(!profile.hardware.isIdeal &&
                   std::ranges::any_of(script.streams, &NamedStream::isUrgent)),
          m_records(script.events.size(), none),
          m_allocations(script.threads.size()),
          m_graphs(script.graphs.size())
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
        // Pinned copies push pageable memory out of the CPU's cache too.
        m_hostBytes = bufferSizes(script, profile.device.rates).onHost();
        m_program.functionDelay = profile.hardware.isIdeal ? 0 : driverThreadWakes;
    }

    Lowered finish() &&
    {
        for (const Order& order : m_script.orders)
            add(order);
        return std::move(m_lowered);
    }

private:
    struct GraphState {
        /// Of its second branch, by priority. The first runs in the launch's stream, and the others
        /// take that stream's priority.
        std::map<bool, Index> firstStreams;
    };

    Index addStream(const NamedStream& named)
    {
        const auto number = static_cast<Index>(m_program.streams.size());
        m_program.streams.push_back(
            {{process, 0, 1, number}, named.kind, named.isUrgent ? -1 : 0, number, named.name});
        return number;
    }

    Index nextStep() const { return static_cast<Index>(m_program.steps.size()); }

    void append(const Step& step, const Order& order)
    {
        m_program.steps.push_back(step);
        m_lowered.ofStep.push_back(&order);
    }

    /// Adds a step that no trace shows as a call. Returns its host work.
    Index addHostWork(Index thread, HostWork work, const Order& order)
    {
        const auto index = static_cast<Index>(m_program.hostWork.size());
        work.end = 1;
        m_program.hostWork.push_back(work);
        m_lowered.ofHostWork.push_back(&order);
        append({.work = order.time, .cost = 0, .thread = thread, .hostWork = index}, order);
        return index;
    }

    Step callFor(const Order& order)
    {
        const auto [name, isNew] =
            m_callNames.try_emplace(callOf(order), static_cast<Index>(m_program.names.size()));
        if (isNew)
            m_program.names.emplace_back(name->first);
        return {.name = name->second,
                .thread = order.thread,
                .stream = order.stream == none ? 0 : order.stream,
                .action = actionOf(order)};
    }

    /// A name stands for a whole buffer. Only a copy or a memset is known to go through it in
    /// order.
    Index accessesOf(const Order& order)
    {
        const bool isPiecewise = order.verb >= Verb::Upload && order.verb <= Verb::Memset;
        std::vector<Access> accesses;
        for (const Index buffer : order.reads)
            accesses.push_back({.buffer = buffer, .isPiecewise = isPiecewise});
        for (const Index buffer : order.writes)
            accesses.push_back({.buffer = buffer, .writes = true, .isPiecewise = isPiecewise});
        return m_program.accesses.add(accesses);
    }

    void add(const Order& order)
    {
        if (order.verb == Verb::Work) {
            addHostWork(order.thread, {.name = order.name, .accesses = accessesOf(order)}, order);
        } else if (order.verb == Verb::Thread) {
            addHostWork(order.name, {.after = addHostWork(0, {}, order)}, order);
        } else if (order.verb == Verb::Join) {
            addHostWork(0, {.after = addHostWork(order.name, {}, order)}, order);
        } else if (order.verb == Verb::Launch) {
            launch(order);
        } else {
            addCall(order);
        }
    }

    void addCall(const Order& order)
    {
        Step step = callFor(order);
        std::vector<bool>& allocations = m_allocations[order.thread];
        if (order.verb == Verb::Record || order.verb == Verb::Wait ||
            order.verb == Verb::AwaitEvent)
            step.handle = order.name;
        switch (order.verb) {
        case Verb::Record: m_records[order.name] = nextStep(); break;
        case Verb::AwaitEvent: step.awaits = Await::Event; [[fallthrough]];
        case Verb::Wait: step.waitsFor = m_records[order.name]; break;
        case Verb::Sync: step.awaits = order.stream == none ? Await::Device : Await::Stream; break;
        case Verb::Allocate:
            step.mapsPages = order.bytes > smallAllocation;
            allocations.push_back(step.mapsPages);
            break;
        case Verb::Free:
            step.mapsPages = allocations.back();
            allocations.pop_back();
            drainFirst(step);
            break;
        default: addTask(taskFor(order, step), order, step.stream, step);
        }
        append(step, order);
        if (needsSync(order)) {
            Step sync =
                callFor({.verb = Verb::Sync, .thread = order.thread, .stream = order.stream});
            sync.awaits = Await::Stream;
            append(sync, order);
        }
    }

    /// As in kernels/device/Hold.cuh: where a stream is urgent, a kernel of all the SMs comes in
    /// short blocks.
    double wavesOf(const Order& kernel) const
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

    Task taskFor(const Order& order, Step& step)
    {
        const double start = m_profile.hardware.isIdeal ? 0 : KernelRate().start;
        Task task{.time = order.time, .kind = kindOfTask(order.verb)};
        if (order.verb == Verb::Kernel) {
            task.time += start;
            task.grid = gridFor(order.share * wavesOf(order));
        }
        if (order.verb == Verb::Kernel || order.verb == Verb::Function) {
            task.name = order.name;
            return task;
        }

        const double bytes = bytesOf(order, m_profile.device.rates);
        const MemoryKind onHost = order.isPageable ? MemoryKind::Pageable : MemoryKind::Pinned;
        task.bytes = std::llround(bytes);
        task.source = order.verb == Verb::Upload ? onHost : MemoryKind::Device;
        task.target = order.verb == Verb::Download ? onHost : MemoryKind::Device;
        task.needsSms = order.verb == Verb::Copy && m_profile.hardware.queueing == Queueing::HyperQ;
        if (task.source == task.target)
            task.time = start + bytes / speedOf(order.verb, m_profile.device.rates);
        else
            timeCopy(task, step, m_profile, m_hostBytes);
        if (order.time > 0 && m_profile.hardware.isIdeal)
            task.time = order.time;
        return task;
    }

    Index addTask(Task task, const Order& order, Index stream, Step& step)
    {
        const auto index = static_cast<Index>(m_program.tasks.size());
        task.stream = stream;
        task.accesses = accessesOf(order);
        (step.task == none ? step.task : m_program.tasks.back().next) = index;
        m_program.tasks.push_back(task);
        m_lowered.ofTask.push_back(&order);
        return index;
    }

    void launch(const Order& order)
    {
        const Graph& graph = m_script.graphs[order.name];
        GraphState& state = m_graphs[order.name];
        const bool isUrgent = m_script.streams[order.stream].isUrgent;
        const auto [first, isNew] =
            state.firstStreams.try_emplace(isUrgent, static_cast<Index>(m_program.streams.size()));
        for (std::size_t branch = 1; isNew && branch < graph.branches.size(); ++branch)
            addStream({.name = graph.name + '.' + graph.branches[branch],
                       .kind = StreamKind::NonBlocking,
                       .isUrgent = isUrgent});
        Step step = callFor(order);
        step.handle = order.name;
        addNodes(graph, first->second, step);
        append(step, order);
    }

    void addNodes(const Graph& graph, Index firstStream, Step& step)
    {
        std::vector<std::set<Index>> awaited(graph.branches.size()); // by each one's next task
        std::map<Index, std::set<Index>> marked;                     // by event
        for (const Order& node : graph.nodes) {
            std::set<Index>& tasks = awaited[node.stream];
            if (node.verb == Verb::Record) {
                marked[node.name] = tasks;
            } else if (node.verb == Verb::Wait) {
                tasks.merge(std::set(marked.at(node.name)));
            } else {
                std::vector<Edge> edges;
                for (const Index earlier : tasks)
                    edges.push_back({earlier});
                Task task = taskFor(node, step);
                task.edges = m_program.edges.add(edges);
                task.isNode = true;
                tasks = {addTask(task, node,
                                 node.stream == 0 ? step.stream : firstStream + node.stream - 1,
                                 step)};
            }
        }
    }

    const Script& m_script;
    const Profile& m_profile;
    Lowered m_lowered;
    Program& m_program;
    bool m_yields;
    std::vector<Index> m_records;                 ///< by event: the step that last recorded it
    std::vector<std::vector<bool>> m_allocations; ///< by thread: whether each needed new pages
    std::vector<GraphState> m_graphs;
    std::map<std::string_view, Index> m_callNames;
    std::map<double, Index> m_grids; ///< by share
    double m_hostBytes = 0;
};

/// False if no wait changed.
bool tieWaits(Lowered& lowered, const Timeline& timeline)
{
    std::vector<Step>& steps = lowered.program.steps;
    std::map<Index, Index> records;
    bool changed = false;
    for (const Index step : timeline.entered) {
        const Order& order = *lowered.ofStep[step];
        if (order.verb == Verb::Record) {
            records[order.name] = step;
        } else if (order.verb == Verb::Wait || order.verb == Verb::AwaitEvent) {
            const Index record = records.try_emplace(order.name, none).first->second;
            changed |= std::exchange(steps[step].waitsFor, record) != record;
        }
    }
    return changed;
}

} // namespace

double speedOf(Verb verb, const Rates& rates)
{
    // If unknown: reading and writing a 4-byte value takes as long as some 30 steps of arithmetic.
    const double memory = rates.memory > 0 ? rates.memory : rates.gpuSteps * 8 / 30;
    return verb == Verb::Upload     ? rates.upload
           : verb == Verb::Download ? rates.download
           : verb == Verb::Copy     ? memory / 2
                                    : memory;
}

BufferSizes bufferSizes(const Script& script, const Rates& rates)
{
    BufferSizes sizes;
    const auto widen = [&](const Order& order) {
        if (order.verb < Verb::Upload || order.verb > Verb::Memset)
            return;
        const auto fit = [bytes = bytesOf(order, rates)](double& size) {
            size = std::max(size, bytes);
        };
        const std::size_t side = order.verb == Verb::Download ? 1 : 0;
        fit(sizes.gpu[side]);
        if (order.verb == Verb::Copy)
            fit(sizes.gpu[1]);
        else if (order.verb != Verb::Memset)
            fit((order.isPageable ? sizes.pageable : sizes.pinned)[side]);
    };
    std::ranges::for_each(script.orders, widen);
    for (const Graph& graph : script.graphs)
        std::ranges::for_each(graph.nodes, widen);

    std::vector<std::vector<double>> held(script.threads.size(), {0.0}); // running totals
    std::vector<double> peaks(script.threads.size());
    for (const Order& order : script.orders) {
        std::vector<double>& totals = held[order.thread];
        if (order.verb == Verb::Allocate)
            totals.push_back(totals.back() + order.bytes);
        else if (order.verb == Verb::Free)
            totals.pop_back();
        peaks[order.thread] = std::max(peaks[order.thread], totals.back());
    }
    sizes.allocated = std::reduce(peaks.begin(), peaks.end());
    return sizes;
}

double bytesOf(const Order& order, const Rates& rates)
{
    return order.bytes > 0
               ? order.bytes
               : std::clamp(std::round(order.time * speedOf(order.verb, rates)), 1.0, 1e17);
}

std::string_view callOf(const Order& order)
{
    switch (actionOf(order)) {
    case Action::AsyncCopy: return "cudaMemcpyAsync";
    case Action::BlockingCopy: return "cudaMemcpy";
    case Action::Memset: return "cudaMemsetAsync";
    case Action::Launch: return "cudaLaunchKernel";
    case Action::HostFunction: return "cudaLaunchHostFunc";
    case Action::RecordEvent: return "cudaEventRecord";
    case Action::WaitEvent: return "cudaStreamWaitEvent";
    case Action::GraphLaunch: return "cudaGraphLaunch";
    case Action::Allocation: return order.verb == Verb::Free ? "cudaFree" : "cudaMalloc";
    case Action::Sync:
        return order.verb == Verb::AwaitEvent ? "cudaEventSynchronize"
               : order.stream == none         ? "cudaDeviceSynchronize"
                                              : "cudaStreamSynchronize";
    default: return {};
    }
}

Lowered lower(const Script& script, const Profile& profile)
{
    return ScriptLowerer(script, profile).finish();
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

} // namespace core::scenario
