#pragma once
// Notices the ways in which a process ends without running its exit handlers: _exit, as Python's
// forked workers use, exec, and the SIGTERM or SIGINT that it leaves to their default.

namespace kernels {

struct ExitWatch {
    /// It may be called in a signal handler, or in a child made by vfork.
    void (*finish)();
    /// After an exec that failed.
    void (*resume)();
};

void watchExits(ExitWatch watch);

/// Finishes the recording, and ends the process with none of its own handlers.
[[noreturn]] void exitAtOnce(int code);

} // namespace kernels
