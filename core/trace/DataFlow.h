#pragma once
// Which data a trace's work uses. A DataFlow is declared by a script, and a DataMap is inferred
// from what a tracer noted.

#include "core/trace/Lists.h"
#include "core/trace/Record.h"

#include <algorithm>
#include <map>
#include <string>

namespace core {

/// The end of a buffer whose size is not known. Many numbers of chunks divide it.
inline constexpr std::int64_t wholeBuffer = 720'720LL << 20;

/// A range of a buffer that is read, or written and perhaps read.
struct Access {
    std::int64_t from = 0; ///< in elements, or for a recording in bytes
    std::int64_t to = wholeBuffer;
    Index buffer = 0;
    bool writes = false;
    /// Each part of the work needs only its own part of the range, so both can be cut.
    bool isPiecewise = false;
    bool isExact = true; ///< false once an edit has cut one that is not piecewise
    Index id = none;     ///< in a lifted Program; it stays the same through all edits
    // A pointer has no length and no direction. So the members above hold what is likely, which can
    // be nothing, and the next two what is possible.
    std::int64_t reach = 0; ///< where that is past `to`
    bool mayWrite = false;
    bool isInferred = false;
    bool isReport = false;      ///< the host's read of a value that it does not seem to hand back
    bool hasNewNumbers = false; ///< of a kernel whose plain arguments differ from its last launch's

    Access widest() const
    {
        Access wide = *this;
        wide.to = std::max(to, reach);
        wide.writes |= mayWrite;
        return wide;
    }
    bool overlaps(const Access& other) const
    {
        return buffer == other.buffer && std::max(from, other.from) < std::min(to, other.to);
    }
    bool operator==(const Access&) const = default;
};

/// Whether two pieces of work use the same data, and one writes it.
inline bool needsOrder(std::span<const Access> first, std::span<const Access> second)
{
    return std::ranges::any_of(first, [&](const Access& one) {
        return std::ranges::any_of(second, [&](const Access& other) {
            return one.overlaps(other) && (one.writes || other.writes);
        });
    });
}

struct DataMap {
    std::vector<std::string> buffers{}; ///< their names
    Lists<Access> accesses{};
    std::vector<Index> operations{}; ///< the list of each; `none` where its data is not known
    /// A call, and the list of what its thread does with data just before it. Sorted.
    std::vector<std::pair<Index, Index>> hostWork{};

    std::span<const Access> of(Index operation) const { return accesses[operations[operation]]; }
};

/// It also holds the orders that calls do not show: a graph's edges, and the starts and joins of
/// threads. A trace has one only if it holds all of those orders, and each of its ranges is a host
/// function or a thread's work.
struct DataFlow {
    /// An operation, or the range of a host function.
    struct StreamWork {
        Record bar{};
        Index call = none;
        bool isNode = false;        ///< of a graph, so its edges order it and its stream does not
        std::vector<Index> edges{}; ///< earlier entries of `streamWork` that it waits for
        std::vector<Access> accesses{};

        bool operator==(const StreamWork&) const = default;
    };
    /// A stretch of a thread's own code. One with no range takes no time.
    struct ThreadWork {
        Index thread = 0;
        Index before = none; ///< the thread's next call
        Index range = none;
        Index after = none; ///< an earlier entry of `threadWork`, by a thread's start or a join
        std::vector<Access> accesses{};

        bool operator==(const ThreadWork&) const = default;
    };

    std::vector<std::string> buffers{}; ///< their names
    std::vector<StreamWork> streamWork{};
    std::vector<ThreadWork> threadWork{}; ///< each thread's in order
    std::map<Index, Index> handles{};     ///< by call: the number of its event or graph

    bool operator==(const DataFlow&) const = default;
};

} // namespace core
