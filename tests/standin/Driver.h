#pragma once
// A stand-in for the driver with streams that really run, so that `check` can be tested with no
// GPU.

#include <cuda.h>

#include <functional>

/// It runs on the GPU's thread, in the stream's order, again and again until it returns true.
void standInEnqueue(CUstream stream, std::function<bool()> work);
void standInAwait(CUstream stream);
/// Memory, and another mapping of it, which stands for the GPU's way round the page tables.
std::pair<int*, int*> standInPinned(std::size_t bytes);
int* standInOnGpu();
