#pragma once

// One timeline, from any origin. TraceBuilder makes it; after that it is shared and never changes.
// Records refer to each other by index, so a million of them stay small.

#include "core/base/EnumNames.h"
#include "core/base/Units.h"
#include "core/trace/Change.h"
#include "core/trace/DataFlow.h"
#include "core/trace/Device.h"
#include "core/trace/Record.h"
#include "core/trace/RunInfo.h"

#include <algorithm>
#include <array>
#include <limits>
#include <map>
#include <memory>

namespace core {

struct Reruns;

enum class Origin { Measured, Predicted, Imported };
inline constexpr EnumNames<Origin, 3> originNames{{"measured", "predicted", "imported"}};

enum class OperationKind : std::uint8_t { Kernel, Upload, Download, OtherCopy, Memset };
inline constexpr EnumNames<OperationKind, 5> operationNames{
    {"kernel", "upload", "download", "copy", "memset"}};

enum class MemoryKind : std::uint8_t { Unknown, Pageable, Pinned, Device, Array, Managed };
inline constexpr EnumNames<MemoryKind, 6> memoryNames{
    {"unknown", "pageable", "pinned", "device", "array", "managed"}};

/// Unified memory moves on no stream; `Migrations` stands in for one.
enum class StreamKind { Unknown, Blocking, NonBlocking, Default, Migrations };
inline constexpr EnumNames<StreamKind, 5> streamKindNames{
    {"unknown", "blocking", "non-blocking", "default", "migrations"}};

/// A stream's write of a value, and a wait for that value, count as a record and a wait.
enum class SyncKind {
    Unknown,
    EventRecord,
    EventSync,
    StreamWait,
    StreamSync,
    DeviceSync,
    Captured,     ///< into a graph, so it did nothing yet
    ThreadSignal, ///< its thread starts another, or ends
    ThreadWait,   ///< its thread has started, or has joined the one that gave this `event`
};
inline constexpr EnumNames<SyncKind, 9> syncNames{{"unknown", "event-record", "event-sync",
                                                   "stream-wait", "stream-sync", "device-sync",
                                                   "captured", "thread-signal", "thread-wait"}};

/// A stream id is unique only within its context, and a context id within its process.
struct StreamKey {
    std::uint32_t process = 0;
    std::uint32_t device = 0;
    std::uint32_t context = 0;
    std::uint32_t id = 0;
    auto operator<=>(const StreamKey&) const = default;
};

struct Stream {
    StreamKey key{};
    StreamKind kind = StreamKind::Unknown;
    int priority = 0;         ///< lower runs first
    std::uint32_t number = 0; ///< from 1 in the order a workload made its streams; else 0
    std::string name{};       ///< in a scenario
    /// In a green context: the context that it is a part of, and the SMs that it has; else 0.
    std::uint32_t parent = 0;
    std::uint32_t multiprocessors = 0;
    bool operator==(const Stream&) const = default;
};

struct Thread {
    std::uint32_t process = 0;
    std::uint32_t id = 0;
    auto operator<=>(const Thread&) const = default;
};

struct LaunchShape {
    std::array<std::uint32_t, 3> grid{};
    std::array<std::uint32_t, 3> block{};
    std::uint32_t registers = 0;
    std::uint32_t sharedBytes = 0;

    double blocks() const { return volume(grid); }
    /// In a block.
    double threads() const { return volume(block); }
    static double volume(const std::array<std::uint32_t, 3>& sizes)
    {
        return std::max(1.0, static_cast<double>(sizes[0]) * sizes[1] * sizes[2]);
    }
    auto operator<=>(const LaunchShape&) const = default;
};

/// A kernel, copy or memset on the GPU, over [start, end).
struct Operation {
    Nanos start = 0;
    Nanos end = 0;
    std::int64_t bytes = 0;
    Index stream = 0;
    Index name = none;  ///< kernels only
    Index shape = none; ///< kernels only
    Index call = none;  ///< the host call that submitted it
    std::uint32_t correlation = 0;
    std::uint32_t channel = none; ///< the hardware queue, which is not an engine
    OperationKind kind = OperationKind::Kernel;
    MemoryKind source = MemoryKind::Unknown;
    MemoryKind target = MemoryKind::Unknown;
    bool isPrefetch = false;            ///< a migration that the program asked for
    std::optional<std::uint8_t> peer{}; ///< the other GPU of a copy between two
    bool isFromPeer = false;
    std::int64_t node = 0; ///< of a graph, and the same in each launch; 0 if unknown
    bool operator==(const Operation&) const = default;
};

inline bool isPageable(const Operation& op)
{
    return op.source == MemoryKind::Pageable || op.target == MemoryKind::Pageable;
}

inline bool isHostToHost(const Operation& op)
{
    const auto isHosts = [](MemoryKind side) {
        return side == MemoryKind::Pageable || side == MemoryKind::Pinned;
    };
    return op.kind == OperationKind::OtherCopy && isHosts(op.source) && isHosts(op.target);
}

/// The node `to` waits for the node `from`. One that waits for no other has an edge from 0.
struct GraphEdge {
    std::uint32_t process = 0;
    std::int64_t to = 0;
    std::int64_t from = 0;
    auto operator<=>(const GraphEdge&) const = default;
};

struct HostCall {
    Nanos start = 0;
    Nanos end = 0;
    Index name = 0;
    Index thread = 0;
    std::uint32_t correlation = 0; ///< 0 is unknown
    Index line = none;             ///< of the trace's code
    bool operator==(const HostCall&) const = default;
};

/// What a synchronising call waited on. Its times are those of the call.
struct Sync {
    SyncKind kind = SyncKind::Unknown;
    std::uint32_t process = 0;
    std::uint32_t correlation = 0;
    Index stream = none;
    Index call = none;
    std::int64_t event = 0; ///< pairs a wait with the record that it waits for; 0 is none
    bool operator==(const Sync&) const = default;
};

/// A call that returned an error.
struct Failure {
    std::uint32_t process = 0;
    std::uint32_t correlation = 0;
    std::uint32_t code = 0; ///< a cudaError_t or a CUresult
    Index call = none;

