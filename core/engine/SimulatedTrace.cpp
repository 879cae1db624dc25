#include "core/engine/SimulatedTrace.h"

#include "core/trace/TraceBuilder.h"

#include <cmath>

namespace core {
namespace {

class TraceMaker {
public:
    TraceMaker(const Program& program, const Timeline& timeline, std::span<const Profile> gpus)
        : m_program(program),
          m_timeline(timeline),
          m_gpus(gpus),
          m_gpuOf(numberGpus(program.streams)),
          m_names(program.names.size(), none),
          m_shapes(program.grids.size(), none)
    {
    }

    Trace make(Bars& bars) &&
    {
        describe();
        addCalls(bars);
        addRanges(bars);
        std::vector<Submitted> operations = tasksThat(false);
        m_builder.trace().operations.reserve(operations.size());
        for (const auto [task, id] : operations) {
            bars.tasks[task].index = static_cast<Index>(m_builder.trace().operations.size());
            addOperation(task, id);
        }
        for (const Thread& thread : m_program.threads)
            bars.threads.push_back(m_program.knowsAllWaits ? m_builder.thread(thread) : 0);
        Trace trace = std::move(m_builder).finish();
        attachFlow(trace, m_program, bars);
        return trace;
    }

private:
    // Records are added in the order of their starts, so that the builder leaves their indices.

    struct Submitted {
        Index task;
        std::uint32_t id;
    };

    /// A step's correlation id is its number from 1, and so is the id of its event.
    std::uint32_t idOf(Index step) const
    {
        return m_program.steps[step].name == none ? 0 : step + 1;
    }

    std::vector<Submitted> tasksThat(bool areFunctions) const
    {
        std::vector<Submitted> tasks;
        for (const Index step : indicesOf(m_program.steps).all()) {
            for (Index task = m_program.steps[step].task; task != none;
                 task = m_program.tasks[task].next) {
                if ((m_program.tasks[task].kind == TaskKind::HostFunction) == areFunctions)
                    tasks.push_back({task, idOf(step)});
            }
        }
        std::ranges::sort(tasks, {}, [&](const Submitted& one) {
            return std::tuple(m_timeline.tasks[one.task].start, one.id, one.task);
        });
        return tasks;
    }

    void addCalls(Bars& bars)
    {
        const auto add = [&](Index step) {
            if (idOf(step) == 0)
                return;
            bars.calls[step] = static_cast<Index>(m_builder.trace().calls.size());
            addCall(m_program.steps[step], idOf(step));
        };
        if (m_timeline.entered.empty())
            std::ranges::for_each(indicesOf(m_program.steps).all(), add);
        // Calls of one instant keep the order in which they took effect.
        std::vector<std::pair<double, Index>> turns;
        turns.reserve(m_timeline.entered.size());
        for (const Index step : m_timeline.entered)
            turns.emplace_back(m_timeline.steps[step].start, turns.size());
        std::ranges::sort(turns);
        for (const auto& [start, turn] : turns)
            add(m_timeline.entered[turn]);
    }

    void addRanges(Bars& bars)
    {
        std::vector<std::pair<HostCall, Index*>> ranges;
        const auto add = [&](Interval time, Index name, Thread thread, std::uint32_t id,
                             Index& bar) {
            ranges.push_back({{std::llround(time.start), std::llround(time.end),
                               name == none ? m_builder.name("Host function") : nameOf(name),
                               m_builder.thread(thread), id},
                              &bar});
        };
        for (const Step& step : m_program.steps) {
            for (Index work = step.hostWork; work != none; work = m_program.hostWork[work].next) {
                if (const Index name = m_program.hostWork[work].name; name != none)
                    add(m_timeline.hostWork[work], name, m_program.threads[step.thread], 0,
                        bars.ranges[work]);
            }
        }
        for (const auto [index, id] : tasksThat(true)) {
            const Task& task = m_program.tasks[index];
            const Thread driversOwn{m_program.streams[task.stream].key.process, 0};
            bars.tasks[index].source = Source::Range;
            add(m_timeline.tasks[index], task.name, driversOwn, id, bars.tasks[index].index);
        }
        std::ranges::sort(ranges, {}, [](const auto& one) {
            return std::tuple(one.first.start, one.first.thread, one.first.end, one.second);
        });
        for (const auto& [range, bar] : ranges) {
            *bar = static_cast<Index>(m_builder.trace().ranges.size());
            m_builder.addRange(range);
        }
    }

    const Profile& profileOf(Index stream) const
    {
        return m_gpus[std::min<std::size_t>(m_gpuOf[stream], m_gpus.size() - 1)];
    }

