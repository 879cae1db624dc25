#pragma once
// The fifth step toward phases: which of them are versions of one job, and which is the main one.

#include "core/phases/Phase.h"
#include "core/phases/Section.h"

namespace core {

/// There is a section for each phase.
void relate(const Trace& trace, const std::vector<Section>& sections, Phases& phases);

} // namespace core
