#include "core/engine/CallCost.h"

#include <cmath>

namespace core {
namespace {

/// Past so many calls, the driver's buffers are full and each call costs a little more.
constexpr Index shortRun = 200;
/// The CPU's cache holds about so many graphs. A program is taken to have one for each stream.
constexpr double graphsInCache = 7;

double copyCost(const Task& copy, bool inlined, const Costs& costs)
{
    // The call itself moves up to this much. The rest is the step's `staging`.
    const double kibibytes = static_cast<double>(std::min(copy.bytes, 64 * KiB)) / KiB;
    if (copy.isPageable() && copy.kind == TaskKind::Upload)
        return costs.copyCall + costs.stageInCall + kibibytes * costs.stageInKiB;
    if (copy.isPageable())
        return costs.copyCall + costs.stageOutCall + kibibytes * costs.stageOutKiB;
    return costs.copyCall + (inlined ? kibibytes * costs.inlineKiB : 0);
}

double actionCost(const Step& step, const Program& program, const CallCircumstances& given,
                  const Costs& costs)
{
    switch (step.action) {
    case Action::AsyncCopy:
    case Action::BlockingCopy:
        return step.task == none ? costs.copyCall
                                 : copyCost(program.tasks[step.task], given.inlined, costs);
    case Action::Launch:
    case Action::HostFunction:
        // A launch that first waits for the GPU does so to load its kernel.
        return costs.launchCall +
               static_cast<double>(step.argumentBytes) / KiB * costs.argumentKiB +
               (step.awaitsFirst ? costs.loadCall : 0);
    case Action::LibraryCall: return costs.fftCall + given.tasks * costs.launchCall;
    case Action::GraphLaunch: {
        const double cold = std::min(1.0, (std::max(given.streams, 1U) - 1) / graphsInCache);
        return costs.graphCall + given.tasks * (costs.graphNode + costs.coldGraphNode * cold);
    }
    case Action::Memset: return costs.memsetCall;
    case Action::RecordEvent:
    case Action::WaitEvent: return costs.eventCall;
    case Action::Allocation: return costs.allocateCall + (step.mapsPages ? costs.mapCall : 0);
    case Action::Sync: return costs.syncCall;
    case Action::Other: break;
    }
    return given.tasks * costs.launchCall;
}

} // namespace

double callCost(const Step& step, const Program& program, const CallCircumstances& given,
                const Costs& costs)
{
    return actionCost(step, program, given, costs) +
           costs.crowding * std::log2(std::max(given.streams, 1U)) +
           (given.earlierCalls > shortRun ? costs.sustained : 0) + given.fenced * costs.fenceCall +
           (given.firstInStream ? costs.firstUse : 0) +
           (given.firstLaunch ? costs.firstLaunch : 0) +
           (step.action == Action::GraphLaunch ? 0 : given.routeChanges * costs.engineSwitch);
}

} // namespace core
