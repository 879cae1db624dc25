#pragma once
// The third step toward phases: decides at which of the remaining boundaries one phase ends.

#include "core/phases/Section.h"

namespace core {

/// At most `mostPhases`, less two for what is added later.
std::vector<Section> cutIntoSections(const Trace& trace, const std::vector<Block>& blocks);

} // namespace core
