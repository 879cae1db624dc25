#pragma once
// Turns a Script into a Program, with the times that a profile gives its tasks.

#include "core/engine/Simulator.h"
#include "core/scenario/Script.h"

namespace core::scenario {

/// It refers to the script. Its first streams are the script's, and its threads are too.
struct Lowered {
    Program program;
    std::vector<const Order*> ofStep{};
    std::vector<const Order*> ofTask{};
    std::vector<const Order*> ofHostWork{};
};

/// Each wait is for the last record above it in the text.
Lowered lower(const Script& script, const Profile& profile);

/// Simulates it. As in CUDA, a wait is for the last record that any thread has made by then, so
/// with several threads this ties the waits anew.
Timeline play(Lowered& lowered, const Profile& profile);

/// The bytes that a copy or a memset moves. A time stands for what moves in that time at top speed.
double bytesOf(const Order& order, const Rates& rates);

/// Bytes per nanosecond, for a copy or a memset.
double speedOf(Verb verb, const Rates& rates);

/// All copies of one kind use the same buffers, since what they move does not matter.
struct BufferSizes {
    // For uploads, then for downloads.
    std::array<double, 2> pinned{};
    std::array<double, 2> pageable{};
    std::array<double, 2> gpu{}; ///< what copies and memsets write, then what copies read
    double allocated = 0;        ///< the most that `allocate` can hold at once

    double onHost() const { return pinned[0] + pinned[1] + pageable[0] + pageable[1]; }
    double onGpu() const { return gpu[0] + gpu[1] + allocated; }
};

BufferSizes bufferSizes(const Script& script, const Rates& rates);

/// The runtime's call for a verb that makes one.
std::string_view callOf(const Order& order);

/// Only the default stream has a blocking copy of its own. In another, a sync follows the copy.
inline bool needsSync(const Order& order)
{
    return order.isBlocking && order.stream != 0;
}

} // namespace core::scenario
