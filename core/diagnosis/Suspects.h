#pragma once

#include "core/base/Progress.h"
#include "core/diagnosis/Detector.h"

namespace core {

/// Runs every detector, in the order of the causes, and has the subject note their claims. Faults
/// are looked for among `faultCalls`. Of two suspects of one cause, the later has seen more.
std::vector<Suspect> findSuspects(Subject& subject, Indices faultCalls, const Progress& progress);

} // namespace core
