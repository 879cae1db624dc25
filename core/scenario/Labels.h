#pragma once
// Gives a scenario's trace, predicted or measured, what only the text knows: names, lines and
// warnings.

#include "core/engine/TracedFlow.h"
#include "core/source/Lowering.h"

namespace core::scenario {

/// `lowered` must have been played, and `file` names the text in findings.
void label(Trace& trace, const HostCode& scenario, const Script& script, const Lowered& lowered,
           const Bars& bars, const std::string& file);

/// The script's own, and one for each line that waits for an event that is not yet recorded.
std::vector<Remark> warningsOf(const HostCode& scenario, const Script& script,
                               const Lowered& lowered);

} // namespace core::scenario