    void describe()
    {
        Trace& trace = m_builder.trace();
        trace.origin = Origin::Predicted;
        if (m_program.queues)
            trace.environment.push_back(
                {"CUDA_DEVICE_MAX_CONNECTIONS", std::to_string(*m_program.queues)});
        for (Index stream = 0; stream < m_program.streams.size(); ++stream) {
            m_builder.describe(m_program.streams[stream]);
            if (m_gpuOf[stream] < trace.devices.size())
                continue;
            Device device = profileOf(stream).device;
            device.index = static_cast<int>(m_program.streams[stream].key.device);
            device.name = profileOf(stream).label();
            trace.models[device.index] = std::make_shared<const Profile>(profileOf(stream));
            trace.devices.push_back(std::move(device));
        }
    }

    Index nameOf(Index name)
    {
        if (m_names[name] == none)
            m_names[name] = m_builder.name(m_program.names[name]);
        return m_names[name];
    }

    void addCall(const Step& step, std::uint32_t id)
    {
        const auto [start, end] = m_timeline.steps[id - 1];
        const Thread& thread = m_program.threads[step.thread];
        m_builder.add(HostCall{std::llround(start), std::llround(end), nameOf(step.name),
                               m_builder.thread(thread), id});
        const auto addSync = [&](SyncKind kind, Index stream, std::int64_t event) {
            m_builder.add(Sync{kind, thread.process, id, stream, none, event});
        };
        const std::int64_t awaitedEvent = step.waitsFor == none ? 0 : step.waitsFor + 1;
        if (step.follows != none && step.followsSurely && idOf(step.follows) != 0) {
            m_builder.add(Sync{SyncKind::ThreadSignal, thread.process, idOf(step.follows), none,
                               none, idOf(step.follows)});
            addSync(SyncKind::ThreadWait, none, idOf(step.follows));
        } else if (step.action == Action::RecordEvent && step.stream != none)
            addSync(SyncKind::EventRecord, step.stream, id);
        else if (step.action == Action::WaitEvent && step.stream != none)
            addSync(SyncKind::StreamWait, step.stream, awaitedEvent);
        else if ((step.action == Action::HostFunction && step.stream != none) ||
                 (step.action == Action::GraphLaunch &&
                  (m_program.knowsAllWaits ||
                   (step.task != none && m_program.tasks[step.task].isNode))))
            addSync(SyncKind::Unknown, step.stream, 0);
        else if (step.action == Action::Sync && step.awaits == Await::Stream)
            addSync(SyncKind::StreamSync, step.stream, 0);
        else if (step.action == Action::Sync && step.awaits == Await::Device)
            addSync(SyncKind::DeviceSync, none, 0);
        else if (step.action == Action::Sync && step.awaits == Await::Event)
            addSync(SyncKind::EventSync, none, awaitedEvent);
    }

    void addOperation(Index index, std::uint32_t id)
    {
        const Task& task = m_program.tasks[index];
        Operation op{.start = std::llround(m_timeline.tasks[index].start),
                     .end = std::llround(m_timeline.tasks[index].end),
                     .bytes = task.bytes,
                     .stream = task.stream,
                     .name = task.name == none ? none : nameOf(task.name),
                     .correlation = id,
                     .kind = static_cast<OperationKind>(task.kind),
                     .source = task.source,
                     .target = task.target};
        if (profileOf(task.stream).hardware.queueing == Queueing::HyperQ)
            op.channel = m_timeline.channels[index];
        if (task.isNode && !m_program.knowsAllWaits) {
            const std::uint32_t process = m_program.streams[task.stream].key.process;
            op.node = index + 1;
            m_builder.trace().edges.push_back({process, op.node, 0});
            for (const Edge& edge : m_program.edges[task.edges]) {
                if (edge.kind == WaitKind::Promised)
                    m_builder.trace().edges.push_back({process, op.node, edge.task + 1});
            }
        }
        if (task.grid != none) {
            if (m_shapes[task.grid] == none)
                m_shapes[task.grid] = m_builder.shape(m_program.grids[task.grid].shape);
            op.shape = m_shapes[task.grid];
        }
        m_builder.add(op);
    }

    const Program& m_program;
    const Timeline& m_timeline;
    std::span<const Profile> m_gpus;
    std::vector<Index> m_gpuOf;  ///< by stream
    std::vector<Index> m_names;  ///< the trace's, by the Program's
    std::vector<Index> m_shapes; ///< by grid
    TraceBuilder m_builder{TraceBuilder::Zero::IsATime};
};

} // namespace

Trace traceOf(const Program& program, const Timeline& timeline, std::span<const Profile> gpus,
              Bars* bars)
{
    std::optional<Bars> own;
    return TraceMaker(program, timeline, gpus).make(bars != nullptr ? *bars : own.emplace(program));
}

} // namespace core
