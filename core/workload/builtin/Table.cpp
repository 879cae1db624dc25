#include "core/workload/builtin/Table.h"

namespace core {

const std::vector<Workload>& workloads()
{
    static const std::vector<Workload> table{
        pipelineWorkload(),
    };
    return table;
}

} // namespace core
