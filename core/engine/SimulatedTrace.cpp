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

    Trace make(std::vector<Index>* tasks) &&
    {
        struct Submitted {
            Index task;
            std::uint32_t id;
        };
        std::vector<Submitted> operations;
        describe();
        for (Index index = 0; index < m_program.steps.size(); ++index) {
            const Step& step = m_program.steps[index];
            // A step's correlation id is its number from 1, and so is the id of its event.
            const std::uint32_t id = step.name == none ? 0 : index + 1;
            if (id != 0)
                addCall(step, id);
            for (Index task = step.task; task != none; task = m_program.tasks[task].next) {
                if (m_program.tasks[task].kind == TaskKind::HostFunction)
                    addHostFunction(task, id);
                else
                    operations.push_back({task, id});
            }
        }
        // The builder leaves records that are in order as they are.
        std::ranges::sort(operations, {}, [&](const Submitted& one) {
            return std::tuple(m_timeline.tasks[one.task].start, one.id, one.task);
        });
        m_builder.trace().operations.reserve(operations.size());
        for (const auto [task, id] : operations) {
            addOperation(task, id);
            if (tasks != nullptr)
                tasks->push_back(task);
        }
        return std::move(m_builder).finish();
    }

private:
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
        if (step.action == Action::RecordEvent && step.stream != none)
            addSync(SyncKind::EventRecord, step.stream, id);
        else if (step.action == Action::WaitEvent && step.stream != none)
            addSync(SyncKind::StreamWait, step.stream, awaitedEvent);
        else if (step.action == Action::HostFunction && step.stream != none)
            addSync(SyncKind::Unknown, step.stream, 0);
        else if (step.action == Action::Sync && step.awaits == Await::Stream)
            addSync(SyncKind::StreamSync, step.stream, 0);
        else if (step.action == Action::Sync && step.awaits == Await::Device)
            addSync(SyncKind::DeviceSync, none, 0);
        else if (step.action == Action::Sync && step.awaits == Await::Event)
            addSync(SyncKind::EventSync, none, awaitedEvent);
    }

    void addHostFunction(Index index, std::uint32_t id)
    {
        const auto [start, end] = m_timeline.tasks[index];
        const Thread driversOwn{m_program.streams[m_program.tasks[index].stream].key.process, 0};
        m_builder.addRange({std::llround(start), std::llround(end), m_builder.name("Host function"),
                            m_builder.thread(driversOwn), id});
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
              std::vector<Index>* tasks)
{
    return TraceMaker(program, timeline, gpus).make(tasks);
}

} // namespace core
