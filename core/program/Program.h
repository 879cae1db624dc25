#pragma once
// What a CUDA program does, as plain data: each host thread's calls, its own work between them, and
// the tasks that the calls give to the GPUs, with the data that they use. It holds causes and no
// results. Nothing here says when anything starts or how long it waits; the engine works that out.
// Times are in nanoseconds.

#include "core/trace/Lists.h"
#include "core/trace/Trace.h"

#include <cmath>

namespace core {

/// The first five are a trace's kinds of operation, in the same order.
enum class TaskKind : std::uint8_t { Kernel, Upload, Download, OtherCopy, Memset, HostFunction };

constexpr TaskKind taskKindOf(OperationKind kind)
{
    return static_cast<TaskKind>(kind);
}

/// The three parts of a pipeline's chunk. All but copies over the link counts as computing.
enum class Stage : std::uint8_t { Upload, Compute, Download };

constexpr Stage stageOf(TaskKind kind)
{
    return kind == TaskKind::Upload     ? Stage::Upload
           : kind == TaskKind::Download ? Stage::Download
                                        : Stage::Compute;
}

/// How much of a GPU a kernel needs while it runs alone.
struct Demand {
    /// The part of the GPU's throughput that it uses, from 0 to 1. Kernels slow each other once
    /// their shares add up to more than 1.
    double share = 0;
    /// Its blocks over the number that the SMs can hold at once. At 0.25 it leaves three
    /// quarters of the slots for blocks free. At 3 it fills them three times, one wave after
    /// another.
    double waves = 0;

    // These three tell how unevenly a few blocks load the SMs. They are 0 where that is not known.
    double blocksPerSm = 0;
    double smShare = 0; ///< the part of `share` that is arithmetic, and not traffic to memory
    /// The part of its time in which an SM's last few warps cannot keep that SM busy.
    double tailShare = 0;

    bool writesToHost = false; ///< by zero-copy, so it competes with uploads for the link
    /// It has its share of the SMs to itself, as a scenario's kernel does. One that finds fewer
    /// free takes those and is slower in proportion, and it slows no kernel that came before it.
    bool holdsSms = false;

    bool operator==(const Demand&) const = default;
};

/// Of a kernel that holds this share of the SMs. Past 1 it holds them all, in so many waves.
constexpr Demand holding(double share)
{
    return {.share = share < 1 ? share : 1, .waves = share, .holdsSms = true};
}

/// A kernel's blocks and threads.
struct Grid {
    LaunchShape shape{};
    std::optional<Demand> demand{}; ///< if empty, the engine estimates it from the shape

    bool operator==(const Grid&) const = default;
};

/// What a copy or a kernel takes however little it does.
inline constexpr double taskOverhead = 2000;

/// A task's time once what it does takes `factor` times as long.
inline double scaledTime(double time, double factor)
{
    const double fixed = std::min(time, taskOverhead);
    return fixed + (time - fixed) * factor;
}

/// Why something waits. The simulator obeys all three, but only a promise prevents a race.
enum class WaitKind : std::uint8_t {
    Promised, ///< by CUDA's documentation
    Usual,    ///< this driver happens to do it, as in cudaFree
    Guessed,  ///< from a trace's timing
};

/// A task's wait for one that was submitted before it: an edge of a graph, or an unnamed event.
struct Edge {
    Index task = none;
    WaitKind kind = WaitKind::Promised;

    bool operator==(const Edge&) const = default;
};

/// One piece of work in a stream.
struct Task {
    double time = 0; ///< with the hardware to itself
    std::int64_t bytes = 0;
    Index stream = 0;
    Index name = none;     ///< kernels and host functions only
    Index grid = none;     ///< kernels only, and only where known
    Index next = none;     ///< the next task that the same call submits
    Index edges = none;    ///< a list of the Program's
    Index accesses = none; ///< likewise; `none` if the data that it uses is not known
    /// The hardware queue that the driver chose. If `none`, the engine chooses as the driver would.
    Index queue = none;
    /// How long before its call's `cost` is spent the GPU gets it, since a long call submits
    /// midway. If it is negative, the GPU gets it that much later.
    float lead = 0;
    /// Over its `time`: how long it seems to run before what it waits for has ended. That is so for
    /// a kernel that is launched early, and a copy from host to host.
    float overlap = 0;
    /// For a collective. Its `time` runs from the start of the last task of this number.
    Index meeting = none;
    TaskKind kind = TaskKind::Kernel;
    MemoryKind source = MemoryKind::Unknown;
    MemoryKind target = MemoryKind::Unknown;
    bool inlined : 1 = false;  ///< with `queue`: an upload whose data travels in the kernels' queue
    bool needsSms : 1 = false; ///< a copy within the GPU that the driver makes with a kernel
    /// Of a graph whose edges are known. Its stream is then the driver's choice, and no promise.
    bool isNode : 1 = false;
    bool hasOwnThread : 1 = false; ///< a host function that does not share the driver's

    bool isPageable() const
    {
        return source == MemoryKind::Pageable || target == MemoryKind::Pageable;
    }
    bool operator==(const Task&) const = default;
};

/// A part of a step's `work` that has a name, uses data, or starts, ends or joins a thread.
struct HostWork {
    double start = 0; ///< as shares of the step's `work`, so that they hold when that is scaled
    double end = 0;
    Index name = none;
    Index next = none;     ///< in the same step
    Index after = none;    ///< host work of another thread that it is promised to wait for
    Index accesses = none; ///< a list of the Program's

