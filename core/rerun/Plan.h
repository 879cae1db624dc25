#pragma once
// What `check` tells the shim in a program to do, and what the shim reports. Both are built
// together, so the files between them hold these structures as they lie in memory.

#include "core/base/Units.h"
#include "core/rerun/Digest.h"
#include "core/trace/Index.h"

#include <map>
#include <string>
#include <vector>

namespace core::rerun {

/// It holds the path that the plan's and the log's files start with.
inline constexpr const char* planVariable = "STREAMSCOPE_PLAN";

/// The same in each run of a program that takes the same path. A piece of work is named by its
/// thread, its label and how many of that label came before. The lowest byte is its process's turn.
using Name = std::uint64_t;

Name combined(Name first, std::uint64_t second);
inline Name inProcess(Name name, std::uint32_t process)
{
    return name << 8U | (process & 0xFFU);
}

enum class Order : std::uint8_t {
    Untouched,
    // In these two, each piece runs as soon as its turn comes, and the host waits for it.
    AsIssued,
    AsListed,
    // In the others, all work is held until the host needs it, and then runs one piece at a time.
    Oldest,
    Newest,
    Rotating, ///< the streams take turns
    ListedLast,
};

constexpr bool holdsWork(Order order)
{
    return order >= Order::Oldest;
}

struct Rules {
    Order order = Order::Untouched;
    bool guards = false;          ///< watch the host's use of pinned memory in flight
    std::uint32_t threads = 1;    ///< that submit work, in one process
    std::uint64_t mostPieces = 0; ///< end a process after so many; 0 for no limit
};

struct Plan {
    Rules rules{};
    std::vector<Name> list{};
    std::map<Name, Nanos> times{}; ///< by label: the longest that such work took, if that is long
};

enum class WorkKind : std::uint8_t {
    Call,  ///< a launch, a copy, a memset, a host function or a stream-ordered free
    Node,  ///< of a graph, at the first launch
    Result ///< no work, but more data that the host got: a graph's download, or mapped memory
};

struct Work {
    Name name = 0;
    Name thread = 0;
    Name label = 0;            ///< of its kind, and its kernel or its size
    std::uint32_t process = 0; ///< its number in that run's trace
    std::uint32_t correlation = 0;
    std::uint32_t node = 0; ///< the lower half of a node's id
    Index stream = 0;
    // Each counts from 0 in its process.
    Index issued = 0;
    Index ran = 0;
    WorkKind kind = WorkKind::Call;
    bool hadRival = false;  ///< another stream had work held as it was let go
    bool wasForced = false; ///< it was let go at a time limit, and for no wait that the shim knows
    bool hasResult = false;
    bool isSampled = false; ///< its digest is of only a part of the result
    Digest result{};
};

enum class TouchKind : std::uint8_t {
    Read,
    Write,
    MappedWrite ///< into memory that a kernel was given, which may not use those bytes
};

/// The host used bytes that were in flight.
struct Touch {
    Name work = 0;
    Name after = 0;         ///< the last work that had been issued
    std::int64_t place = 0; ///< a key of that run's places
    TouchKind kind = TouchKind::Read;
};

struct Log {
    std::vector<Work> work{}; ///< by process, and then as issued
    std::vector<Touch> touches{};
};

// These take the path of `planVariable`. A file that is missing reads as empty.
void writePlan(const Plan& plan, const std::string& path);
Plan readPlan(const std::string& path);
/// Several processes may append at once.
void appendLog(const Log& log, const std::string& path);
Log readLog(const std::string& path);
/// How many processes have asked before.
std::uint32_t takeTurn(const std::string& path);

} // namespace core::rerun
