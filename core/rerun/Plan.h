#pragma once
// What `check` and `try` tell the shim in a program to do, and what the shim reports. Both are
// built together, so the files between them hold these structures as they lie in memory.

#include "core/base/Units.h"
#include "core/rerun/Digest.h"
#include "core/trace/Index.h"
#include "core/trace/SpanSet.h"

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
    /// As that, but the listed pieces that may start, or with no list all, are let go at once.
    Together,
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
    bool namesCalls = false;      ///< so that they can be altered
    bool isTimed = false;         ///< the shim does nothing but name and alter calls
};

// A stream is named by the call that made it, or is one of these.
inline constexpr Name defaultStream = 1;
inline constexpr Name threadsStream = 2;
/// The shim's own, which fork from the stream that a call named and join it again.
inline constexpr Name firstLane = 3;
inline constexpr Index mostLanes = 8;

/// A smaller buffer is not pinned: it may be on the stack, where no guard can watch it.
inline constexpr std::int64_t leastPinned = 64 * KiB;

/// What to do in place of one call.
struct Alteration {
    Name call = 0;
    Name stream = 0; ///< that it goes to; 0 leaves it in its own
    /// Of a copy's host buffer: the bytes to pin, and how many of them lie before the copy's.
    std::uint64_t pins = 0;
    std::uint64_t pinsBefore = 0;
    /// A wait is left out, a copy returns at once, and memory comes from a pool or goes to it.
    bool unblocks = false;
    bool isUrgent = false;   ///< the stream that it makes
    bool joinsLanes = false; ///< after it
};

struct Plan {
    Rules rules{};
    std::vector<Name> list{};
    std::map<Name, Nanos> times{}; ///< by label: the longest that such work took, if that is long
    /// Work that a library's loading would wait for. Its stream gets it only after that.
    std::vector<Name> postponed{};
    std::vector<Alteration> alterations{};
    std::vector<std::string> variables{}; ///< NAME=VALUE, for whoever starts the program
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
    bool lacksGuard = false; ///< a copy of pinned memory that the host may have touched unseen
    bool isSampled = false;  ///< its digest is of only a part of the result
    Digest result{};
};

enum class TouchKind : std::uint8_t {
    Read,
    Write,
    MappedWrite, ///< into memory that a kernel was given, which may not use those bytes
    Poll,        ///< it read one value again and again, and nothing was guarded from then on
};

/// The host used bytes that were in flight.
struct Touch {
    Name work = 0;
    Name after = 0;         ///< the last work that had been issued
    std::int64_t place = 0; ///< a key of that run's places
    TouchKind kind = TouchKind::Read;
};

/// One that could be altered. Its name is of its thread, its function, its kernel or its size, and
/// how many like it came before.
struct NamedCall {
    Name name = 0;
    Name stream = 0; ///< that it named
    std::uint32_t process = 0;
    std::uint32_t correlation = 0;
    std::uint64_t hostAddress = 0; ///< of a copy; it never reaches a trace
    std::uint64_t bytes = 0;
    Span setUp{}; ///< the shim did here what a fix by hand does before the work; on CUPTI's clock
    bool canUnblock = false;
    bool canMove = false;
    bool wasAltered = false;
};

struct Log {
    std::vector<Work> work{}; ///< by process, and then as issued
    std::vector<Touch> touches{};
    std::vector<NamedCall> calls{};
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
