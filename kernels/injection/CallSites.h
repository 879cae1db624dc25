#pragma once
// Which line of the user's source makes a call. A place in Python is written at once. Of other
// programs only the stack is noted, which `record` looks up once they have ended.

#include <cstdint>

namespace kernels {

/// The first unwinding of a stack reads tables from disk, so this does one before the work starts.
void prepareCallSites();
/// Notes where the calling thread is in the user's source, for this call. Returns the place's key.
std::int64_t noteCallSite(std::uint32_t correlation);
/// Whether a launch of this kernel is among its first, or the odd one after those.
bool isLaunchWorthALine(const void* kernel);
/// Hands the new stacks to `record`. That is slow, so it is for the tracer's own thread.
void flushStacks();

} // namespace kernels
