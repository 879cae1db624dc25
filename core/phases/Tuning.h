#pragma once
// cuDNN, Triton and XLA time many kernels for one job, and then use the fastest. Those trials look
// like a benchmark's parts, and can take far longer than the work that they are for.

#include "core/phases/Section.h"

namespace core {

/// Makes one section of the trials before the work that uses their winners, and marks it. Linear in
/// the operations.
void joinTuning(const Trace& trace, std::vector<Section>& sections);

} // namespace core
