#pragma once
// Keeps a program running while some of its pages are protected: its own handlers of SIGSEGV and
// SIGTRAP still get what is theirs, and its reads and writes of files still work.

#include <cstdint>

namespace kernels::guard {

enum class Fault : std::uint8_t {
    Foreign,   ///< the program's own
    Cured,     ///< the page has its rights back
    NeedsStep, ///< it has them for one instruction
};

/// They run in signal handlers, on the thread that made the access.
struct FaultHandlers {
    Fault (*onFault)(std::uint64_t address, bool isWrite);
    void (*afterStep)(std::uint64_t address);
};

/// False where that cannot be done. Only the first call does anything.
bool catchFaults(FaultHandlers handlers);

} // namespace kernels::guard
