#pragma once
// Catches the host's use of pinned memory that is in flight, by taking away the rights to its
// pages. An access to other bytes of such a page is let through, one instruction at a time. It does
// nothing but on x86-64.

#include "core/rerun/Plan.h"

#include <functional>

namespace kernels::guard {

struct Range {
    std::uint64_t start = 0;
    std::uint64_t end = 0;

    bool operator==(const Range&) const = default;
};

enum class Use : std::uint8_t {
    Upload,   ///< the host may read it
    Download, ///< it may do nothing
    Mapped,   ///< a kernel has a pointer to it, and may use any part in any way
};

/// Whether the thread is in the driver or in the shim, whose accesses are innocent.
void setInDriver(bool isInside);

/// `pages` are those that may be protected for it.
void add(core::Index piece, core::rerun::Name name, Use use, Range bytes, Range pages);
/// Work was issued, so a further read of the same bytes is no longer polling.
void noteIssue(core::rerun::Name name);
/// The piece is about to run.
void start(core::Index piece);
/// It has ended. Its guard stays until `liftEnded`, since the host does not know that yet.
void end(core::Index piece);
/// Lets the shim read guarded bytes.
void readPast(Range bytes, const std::function<void()>& read);
/// The host has waited for something, or has some other way to know what has ended.
void liftEnded();
/// For memory that is freed or read whole.
void lift(Range bytes);
/// Before a system call, which would fail on a protected page. It counts as the host's access.
void touch(Range bytes, bool isWrite);

/// Of the guards that have been lifted.
std::vector<core::rerun::Touch> takeTouches();

} // namespace kernels::guard
