#pragma once

#include "core/workload/Workload.h"

namespace core {

Workload pipelineWorkload();
Workload vectorAddWorkload();
Workload matrixAddWorkload();
Workload solverWorkload();
Workload launchOverheadWorkload();
Workload fftWorkload();
Workload copiesWorkload();
Workload concurrentKernelsWorkload();
Workload eventsWorkload();

} // namespace core
