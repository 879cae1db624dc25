#pragma once
// Which data a trace's work uses, and the orders that its calls do not show: a graph's edges, and
// the starts and joins of threads. A trace has a DataFlow only if it holds all of those orders,
// and each of its ranges is a host function or a thread's work.

#include "core/trace/Record.h"

#include <map>
#include <string>

namespace core {

/// The end of a buffer whose size is not known. Many numbers of chunks divide it.
inline constexpr std::int64_t wholeBuffer = 720'720LL << 20;

/// A range of a buffer that is read, or written and perhaps read.
struct Access {
    std::int64_t from = 0; ///< in elements
    std::int64_t to = wholeBuffer;
    Index buffer = 0;
    bool writes = false;
    /// Each part of the work needs only its own part of the range, so both can be cut.
    bool isPiecewise = false;
    bool isExact = true; ///< false once an edit has cut one that is not piecewise
    Index id = none;     ///< in a lifted Program; it stays the same through all edits

    bool operator==(const Access&) const = default;
};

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