    bool operator==(const Failure&) const = default;
};

/// A process numbers its buffers from 1. Those that a tracer did not see allocated have no record.
struct Allocation {
    std::uint32_t process = 0;
    std::uint32_t correlation = 0;
    std::uint32_t buffer = 0;
    std::int64_t bytes = 0;
    MemoryKind kind = MemoryKind::Device;
    Index call = none;

    bool operator==(const Allocation&) const = default;
};

enum class UseKind : std::uint8_t { Read, Write, Address, Free };
inline constexpr EnumNames<UseKind, 4> useNames{{"reads", "writes", "pointers", "frees"}};

/// Past this many launches a tracer notes no pointers, and past as many operations none is read.
inline constexpr std::size_t mostWithData = 100'000;

/// A place in a buffer that a call names, or that a graph's node uses in each launch.
struct DataUse {
    std::uint32_t process = 0;
    std::uint32_t correlation = 0;
    std::int64_t node = 0;
    UseKind kind = UseKind::Read;
    std::uint32_t buffer = 0;
    std::int64_t offset = 0;
    // A read or a write has these three.
    std::int64_t bytes = 0; ///< in each row; 0 if unknown
    std::int64_t rows = 1;
    std::int64_t pitch = 0;
    // A kernel's pointer has these two.
    std::uint32_t argument = 0; ///< from 1, if the pointer is a whole argument
    /// A bit for each of the first 32 arguments that is a number, and that differs from the
    /// kernel's launch before.
    std::uint32_t varied = 0;
    Index call = none;

    bool operator==(const DataUse&) const = default;
};

/// A line of the user's source.
struct Place {
    std::string file{}; ///< with no folder
    std::uint32_t line = 0;
    std::string function{};

    /// "solver.cu:86"; "line 86" for a scenario that has no file.
    std::string label() const
    {
        return (file.empty() ? "line " : file + ':') + std::to_string(line);
    }
    auto operator<=>(const Place&) const = default;
};

/// Where a call was made.
struct CallSite {
    std::uint32_t process = 0;
    std::uint32_t correlation = 0;
    std::int64_t place = 0; ///< a key of the trace's places, unless the line is unknown
    Index call = none;

    bool operator==(const CallSite&) const = default;
};

/// Host time spent by the driver or the profiler, not by the program.
struct Overhead {
    Nanos start = 0;
    Nanos end = 0;
    Index name = 0;
    std::uint32_t correlation = 0;
    bool operator==(const Overhead&) const = default;
};

enum class MarkerKind {
    Instant,
    Bar,     ///< a note on the bar at `time` in `row`
    Arrow,   ///< from `time` in `row` to `end` in `endRow`
    Range,   ///< a named stretch of time
    Measure, ///< one that says how long it is
};
inline constexpr EnumNames<MarkerKind, 5> markerKindNames{
    {"instant", "bar", "arrow", "range", "measure"}};

/// A user's note. Rows are named by their keys.
struct Marker {
    Nanos time = 0;
    std::string note{};
    MarkerKind kind = MarkerKind::Instant;
    Nanos end = 0;
    std::string row{};
    std::string endRow{};

    bool operator==(const Marker&) const = default;
};

/// Two bars that use the same data with nothing to put them in an order.
struct Race {
    Record first; ///< as they were issued
    Record second;
    std::string buffer;
    std::string text{};   ///< "the kernel (Stream B) reads 'x', and nothing makes it wait for…"
    bool isShown = false; ///< by running the program; else its accesses are exact

