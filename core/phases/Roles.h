#pragma once
// The fourth step toward phases: what each section is for. Each principle is one function.

#include "core/phases/Phase.h"
#include "core/phases/Section.h"

namespace core {

/// By section. At least one is work.
std::vector<PhaseKind> kindsOf(const Trace& trace, const std::vector<Section>& sections,
                               const std::vector<NamedPart>& named);

} // namespace core
