#include "core/workload/Simulator.h"

#include "core/workload/Gpu.h"

#include <algorithm>
#include <cmath>

namespace core {
namespace {

constexpr double graphsInCache = 7;
constexpr std::size_t shortRun = 200; ///< calls

/// The host thread: it makes each call in turn, and waits where a call blocks.
class Host {
public:
    Host(const Program& program, const Costs& costs, Gpu& gpu, std::vector<Interval>& times)
        : m_program(program),
          m_costs(costs),
          m_gpu(gpu),
          m_times(times),
          m_crowding(costs.crowding * std::log2(std::max<std::int64_t>(program.streams, 1)))
    {
    }

    /// Does all that is due, and returns when it next acts; `never` while it waits for the GPU.
    double act(double now)
    {
        while (m_next < m_program.steps.size() && m_at <= now) {
            const Step& step = m_program.steps[m_next];
            if (!m_begun)
                m_times[m_next].start = m_at;
            m_begun = true;
            if (!m_issued) {
                if (step.blocking == Blocking::Drain && !await(none))
                    return never;
                issue(step);
                m_issued = true;
            }
            const bool waits = step.blocking == Blocking::OnAll ||
                               (step.blocking == Blocking::OnTask && step.awaited != none);
            if (waits && !await(step.awaited))
                return never;
            m_at += step.after;
            m_times[m_next++].end = m_at;
            m_begun = m_issued = false;
        }
        return m_next < m_program.steps.size() ? m_at : never;
    }

private:
    /// `none` is all tasks. False if they have not ended yet.
    bool await(Index task)
    {
        const std::optional<double> end = task == none ? m_gpu.idleSince() : m_gpu.endOf(task);
        if (end)
            m_at = std::max(m_at, *end + m_costs.wake);
        return end.has_value();
    }

    void issue(const Step& step)
    {
        const double start = m_at;
        const bool inlined = step.tasks == 1 && m_gpu.takesInline(step.firstTask);
        m_at += ownCost(step, inlined) + m_crowding + (m_next > shortRun ? m_costs.sustained : 0) +
                step.before + step.fenced * m_costs.fenceCall +
                (step.firstUse ? m_costs.firstUse : 0) +
                (step.firstLaunch ? m_costs.firstLaunch : 0);
        for (Index i = 0; i < step.tasks; ++i) {
            const Index task = step.firstTask + i;
            // A graph's opening copy goes ahead while the driver still writes out its kernels.
            const bool early = step.api == Api::LaunchGraph && i == 0 &&
                               m_program.tasks[task].kind == OperationKind::Upload;
            if (m_gpu.switchesEngine(task, inlined) && step.api != Api::LaunchGraph)
                m_at += m_costs.engineSwitch;
            m_gpu.submit(task, early ? start + m_costs.graphCall : m_at, inlined);
        }
    }

    double ownCost(const Step& step, bool inlined) const
    {
        const Costs& costs = m_costs;
        switch (step.api) {
        case Api::CopyAsync:
        case Api::Copy: {
            const Task& task = m_program.tasks[step.firstTask];
            const double small = static_cast<double>(std::min(task.bytes, 64 * KiB)) / KiB;
            if (task.pageable && task.kind == OperationKind::Upload)
                return costs.copyCall + costs.stageInCall + small * costs.stageInKiB;
            if (task.pageable)
                return costs.copyCall + costs.stageOutCall + small * costs.stageOutKiB;
            return costs.copyCall + (inlined ? small * costs.inlineKiB : 0);
        }
        case Api::Launch:
            return costs.launchCall + step.argumentKiB * costs.argumentKiB +
                   (step.blocking == Blocking::Drain ? costs.loadCall : 0);
        case Api::RunFft: return costs.fftCall + step.tasks * costs.launchCall;
        case Api::LaunchGraph:
            return costs.graphCall +
                   step.tasks * (costs.graphNode +
                                 costs.coldGraphNode *
                                     std::min(1.0, static_cast<double>(m_program.streams - 1) /
                                                       graphsInCache));
        case Api::Memset: return costs.memsetCall;
        case Api::RecordEvent:
        case Api::WaitEvent: return costs.eventCall;
        case Api::Allocate:
        case Api::Free: return costs.allocateCall + (step.maps ? costs.mapCall : 0);
        default: return costs.syncCall;
        }
    }

    const Program& m_program;
    const Costs& m_costs;
    Gpu& m_gpu;
    std::vector<Interval>& m_times;
    double m_crowding;
    std::size_t m_next = 0;
    double m_at = 0;
    bool m_begun = false;
    bool m_issued = false;
};

} // namespace

double Playout::span() const
{
    if (tasks.empty())
        return 0;
    return std::ranges::max(tasks, {}, &Interval::end).end -
           std::ranges::min(tasks, {}, &Interval::start).start;
}

Playout simulate(const Program& program, const Link& link, const Costs& costs)
{
    Playout playout{std::vector<Interval>(program.steps.size()),
                    std::vector<Interval>(program.tasks.size()),
                    std::vector<Index>(program.tasks.size())};
    Gpu gpu(program, link, costs, playout);
    Host host(program, costs, gpu, playout.steps);
    for (double now = 0; now != never;) {
        gpu.advanceTo(now);
        const double hostNext = host.act(now);
        now = std::min(hostNext, gpu.schedule());
    }
    return playout;
}

} // namespace core
