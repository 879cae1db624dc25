#pragma once

#include "core/workload/Workload.h"

namespace core {

Workload pipelineWorkload();

} // namespace core