    bool operator==(const Race&) const = default;
};

/// The statement of a scenario that a bar came from. Both count from 0.
struct Written {
    Index line = none;
    Index turn = 0; ///< of the innermost loop round it

    bool operator==(const Written&) const = default;
};

/// What ties a scenario's trace to its text.
struct ScenarioMap {
    // Each is as long as the trace's list of that name.
    std::vector<Written> operations{};
    std::vector<Written> calls{};
    std::vector<Written> ranges{};
    std::map<std::int64_t, std::string> events{};  ///< by `Sync::event`
    std::map<std::int64_t, std::string> threads{}; ///< by id

    /// Its line is `none` for a record that no statement made.
    Written of(Record record) const;
    bool operator==(const ScenarioMap&) const = default;
};

/// What a user adds to a trace.
struct Annotations {
    std::vector<Marker> markers{};
    std::vector<Change> changes{};

    bool operator==(const Annotations&) const = default;
};

/// What is known of a GPU from outside the trace.
struct Reference {
    std::shared_ptr<const Profile> profile{};
    bool isCalibration = false; ///< of such a GPU in this computer; else it is a bundled profile
};

struct Loss {
    std::int64_t dropped = 0; ///< records that the tracer had no room for
    std::int64_t untimed = 0; ///< records without usable times
    bool cutShort = false;    ///< the file has no end mark
    bool operator==(const Loss&) const = default;
};

struct Trace {
    Origin origin = Origin::Measured;
    Nanos epoch = 0;           ///< the source's clock at time 0, which is the earliest record
    std::string title{};       ///< the program, or the kind of file; empty for a workload
    Nanos resolution = 1;      ///< what the source rounded its times to
    bool loadsEagerly = false; ///< its CUDA is older than 11.7, which brought lazy loading
    std::vector<std::string> warnings{}; ///< how the way it was recorded may mislead
    std::vector<Device> devices{};
    std::vector<Attribute> environment{}; ///< the CUDA_* variables that change scheduling
    std::vector<std::string> names{};
    std::vector<LaunchShape> shapes{};
    std::vector<Stream> streams{};
    std::vector<Thread> threads{};
    std::vector<Operation> operations{}; ///< by start
    std::vector<HostCall> calls{};       ///< by start
    std::vector<HostCall> ranges{};      ///< by start; what the program named, as with NVTX
    std::vector<HostCall> operators{};   ///< by start; a framework's own, such as aten::conv2d
    /// By start. At its start a thread was at the line that it names, as "solve at cg.cu:41". Its
    /// length is the time that it stands for.
    std::vector<HostCall> samples{};
    std::vector<Sync> syncs{};
    std::vector<GraphEdge> edges{};                 ///< sorted
    std::map<std::uint32_t, std::uint32_t> ranks{}; ///< by process, in a job
    std::vector<Failure> failures{};                ///< by call
    std::vector<Allocation> allocations{};
    std::vector<DataUse> uses{};   ///< by call, and then those of nodes by node
    std::vector<CallSite> sites{}; ///< by call
    std::map<std::int64_t, Place> places{};
    std::vector<Overhead> overheads{}; ///< by start
    std::vector<Marker> markers{};     ///< by time
    std::vector<Change> changes{};     ///< the user's list of edits; none is applied to this trace
    Loss loss{};
    std::optional<WhatIfInfo> whatIf{}; ///< if it is a simulation of its baseline
    std::optional<RunInfo> run{};
    ScenarioMap scenario{};
    std::optional<DataFlow> flow{};
    std::shared_ptr<const DataMap> data{}; ///< opening a file infers it, and saving leaves it out
    std::vector<Race> races{};
    std::vector<Race> possibleRaces{};      ///< only kernels' pointers suggest these; not saved
    std::vector<std::string> code{};        ///< the host code of a built-in workload, by line
    std::shared_ptr<const Reruns> reruns{}; ///< null unless `check` or `try` made the trace
    std::shared_ptr<const Trace> baseline{};
    std::string baselineName{}; ///< "1 stream"
    /// For a prediction, by device index: the profile that it was simulated on.
    std::map<int, std::shared_ptr<const Profile>> models{};
    /// By device index. Opening a file fills it in, and saving leaves it out.
    std::map<int, Reference> references{};

    /// The device with this index; one with only a name if the trace does not describe it.
    Device device(std::uint32_t index) const;
    /// "Stream 3", "Default stream".
    std::string streamName(Index stream) const;
    /// Empty where the trace does not say.
    std::span<const DataUse> usesOf(Index call) const;
    /// Null where the trace does not say, and for `none`.
    const Place* placeOf(Index call) const;
};

} // namespace core
