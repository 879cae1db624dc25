#pragma once
// A graph's edges. While the driver instantiates a graph it copies and rewires it, and CUPTI tells
// of each change. What is left at the end has the node ids that the kernels' records will have.

#include "kernels/injection/CallNotes.h"

#include <array>

namespace kernels {

inline constexpr std::array graphChanges{CUPTI_CBID_RESOURCE_GRAPHNODE_CREATED,
                                         CUPTI_CBID_RESOURCE_GRAPHNODE_DEPENDENCY_CREATED,
                                         CUPTI_CBID_RESOURCE_GRAPHNODE_DEPENDENCY_DESTROY_STARTING};

void noteInstantiation(const CUpti_CallbackData& call);
/// For one of `graphChanges`.
void noteGraphChange(CUpti_CallbackId change, const CUpti_ResourceData& data);

} // namespace kernels
