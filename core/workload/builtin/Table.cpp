#include "core/workload/builtin/Table.h"

namespace core {

const std::vector<Workload>& workloads()
{
    static const std::vector<Workload> table{
        pipelineWorkload(), vectorAddWorkload(),         matrixAddWorkload(),
        solverWorkload(),   launchOverheadWorkload(),    fftWorkload(),
        copiesWorkload(),   concurrentKernelsWorkload(), eventsWorkload(),
    };
    return table;
}

} // namespace core
