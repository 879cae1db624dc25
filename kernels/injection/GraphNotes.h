#pragma once
// A graph's edges. While the driver instantiates a graph it copies and rewires it, and CUPTI tells
// of each change, by the node ids that the records will have. An edge that the driver removes still
// holds: it moves a memset's to a node of its own, while the record names the memset.

#include "kernels/injection/CallNotes.h"

#include <array>

namespace kernels {

inline constexpr std::array graphChanges{CUPTI_CBID_RESOURCE_GRAPHNODE_CREATED,
                                         CUPTI_CBID_RESOURCE_GRAPHNODE_CLONED,
                                         CUPTI_CBID_RESOURCE_GRAPHNODE_DEPENDENCY_CREATED};

void noteInstantiation(const CUpti_CallbackData& call);
/// For one of `graphChanges`.
void noteGraphChange(CUpti_CallbackId change, const CUpti_ResourceData& data);

} // namespace kernels
