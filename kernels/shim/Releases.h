#pragma once
// Tells of host memory that the program gives up. The driver goes on copying from the pages that
// were pinned at an address, whatever lies there now.

#include "kernels/shim/Guard.h"

namespace kernels {

/// `before` gets all that is unmapped, and each block of the heap that is large enough to pin. Call
/// it again to cover libraries that were loaded since.
void watchReleases(void (*before)(guard::Range bytes));

} // namespace kernels
