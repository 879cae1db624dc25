#pragma once

#include "core/diagnosis/Diagnosis.h"
#include "core/lift/Lift.h"

namespace core {

/// Adds the floor, the verdict and the notes to a diagnosis that has its path and its findings.
void conclude(const Schedule& schedule, const Lifted& lifted, Diagnosis& diagnosis);

} // namespace core
