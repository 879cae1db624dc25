#pragma once
// The last step toward phases: gives each a name that sets it apart from the others.

#include "core/phases/Phase.h"
#include "core/phases/Section.h"

namespace core {

/// The range that holds most of the section's work, or null.
const NamedPart* holderOf(const Section& section, const std::vector<NamedPart>& named);
/// That range's name, if the section is also most of the range. Else empty.
std::string givenName(const Trace& trace, const Section& section,
                      const std::vector<NamedPart>& named);

/// Names the phases that have no name yet, and numbers those that share one. There is a section
/// for each, and they know which do the same work.
void giveNames(const Trace& trace, const std::vector<Section>& sections,
               std::vector<Phase>& phases);

} // namespace core
