#pragma once

// The words of each finding.

#include "core/diagnosis/Diagnosis.h"
#include "core/diagnosis/SingleStream.h"

namespace core {

/// All but the time lost.
Finding advise(const Schedule& schedule, const Replay& replay, Cause cause, Evidence evidence);
Finding advise(const Schedule& schedule, SingleStream single);

} // namespace core
