#pragma once
// Notes now and then where the threads that use CUDA are in the user's code. It stops no thread and
// takes none of the program's locks, and it sleeps 60 times as long as it works.

#include "kernels/injection/ProfiledRanges.h"

namespace kernels {

/// Call it once, before any thread is added. With `ranges`, it samples only within them.
void prepareSampling(const ProfiledRanges* ranges);
/// The calling thread is sampled until it ends, unless 16 others are.
void sampleThisThread();
/// For a thread of the tracer's own.
[[noreturn]] void sampleForEver();

} // namespace kernels
