#pragma once
// Changes that a programmer could make, as values. Each is linear in the Program to apply.
//
// Edits name steps and tasks by their indices. All but Reorder, Split, Rechunk and Spread keep
// those indices, and `applyEdits` applies these four last, so any list of edits can be combined.
// Every edit carries the accesses along, so any edited Program can be asked for its races.

#include "core/program/Program.h"

#include <span>
#include <variant>

namespace core {
namespace edit {

/// Bytes per nanosecond from and to pinned memory. With 0, a copy that is pinned keeps its time.
struct PinnedRates {
    double upload = 0;
    double download = 0;
};

/// Pins the host side of these copies, so that asynchronous ones return at once.
struct Pin {
    std::vector<Index> tasks;
    PinnedRates rates{};
};

/// Keeps these calls from holding the host. One that submits work stays, asynchronous and at its
/// usual cost. Any other is left out, a stream's wait for an event among them.
struct Unblock {
    std::vector<Index> steps;
};

/// Gives these calls their usual cost. They still wait for what they did.
struct UsualCost {
    std::vector<Index> steps;
};

/// Puts tasks, and calls that record an event, in other streams.
struct Move {
    struct Target {
        Index index;
        Index stream;
    };
    std::vector<Target> tasks{};
    std::vector<Target> eventSteps{};
};

/// Hands these host functions to a thread of the program's own, so that no stream waits for them.
struct Detach {
    std::vector<Index> tasks;
};

/// Cuts the host's own work before these calls to `longest`.
struct ShortenWork {
    std::vector<Index> steps;
    double longest = 0;
};

/// Multiplies the host's own work before these calls.
struct ScaleWork {
    std::vector<Index> steps;
    double factor = 1;
};

/// Leaves these tasks out, and with them any call that submits no other. What waited for one waits
/// for the task before it in its stream.
struct Remove {
    std::vector<Index> tasks;
};

/// Makes these copies from host to host a part of their thread's own work, as memcpy is.
struct DoOnHost {
    std::vector<Index> tasks;
};

/// Lets a kernel of one block move each of these small copies' data, so that no engine is needed.
struct CopyBySms {
    std::vector<Index> tasks;
};

/// Makes these streams more urgent than any is now.
struct Prioritise {
    std::vector<Index> streams;
};

struct ScaleTasks {
    std::vector<Index> tasks;
    double factor = 1;
};

/// Gives each of these tasks a time of its own.
struct Retime {
    struct Target {
        Index index;
        double time;
    };
    std::vector<Target> tasks{};
};

/// Launches each unbroken run of these calls as one graph.
struct Capture {
    std::vector<Index> steps;
};

/// Makes one copy for each stream and direction of each unbroken run of these copy calls.
struct Gather {
    std::vector<Index> steps;
    double rate = 1; ///< bytes per nanosecond
};

/// Sets CUDA_DEVICE_MAX_CONNECTIONS.
struct SetQueues {
    std::int64_t queues = 8;
};

/// The operations, by the Program's origins, that an edit keeps to. With none, or no origins, it is
/// for all.
struct Within {
    Indices operations{};

    bool has(Index task, const Program& program) const
    {
        const std::vector<Index>& origins = program.origins.operations;
        return operations.empty() || origins.empty() || operations.has(origins[task]);
    }
};

/// Gives each thread a blocking stream of its own in place of this one.
struct StreamPerThread {
    Index stream = 0;
    Within within{};
};

enum class IssueOrder { ChunkByChunk, StageByStage };

/// Issues each unbroken run of asynchronous calls in this order. Every stream keeps its own.
struct Reorder {
    IssueOrder order = IssueOrder::StageByStage;
    Within within{};
};

/// Turns one stream's rounds of upload, compute and download into a pipeline over new streams.
/// With 4 chunks, one round is cut in 4 pieces, two rounds in a row in 2 each, and more stay whole.
/// The copies become pinned and asynchronous. Syncs within a round go, and the others wait for all
/// the new streams. The kernels of whole rounds keep their order, so only copies overlap them.
struct Split {
    Index stream = 0;
    Index chunks = 4;  ///< at least 1
    Index streams = 4; ///< at least 1
    /// Pieces of a shorter task would cost as much to issue as they hid. So such a copy is not a
    /// stage, and a round whose tasks are shorter on average is not cut.
    double shortestTask = 0;
    PinnedRates rates{};
    double multiprocessors = 0; ///< 0 if unknown
    Within within{};
};

/// Cuts the work of each pipeline that the Program has anew. Pipelines.h says what one is.
struct Rechunk {
    Index stream = none; ///< if set, only the pipelines that use it
    /// With 0 the number stays, unless there would be more streams than chunks.
    Index chunks = 0;
    /// With 0 the number stays, unless each chunk had a stream to itself; then each still has.
    Index streams = 0;
    double multiprocessors = 0; ///< 0 if unknown
    Within within{};
};

/// Deals out each unbroken run of these kernels to new streams, which fork from their own and join
/// it again. Kernels that use the same data get the same one.
struct Spread {
    std::vector<Index> tasks;
    Index lanes = 8;
};

/// A launch that a Spread moves.
struct InLane {
    Index step = 0;
    Index lane = 0;
    bool isLast = false; ///< of its run
};
/// By step.
std::vector<InLane> lanesOf(const Spread& edit, const Program& program);

/// Makes each second wait for its first, which must be a task that is sure to be issued before it:
/// by an event, or within a graph by an edge. It renumbers the steps, so it is in no list of edits.
struct AddWaits {
    std::vector<std::pair<User, User>> waits{};
};

/// Keeps `before` from being issued until the thread has ended. It adds a step, so it is in no list
/// of edits.
struct JoinThread {
    Index thread = none;
    User before{};
};

void apply(const AddWaits& edit, Program& program);
void apply(const JoinThread& edit, Program& program);
void apply(const StreamPerThread& edit, Program& program);
void apply(const Detach& edit, Program& program);
void apply(const Pin& edit, Program& program);
void apply(const Unblock& edit, Program& program);
void apply(const UsualCost& edit, Program& program);
void apply(const Move& edit, Program& program);
void apply(const ShortenWork& edit, Program& program);
void apply(const ScaleWork& edit, Program& program);
void apply(const Remove& edit, Program& program);
void apply(const DoOnHost& edit, Program& program);
void apply(const CopyBySms& edit, Program& program);
void apply(const Prioritise& edit, Program& program);
void apply(const ScaleTasks& edit, Program& program);
void apply(const Retime& edit, Program& program);
void apply(const Capture& edit, Program& program);
void apply(const Gather& edit, Program& program);
void apply(const SetQueues& edit, Program& program);
void apply(const Reorder& edit, Program& program);
void apply(const Split& edit, Program& program);
void apply(const Rechunk& edit, Program& program);
void apply(const Spread& edit, Program& program);

} // namespace edit

using Edit = std::variant<edit::Pin, edit::Unblock, edit::UsualCost, edit::Move, edit::Detach,
                          edit::ShortenWork, edit::ScaleWork, edit::Remove, edit::CopyBySms,
                          edit::Prioritise, edit::ScaleTasks, edit::Retime, edit::Capture,
                          edit::Gather, edit::SetQueues, edit::Reorder, edit::Split, edit::Rechunk,
                          edit::StreamPerThread, edit::DoOnHost, edit::Spread>;

/// Whether a running program can get it, with no change to its source.
bool needsNoSource(const Edit& edit);

void applyEdits(std::span<const Edit> edits, Program& program);

} // namespace core
