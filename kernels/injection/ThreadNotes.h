#pragma once
// The starts and joins of threads, as calls in the trace. Only threads that use CUDA are noted, so
// a pool of workers for the CPU adds nothing. Locks and condition variables are not seen.

namespace kernels {

/// Redirects pthread_create and pthread_join.
void watchThreads();
/// The calling thread uses CUDA. After the first time it costs one test.
void noteCudaThread();

} // namespace kernels
