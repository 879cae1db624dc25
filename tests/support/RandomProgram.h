#pragma once

#include "core/engine/Profile.h"
#include "core/program/Program.h"

#include <cmath>
#include <random>

namespace test {

/// Makes Programs with everything that one can hold: processes, threads, GPUs, each kind of stream,
/// copy and wait, priorities, events, graphs, host functions and the host's own work.
class RandomProgram {
public:
    explicit RandomProgram(std::uint32_t seed) : m_random(seed) {}

    std::uint32_t below(std::size_t count)
    {
        return static_cast<std::uint32_t>(m_random() % count);
    }
    /// Spread evenly over the orders of magnitude.
    double between(double least, double most)
    {
        return least * std::pow(most / least, static_cast<double>(below(1 << 30)) / (1 << 30));
    }

    core::Program make(int steps)
    {
        m_program = {};
        const std::uint32_t gpus = 1 + below(2);
        const std::uint32_t processes = 1 + below(4) / 3;
        for (std::uint32_t process = 1; process <= processes; ++process) {
            for (std::uint32_t thread = 1 + below(3); thread > 0; --thread)
                m_program.threads.push_back({process, thread});
            for (std::uint32_t gpu = 0; gpu < gpus; ++gpu)
                addStreams({process, gpu, gpu + 1});
        }
        if (below(3) == 0)
            m_program.queues = 1 + below(4);
        for (int i = 0; i < 6; ++i)
            m_program.grids.push_back({{{static_cast<std::uint32_t>(between(1, 20'000)), 1, 1},
                                        {32U << below(6), 1, 1}}});
        for (int i = 0; i < steps; ++i)
            addStep();
        return m_program;
    }

    /// A real profile with its hardware, its link's sharing and its costs drawn anew.
    core::Profile vary(core::Profile profile)
    {
        profile.hardware.copyEngines = std::min(below(5), 2U);
        profile.hardware.queues = 1 + below(8);
        profile.link.uploadBeside = between(0.5, 1);
        profile.link.downloadBeside = between(0.5, 1);
        for (const auto& [key, member] : core::costFields)
            profile.traced.*member *= between(0.5, 2);
        return profile;
    }

private:
    void addStreams(core::StreamKey key)
    {
        using enum core::StreamKind;
        m_program.streams.push_back({key, Default});
        for (key.id = 1 + below(5); key.id > 0; --key.id)
            m_program.streams.push_back(
                {key, below(3) == 0 ? NonBlocking : Blocking, -static_cast<int>(below(5) / 3)});
    }

    core::Index anyStreamOf(std::uint32_t process)
    {
        for (;;) {
            if (const core::Index stream = below(m_program.streams.size());
                m_program.streams[stream].key.process == process)
                return stream;
        }
    }

    void addTask(core::Step& step, core::TaskKind kind,
                 core::MemoryKind host = core::MemoryKind::Pinned)
    {
        using enum core::TaskKind;
        core::Task task{.time = between(2'000, 1'000'000), .stream = step.stream, .kind = kind};
        if (kind == Kernel) {
            task.name = m_program.name("kernel");
            task.grid = below(m_program.grids.size());
        } else if (kind != HostFunction) {
            task.bytes = static_cast<std::int64_t>(between(100, 1e8));
            task.source = kind == Upload ? host : core::MemoryKind::Device;
            task.target = kind == Download ? host : core::MemoryKind::Device;
        }
        (step.task == core::none ? step.task : m_program.tasks.back().next) =
            static_cast<core::Index>(m_program.tasks.size());
        m_program.tasks.push_back(task);
    }

    /// An earlier record of the same thread, or `none`.
    core::Index anyRecord(const core::Step& step)
    {
        std::vector<core::Index> records{core::none};
        for (core::Index index = 0; const core::Step& other : m_program.steps) {
            if (other.action == core::Action::RecordEvent && other.thread == step.thread)
                records.push_back(index);
            ++index;
        }
        return records[records.size() - 1 - below(std::min<std::size_t>(records.size(), 3))];
    }

    void addStep()
    {
        using enum core::Action;
        using core::Await;
        using core::TaskKind;
        core::Step step{.work = between(100, below(10) == 0 ? 2'000'000 : 5'000),
                        .thread = below(m_program.threads.size())};
        step.stream = anyStreamOf(m_program.threads[step.thread].process);
        const auto is = [&](const char* name, core::Action action, Await awaits = Await::Nothing) {
            step.name = m_program.name(name);
            step.action = action;
            step.awaits = awaits;
        };
        const TaskKind direction = below(2) == 0 ? TaskKind::Upload : TaskKind::Download;
        const core::Index record = anyRecord(step);
        switch (const std::uint32_t choice = below(24);
                record == core::none && choice < 3 ? 3 : choice) {
        case 0:
        case 1:
            is("cudaStreamWaitEvent", WaitEvent);
            step.waitsFor = record;
            break;
        case 2:
            is("cudaEventSynchronize", Sync, Await::Event);
            step.waitsFor = record;
            break;
        case 3: is("cudaEventRecord", RecordEvent); break;
        case 4: is("cudaStreamSynchronize", Sync, Await::Stream); break;
        case 5: is("cudaDeviceSynchronize", Sync, Await::Device); break;
        case 6:
            is("cudaFree", Allocation, Await::Device);
            step.awaitsFirst = step.mapsPages = true;
            break;
        case 7:
            is("cudaMemcpy", BlockingCopy, Await::OwnTask);
            addTask(step, direction);
            break;
        case 8:
            is("cudaMemcpyAsync", AsyncCopy, Await::OwnTask);
            addTask(step, TaskKind::Download, core::MemoryKind::Pageable);
            break;
        case 9:
            is("cudaMemcpyAsync", AsyncCopy);
            addTask(step, TaskKind::OtherCopy);
            break;
        case 10:
            is("cudaMemsetAsync", Memset);
            addTask(step, TaskKind::Memset);
            break;
        case 11:
            is("cudaLaunchHostFunc", HostFunction);
            addTask(step, TaskKind::HostFunction);
            break;
        case 12:
            is("cudaGraphLaunch", GraphLaunch);
            for (std::uint32_t nodes = 2 + below(4); nodes > 0; --nodes)
                addTask(step, static_cast<TaskKind>(below(3)));
            break;
        case 13:
        case 14:
        case 15:
        case 16:
        case 17:
            is("cudaMemcpyAsync", AsyncCopy);
            addTask(step, direction);
            break;
        default: is("cudaLaunchKernel", Launch); addTask(step, TaskKind::Kernel);
        }
        m_program.steps.push_back(step);
    }

    std::mt19937 m_random;
    core::Program m_program;
};

} // namespace test
