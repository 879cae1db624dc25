#pragma once
// The order that CUDA promises for a Program, however long anything takes and however its threads
// interleave. Only promised waits count, so no Profile plays a part.
//
// Each thread has an Ordering of its own, with just the calls that are sure to have been made: its
// own, and those that it knows of by a thread's start or a join.
//
// A recording does not show all that orders its threads. So it is taken as one thread that made the
// calls in the order that they had, and every wait that it had counts.

#include "core/engine/Clock.h"

#include <functional>

namespace core {

/// A task or a stretch of host work, as the walk comes to it.
struct Turn {
    User user;
    Index step = none;
    Clock host;   ///< what its thread is sure of when it issues it
    Clock before; ///< what is sure to have ended when it starts
};

/// A use of data that has had its turn.
struct Done {
    User user;
    Index step = none;
    Stamp issued{}; ///< by its thread
    Stamp ended{};
};

/// Told of all work that has accesses, in the order that the Program would have if each thread ran
/// to its end as soon as it was started. That is the order of a scenario's text.
class OrderListener {
public:
    virtual ~OrderListener() = default;

    /// Returns what the work is to wait for beyond what the Program says.
    virtual Clock begin(const Turn& turn, std::span<const Access> accesses) = 0;
    /// `end` is what a wait for the work would be sure of.
    virtual void finish(const Done& done, const Access& access, const Clock& end) = 0;
};

/// What to make of a call that may have ordered more than the trace shows.
enum class Vague : std::uint8_t { OrdersNothing, OrdersAll };

/// Linear in the steps and tasks, times the streams.
void followPromisedOrder(const Program& program, OrderListener& listener,
                         Vague vague = Vague::OrdersNothing);

} // namespace core
