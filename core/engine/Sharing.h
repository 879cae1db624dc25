#pragma once
// How tasks that run at once slow each other: the one model of the link, and of room on the SMs.
// The simulator runs it forward, from times alone to a timeline. Lifting runs it backward.

#include "core/engine/Profile.h"
#include "core/program/Program.h"

#include <span>

namespace core {

/// The part of a GPU that a task runs on. Each but the SMs works on one task at a time.
enum class Unit : std::uint8_t { Sms, UploadEngine, DownloadEngine, InnerEngine };
inline constexpr Index unitsPerGpu = 4;

/// With fewer than two copy engines, the upload engine serves both directions.
constexpr Unit unitOf(TaskKind kind, const Hardware& hardware)
{
    switch (kind) {
    case TaskKind::Upload: return Unit::UploadEngine;
    case TaskKind::Download:
        return hardware.copyEngines < 2 ? Unit::UploadEngine : Unit::DownloadEngine;
    case TaskKind::OtherCopy: return Unit::InnerEngine;
    case TaskKind::Kernel:
    case TaskKind::Memset:
    case TaskKind::HostFunction: break;
    }
    return Unit::Sms;
}

constexpr Unit unitOf(const Task& task, const Hardware& hardware)
{
    return task.needsSms && !hardware.isIdeal ? Unit::Sms : unitOf(task.kind, hardware);
}

/// A long pageable copy reaches its engine piece by piece, as fast as the CPU can stage them. So a
/// copy from another queue gets in between, and then keeps the engine until it ends.
bool givesWay(const Task& task, const Hardware& hardware);

/// With this much shared memory, a block has an SM to itself.
std::uint32_t sharedBytesOfWholeSm(const Device& device);

/// What each kernel needs of one GPU. It refers to the grids.
class Occupancy {
public:
    Occupancy(const Profile& profile, const std::vector<Grid>& grids);

    /// The grid's own figure where it has one, and else an estimate from its shape. A kernel of
    /// unknown shape is taken to use all the throughput and to leave room for others. Other tasks
    /// need nothing. The result lasts as long as this object.
    const Demand& demandOf(TaskKind kind, Index grid);
    const Demand& demandOf(const Task& task) { return demandOf(task.kind, task.grid); }

private:
    Demand estimate(const LaunchShape& shape) const;

    const std::vector<Grid>& m_grids;
    std::vector<std::unique_ptr<Demand>> m_estimates; ///< by grid; each is made when first needed
    double m_sms;                                     ///< 0 if unknown
    double m_threadsPerSm;
    double m_blocksPerSm;
    double m_sharedBytesPerSm;
};

struct Running {
    Index task = none;
    TaskKind kind = TaskKind::Kernel;
    Unit unit = Unit::Sms;
    bool givesWay = false;
    int priority = 0; ///< lower is more urgent
    const Demand* demand = nullptr;
    double left = 0;  ///< the time that it would still take alone
    double speed = 1; ///< over its speed alone
    double held = 0;  ///< for a kernel that holds SMs, the share that it has got

    /// A kernel of all the SMs comes in many blocks, so more urgent work gets in at once. A smaller
    /// one keeps what it has until it ends.
    double kept() const { return demand->share < 1 ? held : 0; }
};

/// What runs on one GPU at an instant.
class Load {
public:
    std::span<const Running> tasks() const { return m_tasks; }
    /// With memsets; by priority, then by start.
    std::span<const Running> kernels() const { return tasks().first(m_kernels); }
    std::span<const Running> copies() const { return tasks().subspan(m_kernels); }

    void add(const Running& task)
    {
        auto place = m_tasks.end();
        if (task.unit == Unit::Sms) {
            place = m_tasks.begin() + static_cast<std::ptrdiff_t>(m_kernels++);
            while (place != m_tasks.begin() && place[-1].priority > task.priority)
                --place;
        }
        m_tasks.insert(place, task);
    }

    /// Asks `isDone` once about each task, which it may change.
    template <typename IsDone>
    void removeIf(const IsDone& isDone)
    {
        auto kept = m_tasks.begin();
        for (Running& task : m_tasks) {
            if (!isDone(task))
                *kept++ = task;
            else if (task.unit == Unit::Sms)
                --m_kernels;
        }
        m_tasks.erase(kept, m_tasks.end());
    }

    /// After `shareOut`. Such a task keeps its room, and does no work.
    template <typename IsWaiting>
    void halt(const IsWaiting& isWaiting)
    {
        for (Running& task : m_tasks)
            task.speed = isWaiting(task.task) ? 0 : task.speed;
    }

    /// Sets each task's speed. `kernelsToCome` tells whether any kernel has yet to start.
    void shareOut(const Profile& profile, bool kernelsToCome)
    {
        if (m_tasks.size() == 1) {
            Running& only = m_tasks.front();
            only.speed = 1;
            only.held = only.demand->holdsSms ? only.demand->share : 0;
        } else if (!m_tasks.empty()) {
            shareAmongSeveral(profile, kernelsToCome);
        }
    }

private:
    void shareAmongSeveral(const Profile& profile, bool kernelsToCome);

    std::vector<Running> m_tasks; ///< the kernels come first
    std::size_t m_kernels = 0;
};

/// The least time in which the link can carry copies that take this long alone, in each direction.
double linkTime(double uploads, double downloads, const Profile& profile);

} // namespace core