    bool operator==(const HostWork&) const = default;
};

/// What uses data: one of the two is `none`.
struct User {
    Index task = none;
    Index hostWork = none;

    auto operator<=>(const User&) const = default;
};

/// What a call does.
enum class Action : std::uint8_t {
    Other, ///< takes the host's time, and no more
    Launch,
    LibraryCall, ///< launches one or more kernels, as cuFFT does
    GraphLaunch,
    AsyncCopy,
    BlockingCopy,
    Memset,
    HostFunction,
    RecordEvent,
    WaitEvent, ///< makes a stream wait, and not the host
    Sync,
    Allocation, ///< or freeing, or pinning
};

/// What a call holds its thread for.
enum class Await : std::uint8_t {
    Nothing,
    OwnTask, ///< the first task that it submits
    Stream,  ///< all that the step's stream would have to wait for
    Device,  ///< all work in the context of the step's stream
    Event,   ///< the event that the step `waitsFor` records
    Task,    ///< the task `waitsFor`
};

/// One call of a host thread. In order, the thread does `work`, enters the call, spends `cost`,
/// submits the tasks, awaits the GPU, spends `epilogue` and returns.
struct Step {
    double work = 0;             ///< in the program's own code, since the call before
    std::optional<float> cost{}; ///< if empty, the engine takes it from the profile
    float staging = 0;           ///< on top of `cost`: copying pageable memory for the driver
    /// It is negative for a call that returns a little before what it awaits has ended.
    float epilogue = 0;
    float period = 0;  ///< of a loop of queries, which sees the end of its wait only that often
    Index name = none; ///< `none` for a step that no trace shows, such as an inferred one
    Index thread = 0;
    Index stream = none;
    Index task = none; ///< the first that it submits
    /// With Await::Task, a task. With Await::Event or Action::WaitEvent, the step that records the
    /// event, or `none` if it has no record.
    Index waitsFor = none;
    Index handle = none;   ///< where it is known, a number for the event or the graph
    Index follows = none;  ///< an earlier step of another thread, which returns before `work`
    Index hostWork = none; ///< the first
    Action action = Action::Other;
    Await awaits = Await::Nothing;
    WaitKind waitKind = WaitKind::Promised; ///< of what it awaits, or of the stream that it names
    bool awaitsFirst : 1 = false;           ///< before `cost` and not after, as cudaFree does
    bool mapsPages : 1 = false;             ///< an allocation that the driver's pool cannot serve
    bool isLockedOut : 1 = false;   ///< `staging` is a wait for the driver's lock, and comes first
    bool followsSurely : 1 = false; ///< by a thread's start or a join; else `follows` is a guess
    // These three order a recording's data, and take no time.
    bool hasFoundEnded : 1 =
        false; ///< a query: the event of `waitsFor`, or else the stream, was done
    bool hasReadSource : 1 = false;  ///< an upload of pageable memory, by the time that it returns
    bool isVague : 1 = false;        ///< it may order work in a way that the trace does not show
    std::uint16_t argumentBytes = 0; ///< of a launch, where they are many enough to cost time

    /// The time of this share of `work`. It is rounded, so that what ended at one instant still
    /// does.
    double workUntil(double share) const
    {
        return share < 1 ? std::min(work, std::round(work * share)) : work;
    }
    /// When a call that was entered then sees that what it awaits has ended.
    double notices(double entered, double ended) const
    {
        return period > 0 && ended > entered
                   ? entered + std::ceil((ended - entered) / period) * period
                   : ended;
    }
    bool operator==(const Step&) const = default;
};

/// For a lifted Program: the call that each step stands for, and the operation that each task does.
/// It is `none` for one that an edit made up. Edits keep these up to date unless they are empty.
struct Origins {
    std::vector<Index> calls{};
    std::vector<Index> operations{};

    bool operator==(const Origins&) const = default;
};

struct Program {
    std::vector<std::string> names{};
    std::vector<Grid> grids{};
    std::vector<Thread> threads{};
    std::vector<Stream> streams{}; ///< each key names its process, GPU and context
    std::vector<Step> steps{};     ///< each thread makes its own in this order
    /// In any order. One that no step submits never runs, so an edit can leave a task out and keep
    /// the others' indices.
    std::vector<Task> tasks{};
    std::optional<std::int64_t> queues{}; ///< CUDA_DEVICE_MAX_CONNECTIONS, if it sets that
    double functionDelay = 0; ///< from a host function's being ready until its thread starts it
    Origins origins{};
    std::vector<HostWork> hostWork{}; ///< in any order, like the tasks
    Lists<Edge> edges{};
    Lists<Access> accesses{};
    std::vector<std::string> buffers{}; ///< their names
    /// None of its waits is a guess, and none is missing. Any other's accesses are inferred.
    bool knowsAllWaits = false;
    Index meetings = 0; ///< more than any task's number of one

    /// Adds the name if it is new. Linear in the names.
    Index name(std::string_view text);
    /// Adds a stream of the same context and priority as `like`, with the next number.
    Index addStream(Index like, StreamKind kind);
    bool operator==(const Program&) const = default;
};

/// An id that none of them has, in any context.
std::uint32_t freeStreamId(const std::vector<Stream>& streams);

/// How many SMs a kernel of this shape could keep busy.
double busySms(const LaunchShape& shape);

/// For each stream, a number from 0 for its GPU or its context, in order of first appearance. A
/// green context counts as a part of its parent.
std::vector<Index> numberGpus(const std::vector<Stream>& streams);
std::vector<Index> numberContexts(const std::vector<Stream>& streams);

} // namespace core
