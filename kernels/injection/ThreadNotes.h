#pragma once
// The starts and joins of threads, as calls in the trace. Only threads that use CUDA are noted, so
// a pool of workers for the CPU adds nothing. Locks and condition variables are not seen.

#include <cstdint>

namespace kernels {

/// Redirects pthread_create and pthread_join.
void watchThreads();
/// Once for each thread, at its first CUDA call.
void noteCudaThread();

/// The same in each run: by the thread that started it, and how many that had started before.
std::uint64_t stableThreadName();

} // namespace kernels
